/* What the gate makes of its comparisons, beyond their verdicts. */
#pragma once

#include "comparison.h"

/*
 * Judges and ranks @check, whose rows come from @pairs, and notes what it could and could not tell.
 */
bool judge_check(Comparison *check, const GArray *pairs, bool against_level, GError **error);

/* Part of that: drops what later runs of the base show to be the machine. */
bool allow_for_controls(Comparison *check, const GArray *pairs, GError **error);
