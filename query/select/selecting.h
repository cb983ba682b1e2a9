/* The parts of a selection, for questions that need less than all its runs. */
#pragma once

#include "framehouse/selection.h"

/* The ids of the setups that match. */
GArray *selection_setups(const Selection *selection, GError **error);

/* The same for a question about series, refusing what only runs have, and matching nothing. */
GArray *selection_setups_alone(const Selection *selection, GError **error);

/* The builds that match, oldest first on each branch: id, branch, build, position. */
Table *selection_builds(const Selection *selection, GError **error);

/* All builds of the selected build's branch, and its row. With none named, it is the newest. */
Table *selection_branch_builds(const Selection *selection, size_t *chosen, GError **error);

/* As selection_runs(), within some builds, and perhaps with no rows. */
Table *selection_runs_of_builds(const Selection *selection, const GArray *builds, GError **error);

/* Says what does exist, and returns false. */
bool fail_no_match(const Selection *selection, GError **error);

/* Whether a row of selection_runs() is complete and not set aside. */
bool run_counts(const Table *runs, size_t row);

/* The texts of a column, each once and in version order. They are the table's. */
GPtrArray *distinct_values(const Table *table, const char *column);

/* The last few of those, with commas between, for a message. */
char *list_values(const Table *table, const char *column);
