/* The values that each kind of sample can have. */
#pragma once

#include "framehouse/base.h"

typedef struct {
	double least, greatest;
} SampleRange;

/* From the metric's name. A metric of unknown unit can have any value. */
SampleRange sample_range(const char *metric);

static inline bool
is_in_range(SampleRange range, double value)
{
	return value >= range.least && value <= range.greatest;
}
