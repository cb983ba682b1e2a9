#include "framehouse/verdict.h"

const char *
verdict_name(Verdict verdict)
{
	static const char *const names[] = {
		[VERDICT_UNCHANGED] = "unchanged", [VERDICT_INCONCLUSIVE] = "inconclusive",
		[VERDICT_BETTER] = "better",	   [VERDICT_WORSE] = "worse",
		[VERDICT_MISSING] = "missing",	   [VERDICT_FAILED] = "failed",
	};

	return names[verdict];
}

const char *
direction_name(Direction direction)
{
	return direction == DIRECTION_WORSE ? "worse" : "better";
}

Direction
direction_from_name(const char *name)
{
	return same_text(name, "worse") ? DIRECTION_WORSE : DIRECTION_BETTER;
}

Direction
direction_of(double change, Better better)
{
	bool worse = better == BETTER_LOWER ? change > 0 : change < 0;

	return worse ? DIRECTION_WORSE : DIRECTION_BETTER;
}

Criteria
criteria_for(Metric metric, ModeFlags modes, double threshold_pct)
{
	/* A filter lists more calls as they get slower, so its counts are not exact. */
	bool exact = metric.exact && !(modes & MODE_FILTERED);

	return (Criteria){ metric.better, exact, threshold_pct };
}

Difference
test_difference(const Criteria *criteria, const Estimate *base, const Estimate *other)
{
	Difference difference = difference_between(base, other);

	if (criteria->exact)
		difference.low_pct = difference.high_pct = NAN;
	if (criteria->exact || criteria->better == BETTER_NEITHER)
		difference.p_value = NAN;
	return difference;
}

static Verdict
changed(const Criteria *criteria, const Difference *difference)
{
	if (direction_of(difference->amount, criteria->better) == DIRECTION_WORSE)
		return VERDICT_WORSE;
	return VERDICT_BETTER;
}

/* An interval that is not known leaves room for anything. */
static bool
may_rise(const Criteria *criteria, const Difference *difference)
{
	return isnan(difference->high_pct) || difference->high_pct >= criteria->threshold_pct;
}

static bool
may_fall(const Criteria *criteria, const Difference *difference)
{
	return isnan(difference->low_pct) || difference->low_pct <= -criteria->threshold_pct;
}

Verdict
verdict_of(const Criteria *criteria, const Difference *difference, double corrected_p)
{
	/* Any change from zero, which has no percentage, is large enough. */
	bool large =
		isnan(difference->percent) || fabs(difference->percent) >= criteria->threshold_pct;

	if (criteria->better == BETTER_NEITHER)
		return VERDICT_NONE;
	if (criteria->exact)
		return difference->amount == 0 ? VERDICT_UNCHANGED : changed(criteria, difference);
	if (corrected_p < SIGNIFICANCE && large)
		return changed(criteria, difference);
	if (may_rise(criteria, difference) || may_fall(criteria, difference))
		return VERDICT_INCONCLUSIVE;
	return VERDICT_UNCHANGED;
}

bool
may_be_worse(const Criteria *criteria, const Difference *difference)
{
	if (criteria->better == BETTER_LOWER)
		return may_rise(criteria, difference);
	return may_fall(criteria, difference);
}
