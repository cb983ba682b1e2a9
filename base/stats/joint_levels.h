/* A joint fit's state, and what it says of one suspect over some builds. */
#pragma once

#include "framehouse/contrasts.h"
#include "segments.h"

#define Z_TO_KEEP 3
#define LEAST_BUILD_NOISE 0.005
/* A step is sized on at most so many builds on each side. */
#define SIDE_BUILDS 12
/* A step is taken out of its own block's builds one by one, and of each later block at once. */
#define BLOCK_BUILDS 256

struct JointFit {
	size_t suspects, fitted;
	GArray *builds;
	Contrasts contrasts;
	Matrix *overlaps;  /* suspect by suspect: not 0 if they share a feature */
	Matrix *rests;	   /* suspect by build: the median contrast, less the steps of its block */
	Matrix *carried;   /* suspect by block: the steps of the blocks before it */
	Matrix *cuts;	   /* suspect by build: how many steps there share a feature with it */
	double *run_noise; /* for each suspect; 0 without repetitions */
	double *noise;	   /* for each suspect: that of a build's median */
	double usual_variance_share; /* the mean of variance_share() over the fitted builds */
	GArray *slowness;	     /* for each build */
	Matrix *side_slowness;	     /* first build by length less 1: the median of a side */
	GArray *steps;
};

typedef struct {
	size_t first, end;
} Window;

/* A build's median contrast, less all steps. */
static inline double
rest_at(const JointFit *fit, size_t suspect, size_t build)
{
	return matrix_row(fit->rests, suspect)[build] -
	       matrix_row(fit->carried, suspect)[build / BLOCK_BUILDS];
}

GArray *runs_of_build(const JointFit *fit, size_t suspect, size_t build);
GArray *rests_between(const JointFit *fit, size_t suspect, size_t first, size_t end);

/* The variance that its runs' scatter leaves in a build's median, as a share of one run's. */
double variance_share(const JointFit *fit, size_t build);
double mean_variance_share(const JointFit *fit, size_t first, size_t end);
Matrix *slowness_of_sides(const JointFit *fit);
double variance_from_slowness(const JointFit *fit, size_t first, size_t at, size_t end);

/*
 * The variance of one of the builds from @first up to @end, which may have fewer runs than usual.
 */
double build_variance(const JointFit *fit, size_t suspect, size_t first, size_t end);

/* A mean in which nothing counts for more than twice the noise away from the median. */
double level_between(const JointFit *fit, size_t suspect, size_t first, size_t end);

/* Narrows the builds around @at to those between the steps that touch @suspect. */
Window between_steps(const JointFit *fit, size_t suspect, size_t at, Window window);
