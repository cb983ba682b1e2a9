/* Cutting a series of numbers into level segments: what the fits share. */
#pragma once

#include "framehouse/inference.h"
#include "framehouse/table.h"

/* A residual counts for at most this many times the noise, so an outlier cannot buy a step. */
#define RESIDUAL_CAP 3.25
/* One build at a new level may be an outlier. */
#define SHORTEST_SEGMENT 2
/* Fewer builds do not show how much whole builds scatter. */
#define BUILDS_TO_LEND_NOISE 5

/* The standard deviation of the noise in @values, hardly raised by a few steps or outliers. */
double successive_noise(const GArray *values);
/* The same for values that scatter around zero. */
double robust_deviation(const GArray *values);

/*
 * Segments are given by the index at which each starts, followed by the number of values. These are
 * the ones with the least sum of squared residuals, in units of @noise and capped, plus @penalty
 * for each step.
 */
GArray *best_segments(const GArray *values, double noise, double penalty);

/*
 * The segments of the whole method, which measures the @noise first. With a @caution above 1, steps
 * must be that much plainer.
 */
GArray *find_segments(const GArray *values, double least_noise, double caution, double *noise);

static inline size_t
segment_count(const GArray *segments)
{
	return segments->len - 1;
}

static inline size_t
segment_start(const GArray *segments, size_t segment)
{
	return (size_t)integer_at(segments, segment);
}

static inline size_t
segment_length(const GArray *segments, size_t segment)
{
	return segment_start(segments, segment + 1) - segment_start(segments, segment);
}

double segment_median(const GArray *values, const GArray *segments, size_t segment);
/* What @values leave around their segments' medians, each at most @limit from zero. */
GArray *segment_residuals(const GArray *values, const GArray *segments, double limit);
/* Their standard deviation, allowing for the levels that were fitted. */
double residual_noise(const GArray *residuals, const GArray *segments);
/* A segment that is too short joins the neighbour whose level is nearer. */
void join_short_segments(const GArray *values, GArray *segments);
