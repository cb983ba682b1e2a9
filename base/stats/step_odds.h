/* How likely a step is between each two measured commits, given all visits. */
#pragma once

#include "framehouse/bisection.h"

typedef struct {
	GArray *measured; /* the commits that have visits, as sorted integers */
	double size;	  /* from the good end to the bad one */
	double noise;	  /* of the change from one visit to the next */
	size_t steps;	  /* 1 or 2, whichever is the more likely */
	/* For each step, its chance in each gap. Gap i is between measured commits i and i + 1. */
	GArray *chances[MOST_BISECTED_STEPS];
} StepOdds;

StepOdds weigh_steps(const GArray *visits, size_t commits);
void step_odds_release(StepOdds *odds);

/* The logarithm of the odds that one change between visits typically gives for a step of @size. */
double evidence_of_one_change(const StepOdds *odds, double size);
