/*
 * Generalised least squares. If the features' noise has the covariance C, the best estimate of a
 * change that they show in the proportions v weighs them by w = inv(C) v / (v' inv(C) v).
 */
#include "framehouse/contrasts.h"

#include "segments.h"

/* A feature is taken to scatter by at least this much, so that none gets all the weight. */
#define LEAST_DEVIATION 0.01
#define CLIPPED_AT 3
/* With fewer samples than this for each feature, the correlations are trusted less. */
#define SAMPLES_PER_FEATURE 3
/* A variance for the shift of all features together, so large that such a shift means nothing. */
#define COMMON_VARIANCE 100
/* With less of its estimate left, a suspect is much the same as the one that was discounted. */
#define LEAST_OWN_SHARE 0.05

/* Subtracts from each column its median, and then from each row its own, which it returns. */
static GArray *
centre(Matrix *runs)
{
	GArray *slowness = reals_new();

	for (size_t feature = 0; feature < runs->columns; feature++) {
		g_autoptr(GArray) values = matrix_column_values(runs, feature);
		double median = median_of(values);

		for (size_t run = 0; run < runs->rows; run++)
			matrix_row(runs, run)[feature] -= median;
	}
	for (size_t run = 0; run < runs->rows; run++) {
		g_autoptr(GArray) values = matrix_row_values(runs, run);
		double median = median_of(values);

		for (size_t feature = 0; feature < runs->columns; feature++)
			matrix_row(runs, run)[feature] -= median;
		reals_add(slowness, median);
	}
	return slowness;
}

/* A feature that a run lacks is taken to be as it last was, so that a gap makes no step. */
static void
fill_gaps(Matrix *runs)
{
	for (size_t feature = 0; feature < runs->columns; feature++) {
		g_autoptr(GArray) known = matrix_column_values(runs, feature);
		double last = known->len ? reals_data(known)[0] : 0;

		for (size_t run = 0; run < runs->rows; run++) {
			double *cell = &matrix_row(runs, run)[feature];

			if (isnan(*cell))
				*cell = last;
			last = *cell;
		}
	}
}

/*
 * Draws of one run's noise: each run less the one before, which is of the same build or the next.
 * A step spoils only one of them.
 */
static Matrix *
noise_samples(const Matrix *runs)
{
	Matrix *samples = matrix_new(runs->rows - 1, runs->columns);

	for (size_t row = 0; row < samples->rows; row++)
		for (size_t i = 0; i < runs->columns; i++)
			matrix_row(samples, row)[i] =
				(matrix_row(runs, row + 1)[i] - matrix_row(runs, row)[i]) / G_SQRT2;
	return samples;
}

/*
 * Returns the feature's deviation. Where the machine's speed changed, a feature may differ by as
 * much again: that is how it feels the machine, which the covariance should learn.
 */
static double
clip_outliers(Matrix *samples, size_t feature, const double *slowness)
{
	g_autoptr(GArray) values = matrix_column_values(samples, feature);
	double deviation = fmax(robust_deviation(values), LEAST_DEVIATION);

	for (size_t row = 0; row < samples->rows; row++) {
		double limit =
			CLIPPED_AT * deviation + fabs(slowness[row + 1] - slowness[row]) / G_SQRT2;
		double *cell = &matrix_row(samples, row)[feature];

		*cell = CLAMP(*cell, -limit, limit);
	}
	return deviation;
}

/* The inverse of the covariance, which is shrunk toward its diagonal the fewer the runs are. */
static Matrix *
precision_of(const Matrix *runs, const GArray *slowness)
{
	const size_t features = runs->columns;
	g_autoptr(Matrix) samples = noise_samples(runs);
	g_autofree double *deviations = g_new(double, features);
	double shrinkage = fmax(1, SAMPLES_PER_FEATURE * (double)features / (double)samples->rows);

	for (size_t i = 0; i < features; i++)
		deviations[i] = clip_outliers(samples, i, reals_data(slowness));

	Matrix *covariance = matrix_second_moments(samples);

	for (size_t i = 0; i < features; i++)
		matrix_row(covariance, i)[i] += shrinkage * pow(deviations[i], 2);
	for (size_t i = 0; i < features * features; i++)
		covariance->cells[i] += COMMON_VARIANCE;
	matrix_invert(covariance);
	return covariance;
}

Contrasts
contrasts_of(const Panel *panel)
{
	const size_t features = panel->runs->columns;
	g_autoptr(Matrix) runs = matrix_new(panel->runs->rows, features);

	memcpy(runs->cells, panel->runs->cells, runs->rows * features * sizeof(double));

	GArray *slowness = centre(runs);

	fill_gaps(runs);

	g_autoptr(Matrix) precision = precision_of(runs, slowness);
	g_autoptr(Matrix) weights = matrix_row_products(panel->suspects, precision);

	for (size_t suspect = 0; suspect < weights->rows; suspect++) {
		double *weight = matrix_row(weights, suspect);
		double response =
			dot_product(weight, matrix_row(panel->suspects, suspect), features);

		for (size_t i = 0; i < features; i++)
			weight[i] /= response;
	}
	return (Contrasts){ matrix_row_products(weights, runs),
			    matrix_row_products(weights, panel->suspects), slowness };
}

void
contrasts_release(Contrasts *contrasts)
{
	g_free(contrasts->values);
	g_free(contrasts->leaks);
	g_array_unref(contrasts->slowness);
}

static void
subtract_row(Matrix *matrix, size_t row, size_t other, double times, double divisor)
{
	for (size_t i = 0; i < matrix->columns; i++)
		matrix_row(matrix, row)[i] =
			(matrix_row(matrix, row)[i] - times * matrix_row(matrix, other)[i]) /
			divisor;
}

void
contrasts_discount(Contrasts *contrasts, size_t suspect)
{
	Matrix *leaks = contrasts->leaks;

	if (isnan(matrix_row(leaks, suspect)[suspect]))
		return;
	for (size_t row = 0; row < leaks->rows; row++) {
		double leak = matrix_row(leaks, row)[suspect];
		double own_share = 1 - leak * matrix_row(leaks, suspect)[row];
		double divisor = own_share >= LEAST_OWN_SHARE ? own_share : NAN;

		if (row == suspect)
			continue;
		subtract_row(contrasts->values, row, suspect, leak, divisor);
		subtract_row(leaks, row, suspect, leak, divisor);
	}
}
