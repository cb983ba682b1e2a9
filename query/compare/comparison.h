/* The table of verdicts that `compare` and `check` share. */
#pragma once

#include "pairing.h"

#include "framehouse/inference.h"

/* One side's measurements, and what its series know of their noise. */
typedef struct Evidence Evidence;

Evidence *evidence_read(const GArray *pairs, bool base, GError **error);
void evidence_free(Evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)

typedef struct {
	const char *name; /* interned */
	Metric metric;
	Estimate estimate;
} Measured;

/* From a row with a metric's columns and its series' noise. The rest of the estimate is zero. */
Measured measured_of_row(const Table *table, size_t row);

/* What a group's runs say of each metric, by name: an array of Measured. */
GArray *evidence_of_group(const Evidence *evidence, const RunGroup *group);

typedef struct {
	Table *table;
	Table *policy;
	GRegex *pattern;
	GArray *rules;	     /* for each row, how to judge it */
	bool lists_absences; /* a metric that only the base has gets a row */
	size_t undecided;    /* once finished: the inconclusive rows that may yet be worse */
} Comparison;

bool comparison_init(Comparison *comparison, Store *store, const char *pattern, GError **error);
void comparison_release(Comparison *comparison);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparison, comparison_release)

/* Adds a row for each metric that both arrays of Measured have. */
void comparison_add(Comparison *comparison, const Pair *pair, const GArray *base,
		    const GArray *other);

/* The same for every pair, from its runs. */
bool comparison_add_pairs(Comparison *comparison, const GArray *pairs, GError **error);

/* Adds a row with a verdict and no figures, for one metric or, with NULL, a whole setup. */
void comparison_add_absence(Comparison *comparison, const RunGroup *group, const char *metric,
			    const char *verdict);

/* Corrects for the number of comparisons, gives the verdicts, ranks the rows and hands them over.
 */
Table *comparison_finish(Comparison *comparison);
