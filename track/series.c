/* Series in memory, and reading those of the runs' totals. */
#include "fitting.h"

Series *
series_new(const Branch *branch, const Setup *setup, const char *metric)
{
	const Metric *known = g_hash_table_lookup(branch->metrics, metric);
	Series *series = g_new0(Series, 1);

	series->setup = setup;
	series->metric = metric;
	series->treatment = policy_treatment(branch->policy, setup->device, setup->workload, metric,
					     known ? *known : metric_from_name(metric));
	series->criteria = criteria_for(series->treatment.metric, setup->mode,
					series->treatment.threshold_pct);
	series->places = integers_new();
	series->builds = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	return series;
}

void
series_free(Series *series)
{
	g_array_unref(series->places);
	g_ptr_array_unref(series->builds);
	g_clear_pointer(&series->fit.steps, g_array_unref);
	g_free(series);
}

void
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

typedef struct {
	int64_t setup;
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
	g_autoptr(GArray) ids = integers_new();

	for (size_t i = 0; i < setups->len; i++)
		integers_add(ids, ((const Setup *)setups->pdata[i])->id);

	g_autoptr(Cursor) cursor = store_stream(
		branch->store, "track/series:values",
		BIND({ "setups", integer_list_value(ids) }, { "branch", text_value(branch->name) }),
		error);

	if (!cursor)
		return false;
	while (cursor_next(cursor)) {
		RunValue value = { value_integer(&cursor->row[0]),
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

			if (value->setup != setup->id)
				break;
			if (!series || series->metric != value->metric) {
				series = series_new(branch, setup, value->metric);
				g_ptr_array_add(setup->series, series);
			}
			series_add(series, value->place, value->value);
			integers_add(setup->places, (int64_t)value->place);
		}
		integers_make_set(setup->places);
	}
	return true;
}
