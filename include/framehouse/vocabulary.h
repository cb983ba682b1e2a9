/* The names that a user may want to type. Each list owns its texts, and is in no order. */
#pragma once

#include "framehouse/store.h"

/* The values of a label, a tag, "metric" or "function". Empty if the store does not answer. */
GPtrArray *known_values(Store *store, const char *key);

GPtrArray *relation_names(void);
