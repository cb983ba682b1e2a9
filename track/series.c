/* Series in memory, and reading those of the runs' totals. */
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
		.builds = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
	};
	return series;
}

void
series_free(Series *series)
{
	g_array_unref(series->places);
	g_ptr_array_unref(series->builds);
	g_clear_pointer(&series->fit.steps, g_array_unref);
	g_clear_pointer(&series->shared, g_array_unref);
	g_clear_pointer(&series->given, g_array_unref);
	g_free(series);
}

/* Values come by ascending place, and within one by ascending value. */
static void
series_add(Series *series, size_t place, double value)
{
	size_t points = series->places->len;

	if (!points || place_of_point(series, points - 1) != place) {
		integers_add(series->places, (int64_t)place);
		g_ptr_array_add(series->builds, reals_new());
	}
	reals_add(series->builds->pdata[series->builds->len - 1], value);
}

bool
series_is_judged(const Series *series)
{
	return series->criteria.better != BETTER_NEITHER && !series->treatment.ignored;
}

bool
is_cost_metric(const char *metric)
{
	return same_text(metric, "cpu_cost_ns") || same_text(metric, "gpu_cost_ns");
}

GArray *
setup_ids(const GPtrArray *setups, bool whole)
{
	GArray *ids = integers_new();

	for (size_t i = 0; i < setups->len; i++) {
		const Setup *setup = setups->pdata[i];

		if (setup->is_whole == whole)
			integers_add(ids, setup->id);
	}
	return ids;
}

static Series *
total_series_new(const Branch *branch, const Setup *setup, const char *name)
{
	const Metric *metric = g_hash_table_lookup(branch->metrics, name);

	return series_new(setup, name,
			  policy_treatment(branch->policy, setup->device, setup->workload, name,
					   metric ? *metric : metric_from_name(name)));
}

typedef struct {
	size_t setup;	    /* its index */
	const char *metric; /* interned */
	size_t place;
	double value;
} RunValue;

static int
compare_values(const void *a, const void *b)
{
	const RunValue *x = a, *y = b;

	if (x->setup != y->setup)
		return COMPARE(x->setup, y->setup);
	if (x->metric != y->metric)
		return strcmp(x->metric, y->metric);
	if (x->place != y->place)
		return COMPARE(x->place, y->place);
	return COMPARE(x->value, y->value);
}

static bool
read_values(const Branch *branch, const GPtrArray *setups, GArray *values, GError **error)
{
	g_autoptr(GArray) whole = setup_ids(setups, true), partly = setup_ids(setups, false),
			  all = integers_new();

	for (size_t i = 0; i < setups->len; i++)
		integers_add(all, ((const Setup *)setups->pdata[i])->id);

	g_autoptr(GHashTable) index = integers_index(all);
	g_autoptr(Cursor) cursor = store_stream(branch->store, "track/series:values",
						BIND({ "whole", integer_list_value(whole) },
						     { "partly", integer_list_value(partly) },
						     { "branch", text_value(branch->name) }),
						error);

	if (!cursor)
		return false;
	while (cursor_next(cursor)) {
		RunValue value = { index_of_integer(index, value_integer(&cursor->row[0])),
				   intern(value_text(&cursor->row[2])),
				   place_of_id(branch, value_integer(&cursor->row[1])),
				   value_real(&cursor->row[3]) };

		g_array_append_val(values, value);
	}
	g_array_sort(values, compare_values);
	return cursor_finish(cursor, error);
}

bool
read_series(const Branch *branch, GPtrArray *setups, GError **error)
{
	g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(RunValue));
	size_t next = 0;

	if (!read_values(branch, setups, values, error))
		return false;
	for (size_t i = 0; i < setups->len; i++) {
		Setup *setup = setups->pdata[i];
		Series *series = NULL;

		for (; next < values->len; next++) {
			const RunValue *value = &g_array_index(values, RunValue, next);

			if (value->setup != i)
				break;
			if (!series || series->metric != value->metric) {
				series = total_series_new(branch, setup, value->metric);
				g_ptr_array_add(setup->series, series);
			}
			series_add(series, value->place, value->value);
			integers_add(setup->places, (int64_t)value->place);
		}
		integers_make_set(setup->places);
	}
	return true;
}
