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

typedef struct {
	const char *unit; /* interned */
	Better better;
	bool exact; /* it has no noise, so any change is real */
} Metric;

/* What a metric's name implies, where no policy says otherwise. */
Metric metric_from_name(const char *name);
/* From a row with the columns of `metrics`. */
Metric metric_of_row(const Table *table, size_t row);
