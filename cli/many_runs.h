/* What the commands that go through many runs share. */
#pragma once

#include "command.h"

#include "framehouse/maintenance.h"

/*
 * The ids of the runs that any of @selectors names, narrowed by the options, in ascending order.
 * Leaves @ids NULL, for all runs, if nothing is said.
 */
bool choose_runs(Invocation *call, Store *store, char **selectors, GArray **ids, GError **error);

/* The session's warehouse, without the one snapshot that a command which only reads is given. */
Store *open_live_warehouse(Invocation *call, GError **error);
