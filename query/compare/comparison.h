/* Building the rows that `compare` and `check` share. */
#pragma once

#include "pairing.h"

/* What one side says of a metric. */
typedef struct {
	const char *name; /* interned */
	Metric metric;
	bool leads;
	Estimate estimate;
} Measured;

/* From a row with a metric's columns and its series' noise. The rest of the estimate is zero. */
Measured measured_of_row(const Table *table, size_t row);
/* For each pair, what the runs of one side say: an array of Measured, by name. */
GPtrArray *read_measured(const GArray *pairs, Side side, GError **error);

typedef struct {
	Comparison *result;
	Table *policy;
	GRegex *pattern;
	bool is_gate; /* then a metric that only the base has gets a row too */
} Comparer;

bool comparer_init(Comparer *comparer, Store *store, const char *pattern, GError **error);
void comparer_release(Comparer *comparer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparer, comparer_release)

/* Adds a row for each metric that both arrays of Measured have. */
void comparer_add(Comparer *comparer, const Pair *pair, const GArray *base, const GArray *other);
/* The same for every pair, from its runs. */
bool comparer_add_pairs(Comparer *comparer, const GArray *pairs, GError **error);
/* Adds a row for each function and program that can be judged against the others. */
bool comparer_add_calls(Comparer *comparer, const Pair *pair, bool against_level, GError **error);
/* Adds a row for what was rendered, if the pair's runs are pictures. */
bool comparer_add_picture(Comparer *comparer, const Pair *pair, bool against_level, GError **error);
/* Makes the totals of a compiler's statistics those of the shaders that both sides have. */
bool comparer_restate_statistics(Comparer *comparer, const Pair *pair, GError **error);
/* Does those two, once the pair's measurements are added. */
bool comparer_finish_pair(Comparer *comparer, const Pair *pair, bool against_level, GError **error);
/* Fills in a row without figures. Returns false if the metric is not asked for, or is ignored. */
bool comparer_start_row(const Comparer *comparer, const Pair *pair, const char *name,
			Compared *row);
/* Adds a row with a verdict and no figures, for one metric or, with NULL, a whole setup. */
void comparer_add_absence(Comparer *comparer, const RunGroup *group, const char *metric,
			  Verdict verdict);

/* Corrects for the number of comparisons, and gives the verdicts. Returns how many were tested. */
size_t judge_comparison(Comparison *comparison);
/* Part of that: drawing something else is no way to be faster. */
void doubt_gains_of_wrong_pictures(Comparison *comparison);
/* Puts the most pressing rows first, and notes how to read them. */
void rank_comparison(Comparison *comparison);
/* Does both, and hands the result over. The comparer, made with @pattern, starts on another. */
Comparison *comparer_conclude(Comparer *comparer, const char *pattern);

/* As compare_calls(). Empty unless both sides are profiles of one setup. */
GArray *compare_calls_of_pair(const Pair *pair, const Table *policy, bool against_level,
			      GError **error);
