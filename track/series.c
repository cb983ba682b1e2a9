/* Series in memory. */
#include "fitting.h"

Series *
series_new(const Setup *setup, const char *metric, Treatment treatment)
{
	Series *series = g_new(Series, 1);

	*series = (Series){
		.setup = setup,
		.metric = metric,
		.treatment = treatment,
		.criteria = criteria_for(treatment.metric, setup->mode, treatment.threshold_pct),
		.culprit = NO_CULPRIT,
		.whole_ns = NAN,
		.places = integers_new(),
		.values = reals_new(),
		.starts = integers_of_one(0),
	};
	return series;
}

void
series_free(Series *series)
{
	g_array_unref(series->places);
	g_array_unref(series->values);
	g_array_unref(series->starts);
	g_clear_pointer(&series->fit.steps, g_array_unref);
	g_clear_pointer(&series->shared, g_array_unref);
	g_clear_pointer(&series->given, g_array_unref);
	g_free(series->points);
	g_free(series);
}

void
series_add(Series *series, size_t place, double value)
{
	size_t points = series->places->len;

	reals_add(series->values, value);
	if (points && place_of_point(series, points - 1) == place) {
		g_array_index(series->starts, int64_t, points)++;
		return;
	}
	integers_add(series->places, (int64_t)place);
	integers_add(series->starts, series->values->len);
}

static size_t
start_of_point(const Series *series, size_t point)
{
	return (size_t)integer_at(series->starts, point);
}

size_t
runs_of_point(const Series *series, size_t point)
{
	return start_of_point(series, point + 1) - start_of_point(series, point);
}

void
series_sort(Series *series)
{
	for (size_t point = 0; point < series->places->len; point++)
		cells_sort(reals_data(series->values) + start_of_point(series, point),
			   runs_of_point(series, point));
}

GArray *
values_of_point(const Series *series, size_t point)
{
	return reals_slice(series->values, start_of_point(series, point),
			   start_of_point(series, point + 1));
}

double
median_of_point(const Series *series, size_t point)
{
	return quantile_of_sorted_cells(reals_data(series->values) + start_of_point(series, point),
					runs_of_point(series, point), 0.5);
}

bool
series_is_judged(const Series *series)
{
	return series->criteria.better != BETTER_NEITHER && !series->treatment.ignored;
}

static const char *const cost_metrics[] = { "cpu_cost_ns", "gpu_cost_ns", "frame_gpu_cost_ns",
					    NULL };

bool
is_cost_metric(const char *metric)
{
	return g_strv_contains(cost_metrics, metric);
}

GPtrArray *
list_cost_metrics(void)
{
	GPtrArray *names = g_ptr_array_new();

	for (const char *const *name = cost_metrics; *name; name++)
		g_ptr_array_add(names, (char *)*name);
	return names;
}
