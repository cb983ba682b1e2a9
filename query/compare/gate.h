/* What the gate makes of its comparisons, beyond their verdicts. */
#pragma once

#include "comparison.h"

/*
 * Judges and ranks @check, whose rows come from @pairs, and notes what it could and could not tell.
 */
bool judge_check(Comparison *check, const GArray *pairs, bool against_level, GError **error);
