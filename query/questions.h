/* What the questions share. */
#pragma once

#include "selecting.h"

#include "framehouse/query.h"

/* A regular expression that ignores letter case. NULL matches everything. */
GRegex *pattern_new(const char *pattern, GError **error);

/* Gives @to the notes and warnings of @from. */
void table_take_remarks(Table *to, const Table *from);

/* Adds a row with those of @from's cells whose columns @to has too, and returns its number. */
size_t table_copy_row(Table *to, const Table *from, size_t row);

/* Refuses a run that has no calls or, if @each_call, whose calls were pruned. */
bool require_calls(Store *store, int64_t run, bool each_call, GError **error);

/* Warns if two runs do not replay the same trace, or if either lists only some of its calls. */
bool check_same_trace(Store *base_store, int64_t base_run, Store *store, int64_t run,
		      Table *remarks, GError **error);

/* The column of a table of frames for @clock; for CLOCK_EITHER, the first that has any value. */
const char *frame_clock_column(const Table *frames, Clock clock);
