/* The first half of the joint fit: one number for each suspect and run. */
#pragma once

#include "framehouse/joint_fit.h"

typedef struct {
	/* Suspect by run: the best estimate of a change in that suspect alone, up to a constant. */
	Matrix *values;
	/* Suspect by suspect: what a change of 1 in the column's adds to the row's estimate. */
	Matrix *leaks;
	/* For each run, what all its features share. */
	GArray *slowness;
} Contrasts;

Contrasts contrasts_of(const Panel *panel);
void contrasts_release(Contrasts *contrasts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contrasts, contrasts_release)

/*
 * Makes the others' estimates blind to a change in @suspect. Those that cannot be told from it
 * become NAN.
 */
void contrasts_discount(Contrasts *contrasts, size_t suspect);
