/* What the questions share. */
#pragma once

#include "select/selecting.h"

#include "framehouse/call_features.h"
#include "framehouse/query.h"

/* Refuses a run that has no calls or, if @each_call, whose calls were pruned. */
bool require_calls(Store *store, int64_t run, bool each_call, GError **error);
/* The same for GPU work. */
bool require_work(Store *store, int64_t run, bool each_item, GError **error);

/* The column of query_calls() that holds a statistic. */
char *column_of_statistic(CallClock clock, const char *statistic);

/* Warns if two runs do not replay the same trace, or if either lists only some of its calls. */
bool check_same_trace(Store *base_store, int64_t base_run, Store *store, int64_t run,
		      Table *remarks, GError **error);
