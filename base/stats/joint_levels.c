#include "joint_levels.h"

/* The share of a change in slowness by which one suspect may differ from the rest. */
#define UNEVEN_SLOWNESS 0.1

GArray *
runs_of_build(const JointFit *fit, size_t suspect, size_t build)
{
	return g_array_append_vals(reals_new(),
				   matrix_row(fit->contrasts.values, suspect) +
					   segment_start(fit->builds, build),
				   (guint)segment_length(fit->builds, build));
}

GArray *
rests_between(const JointFit *fit, size_t suspect, size_t first, size_t end)
{
	GArray *rests = g_array_set_size(reals_new(), (guint)(end - first));

	for (size_t build = first; build < end; build++)
		reals_data(rests)[build - first] = rest_at(fit, suspect, build);
	return rests;
}

double
variance_share(const JointFit *fit, size_t build)
{
	size_t runs = segment_length(fit->builds, build);

	return (runs > 2 ? 1.35 : 1) / (double)runs;
}

double
mean_variance_share(const JointFit *fit, size_t first, size_t end)
{
	double sum = 0;

	for (size_t build = first; build < end; build++)
		sum += variance_share(fit, build);
	return sum / (double)(end - first);
}

static double
median_slowness(const JointFit *fit, size_t first, size_t end)
{
	return median_of_cells(reals_data(fit->slowness) + first, end - first);
}

/* The same sides are asked for again for each suspect and each pass. */
Matrix *
slowness_of_sides(const JointFit *fit)
{
	Matrix *sides = matrix_new(fit->slowness->len, SIDE_BUILDS);

	for (size_t first = 0; first < sides->rows; first++)
		for (size_t last = first; last < MIN(first + SIDE_BUILDS, sides->rows); last++)
			matrix_row(sides, first)[last - first] =
				median_slowness(fit, first, last + 1);
	return sides;
}

static double
slowness_between(const JointFit *fit, size_t first, size_t end)
{
	if (end > first && end - first <= SIDE_BUILDS)
		return matrix_row(fit->side_slowness, first)[end - first - 1];
	return median_slowness(fit, first, end);
}

/*
 * Functions do not feel a slower machine alike: those that wait for memory feel a neighbour most.
 */
double
variance_from_slowness(const JointFit *fit, size_t first, size_t at, size_t end)
{
	return pow(UNEVEN_SLOWNESS *
			   (slowness_between(fit, at, end) - slowness_between(fit, first, at)),
		   2);
}

double
build_variance(const JointFit *fit, size_t suspect, size_t first, size_t end)
{
	double lacking = mean_variance_share(fit, first, end) - fit->usual_variance_share;

	return pow(fit->noise[suspect], 2) + pow(fit->run_noise[suspect], 2) * fmax(lacking, 0);
}

double
level_between(const JointFit *fit, size_t suspect, size_t first, size_t end)
{
	g_autoptr(GArray) values = rests_between(fit, suspect, first, end);
	double median = median_of(values), limit = 2 * fit->noise[suspect];

	for (size_t i = 0; i < values->len; i++)
		reals_data(values)[i] =
			CLAMP(reals_data(values)[i], median - limit, median + limit);
	return mean_of(values);
}

Window
between_steps(const JointFit *fit, size_t suspect, size_t at, Window window)
{
	const double *cuts = matrix_row(fit->cuts, suspect);

	for (size_t build = window.first; build < at; build++)
		if (cuts[build] > 0)
			window.first = build;
	for (size_t build = at + 1; build < window.end; build++)
		if (cuts[build] > 0)
			window.end = build;
	return window;
}
