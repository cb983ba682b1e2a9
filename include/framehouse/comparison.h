/* Two sides compared: `compare`, the gate and `explain`. docs/results.md describes the fields. */
#pragma once

#include "framehouse/call_changes.h"
#include "framehouse/query.h"

#define SETUP_COLUMNS "device workload workload_version variant mode"

/* Why the gate cannot pass a comparison that is not surely worse. */
typedef enum {
	DOUBT_NONE,
	DOUBT_FEW_RUNS,	    /* it looks worse, and more repetitions would tell */
	DOUBT_BUILD_NOISE,  /* it looks worse, but whole builds scatter that much */
	DOUBT_DEVICE_SHIFT, /* it is worse, and so is all else on its device */
} Doubt;

/* NULL for DOUBT_NONE. */
const char *doubt_name(Doubt doubt);

/* The shaders in which a compiler's statistic changed. */
typedef struct {
	bool is_known;
	double base_value, value; /* their totals */
	int64_t helped, hurt;
} Affected;

/*
 * One metric of one setup or, with no metric, a setup that failed or is missing. Texts are
 * interned.
 */
typedef struct {
	int64_t setup, build_id;
	int64_t base_build_id; /* 0 unless the base is of the same setup */
	Labels labels;
	const char *mode, *base_branch, *base_build;
	const char *metric, *unit;
	Culprit culprit;
	double weight;	     /* with a culprit: see culprit_weight() */
	int64_t event;	     /* of a step that was detected here, or 0 */
	int64_t first_frame; /* from which rendering changed, or ABSENT */
	bool leads;	     /* it says how fast its setup ran */
	bool of_replay;

	double base_value, value;
	int64_t base_runs, runs;
	Criteria criteria;
	bool must_be_proven; /* the policy names its threshold */
	Difference difference;
	double least_error; /* that repeating the build can reach */
	Affected affected;

	double p_value; /* corrected */
	Verdict verdict;
	Doubt doubt;
	bool is_hint;	       /* too weak to be suspicious, but a control could bear it out */
	double detectable_pct; /* the least change that would have been called worse */
} Compared;

static inline bool
looks_worse(const Compared *row)
{
	return row->verdict == VERDICT_WORSE || row->doubt || row->is_hint;
}

typedef struct {
	GArray *rows; /* Compared, the most pressing first */
	Table *remarks;
} Comparison;

void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

static inline Compared *
compared_at(const Comparison *comparison, size_t index)
{
	return &g_array_index(comparison->rows, Compared, index);
}

/* Measurements of the setups that two selections share. @pattern picks metrics. */
Comparison *query_compare(const Selection *base, const Selection *other, const char *pattern,
			  GError **error);
/* Its rows and remarks. A metric of several setups also gets the geometric mean of their ratios. */
Table *comparison_table(const Comparison *comparison);

/* Two builds of one setup, by their ids. */
typedef struct {
	int64_t setup, base_build, build;
} BuildPair;

/* What it takes to compare many of those, read with as few statements as for one. */
typedef struct ComparisonBatch ComparisonBatch;

ComparisonBatch *comparison_batch_new(Store *store, const BuildPair *pairs, size_t count,
				      GError **error);
void comparison_batch_free(ComparisonBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ComparisonBatch, comparison_batch_free)

/* Whether @pair, one of the batch's, has runs that count on both sides. */
bool comparison_batch_has(const ComparisonBatch *batch, BuildPair pair);
/* As query_compare() of @base and @other, which select the sides of @pair, one of the batch's. */
Comparison *comparison_batch_compare(ComparisonBatch *batch, BuildPair pair, const Selection *base,
				     const Selection *other, GError **error);

typedef enum {
	CHECK_PASSED,
	CHECK_UNDECIDED,  /* nothing is worse, but something is in doubt */
	CHECK_INCOMPLETE, /* nothing is worse, but a setup failed or is missing */
	CHECK_REGRESSED,
} CheckOutcome;

/* The gate, which judges functions and programs too. With no @baseline, the series give one. */
Comparison *query_check(const Selection *selection, const Selection *baseline, const char *pattern,
			GError **error);
CheckOutcome check_outcome(const Comparison *check);
/* The rows that @wanted accepts, or all if that is NULL. */
Table *check_table(const Comparison *check, bool (*wanted)(const Compared *row));

typedef enum {
	BREAKDOWN_FUNCTION,
	BREAKDOWN_PROGRAM,
	BREAKDOWN_FRAME,
	BREAKDOWN_SHADER,
	BREAKDOWN_LABEL,
} Breakdown;

/*
 * Total times side by side, the largest difference first. By shader, sides that have only
 * compilers' statistics give those, and @pattern then picks among them.
 */
Table *query_breakdown(const Selection *base, const Selection *other, Breakdown by, Clock clock,
		       const char *pattern, GError **error);

typedef enum {
	EXPLAIN_BY_PAIR,
	EXPLAIN_BY_FRAME,
	EXPLAIN_BY_CALL,
} Explanation;

typedef struct {
	Explanation by;
	Clock clock;
	const char *pattern; /* a regular expression for functions, or NULL */
	bool all;	     /* also what is unsure or negligible */
	int64_t limit;	     /* rows for each setup; 0 for all */
} ExplainQuestion;

/* What accounts for the difference. */
Table *query_explain(const Selection *base, const Selection *other, const ExplainQuestion *question,
		     GError **error);

/* "glDrawArrays, program 7, shader 3f9c2ab0: slower calls (gpu)". */
char *describe_culprit(const Culprit *culprit, const char *cause);
/* "slower calls", "shorter spikes" and so on. */
const char *cause_of_change(CallPhase phase, double change);
