/* Compilers' statistics of two sides, shader by shader. */
#pragma once

#include "pairing.h"

static inline bool
is_of_statistics(const Pair *pair)
{
	return pair->base->flags & pair->other->flags & MODE_STATISTICS;
}

#define STATISTICS_COLUMNS                                                                         \
	SETUP_COLUMNS " shader stage origin metric base_value value difference percent change"

/* Adds to a table of those a row for each statistic that changed, and each shader lost or gained.
 */
bool add_changed_statistics(Table *table, const Pair *pair, const GRegex *pattern, GError **error);
/* Puts the most hurt first. */
void rank_changed_statistics(Table *table);

/*
 * How a shader's statistics differ between the builds of a pair of replays, as in "FS: spills 0 to
 * 6". @text is NULL if they are not stored, and says so if they are the same.
 */
bool describe_statistics(const Pair *pair, const char *shader, char **text, bool *now_spills,
			 GError **error);
