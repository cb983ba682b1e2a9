/* Rows of both sides of a pair matched by key, with each figure the median over a side's runs. */
#pragma once

#include "pairing.h"

typedef struct {
	Table *rows[2]; /* of the base's runs and the other's */
	const Pair *pair;
	GPtrArray *matches; /* Match */
} SideBySide;

typedef struct {
	GArray *rows[2]; /* the numbers of the rows with this key; one for each run that has it */
} Match;

/* @statement takes :runs, and gives run_id and the @keys, which are names with spaces between. */
SideBySide *side_by_side_read(const Pair *pair, const char *statement, const char *keys,
			      GError **error);
void side_by_side_free(SideBySide *sides);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SideBySide, side_by_side_free)

/* A key's cell. */
const Value *match_key(const SideBySide *sides, const Match *match, const char *column);

/* The median of a column over one side's runs, of which those without the key count as @otherwise.
 */
double match_median(const SideBySide *sides, const Match *match, int side, const char *column,
		    double otherwise);
