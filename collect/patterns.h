/* Regular expressions that pick a benchmark's metrics from its output. */
#pragma once

#include "framehouse/capture.h"

typedef struct {
	const char *metric; /* interned */
	const char *expression;
} MetricPattern;

/* Fails unless it compiles, and has the one group that is to match the number. */
bool metric_pattern_check(const char *expression, GError **error);

/* Gives @capture a measurement for each of @patterns. Fails if one finds no number. */
bool measure_by_patterns(Capture *capture, const GArray *patterns, const GString *output,
			 GError **error);
