/* What the rest of the store needs of bisections. */
#pragma once

#include "framehouse/store.h"

/* Gives @to those whose runs are all among @copies, which has each `run` and its `copy` there. */
bool store_copy_bisections(Store *from, Store *to, const Table *copies, GError **error);

/* This belongs in the write transaction that deletes runs, after their turns have gone. */
bool store_forget_baseless_bisections(Store *store, GError **error);
