/* The questions of ChromeOS's `analyze` that no command asks in the same way. */
#pragma once

#include "framehouse/query.h"

/* A row for each of @profiles, which ends with NULL: what it is, and its frames and calls. */
Table *query_profiles(const Selection *const *profiles, GError **error);

/* The calls of all functions that match @pattern, taken together: a row for each clock. */
Table *query_pooled_calls(const Selection *profile, const char *pattern, GError **error);

/* The question's statistic for each function in both profiles, and their ratio, p1 over p2. */
Table *query_profiles_compared(const Selection *p1, const Selection *p2,
			       const CallsQuestion *question, GError **error);
