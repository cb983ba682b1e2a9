/* Ways of printing a result that several commands share. */
#pragma once

#include "command.h"

/*
 * As print_result(), with at most as many rows as --limit says. Without that option a table has at
 * most @usual_limit rows, if that is not 0, and CSV and JSON have all.
 */
bool print_limited(Invocation *call, Table *result, int64_t usual_limit, GError **error);

/* Says how many runs were @changed. CSV and JSON list their ids. Returns true. */
bool print_changed_runs(Invocation *call, const GArray *runs, const char *changed);
