/* The parts of a selection, for questions that need less than all its runs. */
#pragma once

#include "framehouse/selection.h"

/* The ids of the setups that match. */
GArray *selection_setups(const Selection *selection, GError **error);

/* The same for a question about series, refusing what only runs have, and matching nothing. */
GArray *selection_setups_alone(const Selection *selection, GError **error);

/* A row of `builds`: the one that is named, or else the newest. */
Table *selection_one_build(const Selection *selection, GError **error);
/* Refuses a selection that names several. */
bool require_one_build(const Selection *selection, GError **error);

/* The column of a Label or another key. */
const char *key_name(int key);
/* Each "key=value" that is asked for. */
GPtrArray *selection_terms(const Selection *selection);

static inline bool
is_setup_key(int key)
{
	return key <= LABEL_VARIANT || key == KEY_MODE;
}

/* Says what does exist, and returns false. */
bool fail_no_match(const Selection *selection, GError **error);

/* The last few distinct texts of a column, with commas between, for a message. */
char *list_values(const Table *table, const char *column);
