/* What is stored of each build of a series: its level, and its test against the build before. */
#include "fitting.h"

/* A level is the median of at most so many builds, and so follows slow drift. */
#define LEVEL_BUILDS 12

static void
test_point(const Series *series, const Estimate *previous, const Estimate *own, Point *point)
{
	Difference change = test_difference(&series->criteria, previous, own);

	point->low_pct = change.low_pct;
	point->high_pct = change.high_pct;
	point->p_value = change.p_value;
	point->verdict = verdict_of(&series->criteria, &change, 1);
}

Point *
points_of(const Series *series, const GArray *restarts)
{
	const GArray *steps = series->fit.steps;
	Point *points = g_new(Point, series->places->len);
	g_autofree double *means = g_new(double, series->places->len);
	size_t segment_start = 0, next_step = 0;
	Estimate previous = { 0 };
	/* The series of a function is there because it has a step, which would bias a test. */
	bool is_tested = series_is_judged(series) && !series->culprit.function;

	for (size_t i = 0; i < series->places->len; i++) {
		g_autoptr(GArray) values = values_of_point(series, i);
		Estimate estimate = estimate_of(values, series->fit.noise);

		if (next_step < steps->len && g_array_index(steps, Step, next_step).at == i) {
			segment_start = i;
			next_step++;
		}
		if (restarts && integers_contain(restarts, integer_at(series->places, i)))
			segment_start = i;
		means[i] = estimate.mean;

		size_t level_builds = MIN(i + 1 - segment_start, LEVEL_BUILDS);

		points[i] = (Point){
			.mean = estimate.mean,
			.deviation = estimate.deviation,
			.level = median_of_cells(&means[i + 1 - level_builds], level_builds),
			.level_builds = (int)level_builds,
			.low_pct = NAN,
			.high_pct = NAN,
			.p_value = NAN,
			.verdict = VERDICT_NONE,
		};
		if (i > 0 && is_tested)
			test_point(series, &previous, &estimate, &points[i]);
		previous = estimate;
	}
	return points;
}

/* The points of other setups may be kept as they are stored, or depend on the steps in calls. */
void
make_points_ahead(const GPtrArray *setups)
{
	for (size_t i = 0; i < setups->len; i++) {
		const Setup *setup = setups->pdata[i];

		if (!setup->is_touched || setup->has_calls)
			continue;
		for (size_t j = 0; j < setup->series->len; j++) {
			Series *series = setup->series->pdata[j];

			series->points = points_of(series, NULL);
		}
	}
}
