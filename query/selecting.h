/* The parts of a selection, for questions that need less than all its runs. */
#pragma once

#include "framehouse/selection.h"

/* The ids of the setups that match. */
GArray *selection_setups(const Selection *selection, GError **error);

/* The builds that match, oldest first on each branch: id, branch, build, position. */
Table *selection_builds(const Selection *selection, GError **error);

/* As selection_runs(), within some builds, and perhaps with no rows. */
Table *selection_runs_of_builds(const Selection *selection, const GArray *builds, GError **error);

/* Says what does exist, and returns false. */
bool fail_no_match(const Selection *selection, GError **error);

/* Whether a row of selection_runs() is complete and not set aside. */
bool run_counts(const Table *runs, size_t row);

/* The last few texts of a column in version order, with commas between, for a message. */
char *list_values(const Table *table, const char *column);
