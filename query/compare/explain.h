/* What the forms of `explain`, and the culprits of `regressions`, share. */
#pragma once

#include "pairing.h"

#define EXPLANATION_COLUMNS                                                                        \
	SETUP_COLUMNS                                                                              \
	" clock phase function program engine process share_pct difference_ns"                     \
	" base_cost_ns cost_ns base_calls calls base_median_ns median_ns cause clear"
#define FRAME_EXPLANATION_COLUMNS                                                                  \
	SETUP_COLUMNS " clock frame share_pct difference_ns base_ns new_ns"
#define CALL_EXPLANATION_COLUMNS                                                                   \
	SETUP_COLUMNS " clock frame call_no function program share_pct difference_ns base_ns new_ns"

/* Sets each row's share_pct of the summed difference_ns, and puts the largest first. */
void rank_by_share(Table *rows);

/* Functions and programs, or engines and processes, ranked: a table of EXPLANATION_COLUMNS. */
Table *explain_pair(const Pair *pair, Clock clock, const GRegex *pattern, GError **error);

/* The single calls of the first of @culprits, or of all that match @pattern, on its clock. */
Table *explain_calls(const Pair *pair, const Table *culprits, const GRegex *pattern,
		     GError **error);

/* The frames, on the clock of the first of @culprits. */
Table *explain_frames(const Pair *pair, const Table *culprits, Clock clock, GError **error);
