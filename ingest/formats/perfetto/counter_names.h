/* The metric of a GPU counter, from its name and its units. */
#pragma once

#include "import.h"

typedef struct {
	const char *name; /* from import_name() */
	double scale;	  /* from the counter's unit to the metric's */
} CounterMetric;

CounterMetric counter_metric(Import *import, Message specification);
