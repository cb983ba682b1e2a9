/* What a difference is taken to mean. docs/statistics.md gives the rule. */
#pragma once

#include "framehouse/inference.h"
#include "framehouse/metric.h"
#include "framehouse/mode.h"

/* From the least pressing to the most. */
typedef enum {
	VERDICT_NONE, /* the metric has no better direction */
	VERDICT_UNCHANGED,
	VERDICT_INCONCLUSIVE,
	VERDICT_BETTER,
	VERDICT_WORSE,
	VERDICT_MISSING,
	VERDICT_FAILED,
} Verdict;

/* NULL for VERDICT_NONE. */
const char *verdict_name(Verdict verdict);

typedef enum {
	DIRECTION_WORSE,
	DIRECTION_BETTER,
} Direction;

const char *direction_name(Direction direction);
Direction direction_from_name(const char *name);
Direction direction_of(double change, Better better);

/* How one metric's differences are judged. */
typedef struct {
	Better better;
	bool exact;
	double threshold_pct;
} Criteria;

/* @modes are those of all the runs concerned. */
Criteria criteria_for(Metric metric, ModeFlags modes, double threshold_pct);
/* As difference_between(), but with no interval for an exact metric and no test of a condition. */
Difference test_difference(const Criteria *criteria, const Estimate *base, const Estimate *other);
Verdict verdict_of(const Criteria *criteria, const Difference *difference, double corrected_p);
/* Whether the interval leaves room for a change for the worse that reaches the threshold. */
bool may_be_worse(const Criteria *criteria, const Difference *difference);
