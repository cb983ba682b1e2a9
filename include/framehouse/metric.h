/* What is known of a metric, apart from its values. */
#pragma once

#include "framehouse/table.h"

typedef enum {
	BETTER_LOWER,
	BETTER_HIGHER,
	BETTER_NEITHER, /* a condition, such as a clock: shown, but not judged */
} Better;

const char *better_name(Better better);
/* Returns false, leaving @better as it is, if there is no such name. */
bool better_from_name(const char *name, Better *better);

/* What a metric's direction rests on. */
typedef enum {
	BASIS_NAME,
	BASIS_DEFAULT,	 /* the name has no hint, so lower is taken to be better */
	BASIS_AMBIGUOUS, /* the name could mean either, so it is not judged */
	BASIS_RESULTS,	 /* the column 'better' of a table of results */
	BASIS_POLICY,
} Basis;

const char *basis_name(Basis basis);

/* Ends a message about a direction that is in doubt. */
#define HOW_TO_STATE_DIRECTION                                                                     \
	"say which is better with \"better\" in the policy, or a column 'better' in the results"

typedef struct {
	const char *unit; /* interned */
	Better better;
	Basis basis;
	bool exact; /* it has no noise, so any change is real */
} Metric;

/* What a metric's name implies, where no policy says otherwise. */
Metric metric_from_name(const char *name);
/* From a row with the columns of `metrics`. */
Metric metric_of_row(const Table *table, size_t row);
