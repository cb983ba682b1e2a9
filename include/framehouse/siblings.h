/*
 * The workloads of one device share its good and bad days. These take a matrix with a row for each
 * series and a column for each build: logarithms, signed so that more is worse, or NAN.
 */
#pragma once

#include "framehouse/matrix.h"

/*
 * The part of each series' noise that the others predict, in the same shape. The row of a series
 * that they do not help is NAN.
 */
Matrix *shared_noise(const Matrix *series);

/* Fewer workloads may move together by chance, or for a cause that they happen to share. */
#define WORKLOADS_TO_SHIFT 3

/* Whether a series that changed by @own has followed the @typical change of its siblings. */
bool moves_along(double own, double typical);
/*
 * Whether a change of the size @own, with its @noise, may be no more than a @shift of its device.
 */
bool is_within_shift(double own, double noise, double shift);
/* The median of @changes if there are enough and nearly all move along with it, and otherwise 0. */
double common_change(const GArray *changes);

typedef struct {
	size_t at; /* the column of the first build at the new level */
	double size;
	GArray *changes; /* that of each series; NAN if it lacks a side */
} Shift;

/* Where all the series step together. An array that owns its Shifts. */
GArray *find_shifts(const Matrix *series);
