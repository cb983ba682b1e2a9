/*
 * Finds steps in features that share most of their noise, as the functions of one replay do. Each
 * suspect is judged against the other features of the same run, so a run that is slow throughout
 * says nothing. docs/statistics.md gives the formulas.
 */
#pragma once

#include "framehouse/matrix.h"

/* With fewer features than this, a change in one cannot be told from a change in the rest. */
#define LEAST_FEATURES 3

typedef struct {
	/* A row for each run, by build: the logarithm of each feature, or NAN. */
	const Matrix *runs;
	/* The row at which each build starts, and then the number of rows. */
	const GArray *builds;
	/* A row for each suspect: how much of a change in it each feature shows, from 0 to 1. */
	const Matrix *suspects;
} Panel;

typedef struct {
	size_t suspect;
	size_t at;	  /* the first build at the new level */
	double size;	  /* as a logarithm */
	double error;	  /* the standard error of that */
	double noise;	  /* of one build */
	bool moves_floor; /* the fastest runs of its sides show it too */
} JointStep;

static inline double
z_of(const JointStep *step)
{
	return fabs(step->size) / step->error;
}

typedef struct JointFit JointFit;

/*
 * Looks for steps in the first @fitted builds. The others only add to what is known of the noise.
 */
JointFit *fit_jointly(const Panel *panel, size_t fitted);
void joint_fit_free(JointFit *fit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JointFit, joint_fit_free)

/* JointStep, by build. Some are there only to keep the others' estimates true, and are not sure. */
const GArray *joint_fit_steps(const JointFit *fit);
/* A suspect's logarithm in each run, without the run's slowness and the other suspects' steps. */
GArray *joint_fit_own_values(const JointFit *fit, size_t suspect);

typedef struct {
	double size, error; /* as for a step; the error is NAN if the noise is unknown */
	double least_error; /* what is left of it however often the build is repeated */
	double freedom;
} JointChange;

/*
 * How each suspect differs in the last build from its level in the @base_builds before, or in those
 * of them since its last step. The fit must have left out the last build. An array of JointChange.
 */
GArray *joint_fit_compare_last(const JointFit *fit, size_t base_builds);
