/* Statistics, as docs/statistics.md defines them. All return NAN where there is no answer. */
#pragma once

#include "framehouse/base.h"

GArray *reals_new(void);
void reals_add(GArray *reals, double value);
void reals_sort(GArray *reals);
/* A copy of those from @first up to @end. */
GArray *reals_slice(const GArray *reals, size_t first, size_t end);

static inline double *
reals_data(const GArray *reals)
{
	return (double *)(void *)reals->data;
}

/* Interpolates linearly between the two nearest ranks, like SQL's percentile_cont. */
double quantile_of_sorted(const GArray *sorted, double fraction);

/* Sorts @reals. */
double median_of(GArray *reals);

/* The same for a part of an array or of a matrix. The median leaves the cells as they are. */
void cells_sort(double *cells, size_t count);
double quantile_of_sorted_cells(const double *cells, size_t count, double fraction);
double median_of_cells(const double *cells, size_t count);

double mean_of(const GArray *reals);

/* The sample variance, with n - 1 degrees of freedom. */
double variance_of(const GArray *reals);

/* As lgamma(), which writes to a global and so is not for threads. */
double log_gamma(double x);

/* The chance that Student's t lies further from zero than @t, on either side. */
double student_p_value(double t, double freedom);

/* The t whose two-sided p-value is @p. */
double student_critical_value(double p, double freedom);

typedef struct {
	int64_t frames;
	double total_ns;
	double fps;
	double median_ns, p90_ns, p99_ns, max_ns;
	double low_1pct_fps, low_01pct_fps;
	double stutter_pct;
} FrameStatistics;

/* Takes frame times in the order they were drawn, and reorders them. */
FrameStatistics frame_statistics(GArray *times_ns);

/*
 * A distribution of durations from 0 to SKETCH_MAX in bounded memory. Quantiles are exact up to
 * SKETCH_EXACT_VALUES values and within 0.4% beyond. A zeroed Sketch is empty.
 */
#define SKETCH_MAX ((INT64_C(1) << 36) - 1)
#define SKETCH_EXACT_VALUES 256

typedef struct {
	int64_t count, sum, min, max;
	double squares;	    /* sum of (value - origin)^2 */
	int64_t origin;	    /* the first value; keeps the squares from cancelling */
	int64_t *exact;	    /* every value, while they are few */
	uint32_t **octaves; /* afterwards: buckets, allocated an octave at a time */
} Sketch;

void sketch_add(Sketch *sketch, int64_t value);
void sketch_merge(Sketch *into, const Sketch *from);
double sketch_quantile(const Sketch *sketch, double fraction);
/* Of the values between two quantiles. Zero counts as one. */
double sketch_geometric_mean(const Sketch *sketch, double from, double to);
double sketch_deviation(const Sketch *sketch);
void sketch_release(Sketch *sketch);
