/* Whether a difference is real, and where a series steps. docs/statistics.md gives the methods. */
#pragma once

#include "framehouse/stats.h"

#define SIGNIFICANCE 0.05

/* Nothing is measured more finely than this share of its value. */
#define LEAST_NOISE 0.001

/* Standard deviations as a share of the value, known from a series' history. */
typedef struct {
	double of_runs;	  /* among the runs of a build */
	double of_builds; /* what all runs of a build share; NAN if there is no history */
	double freedom;
} Noise;

#define NO_HISTORY ((Noise){ NAN, NAN, NAN })

/* What some runs say of one metric. */
typedef struct {
	double mean;	  /* geometric, or arithmetic if any value is not positive */
	double deviation; /* among the runs, as a share of the mean; NAN for one run */
	int64_t runs;
	int64_t builds; /* that the runs come from */
	Noise history;
} Estimate;

Estimate estimate_of(const GArray *values, Noise history);

typedef struct {
	double amount;			   /* in the metric's unit */
	double percent, low_pct, high_pct; /* the change and its 95% interval */
	double p_value;			   /* NAN, as is the interval, if the noise is unknown */
	double error, freedom;		   /* of the test, as a share of the value */
	bool borrowed;			   /* the noise is from history */
} Difference;

/* Only the amount and the percentage. */
Difference plain_difference(double base, double other);
/* A change of @base by the logarithm @size, with the standard @error. */
Difference logarithmic_difference(double base, double size, double error, double freedom);
Difference difference_between(const Estimate *base, const Estimate *other);
/*
 * Adjusts p-values in place for their number, by Holm's method. NANs do not count. @larger more
 * tests were made, whose p-values are no smaller than any of these.
 */
void correct_p_values(GArray *p_values, size_t larger);

typedef struct {
	size_t at; /* the first build at the new level */
	double before, after;
	double clarity;	  /* its size over the noise */
	size_t undone_at; /* the first build back at the old level, or 0 */
	double p_value;	  /* 0 where the fit gives none */
} Step;

GArray *steps_new(void);
/* Whether one of @steps is within one build of @at. */
bool has_step_near(const GArray *steps, size_t at);
/* A step is undone by the first level that keeps less of it than the threshold or the noise. */
void find_undoings(GArray *steps, double threshold_pct);

typedef struct {
	GArray *steps; /* Step, in order */
	Noise noise;
} Fit;

typedef struct {
	/* Oldest first, an array of reals for each build: its runs' values, sorted. */
	const GPtrArray *builds;
	double threshold_pct;
	/* 1, or more for steps that must be so much plainer. */
	double caution;
	/*
	 * Optional, where all values are positive: the logarithm of what each build owes to noise.
	 */
	const GArray *shared;
	/* Optional: the builds at which it is known to step, as integers. */
	const GArray *given;
} FitRequest;

Fit fit_steps(const FitRequest *request);
/* For counts that have no noise: every change of the median is a step. */
Fit fit_exact_steps(const GPtrArray *builds);
