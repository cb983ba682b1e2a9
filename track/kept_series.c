/*
 * A new run has all of its device's series fitted again, but seldom moves their steps. A series'
 * points depend only on its own runs and on where its steps are, so most can stay as they are.
 */
#include "fitting.h"

/* The rows from @first to @end are a stored series' steps, or one row of NULL if it has none. */
static bool
has_same_steps(const Branch *branch, const Series *series, const Table *stored, size_t first,
	       size_t end)
{
	const GArray *steps = series->fit.steps;
	size_t count = table_cell(stored, first, "build_id")->null ? 0 : end - first;

	/* Such a series stores no steps, and has no siblings that could move them. */
	if (!series_is_judged(series))
		return true;
	if (count != steps->len)
		return false;
	for (size_t i = 0; i < count; i++)
		if (place_of_id(branch, table_integer(stored, first + i, "build_id")) !=
		    place_of_point(series, g_array_index(steps, Step, i).at))
			return false;
	return true;
}

static int
compare_with_series(const void *metric, const void *series)
{
	return strcmp(metric, (*(Series *const *)series)->metric);
}

/* A setup that is not touched has only its totals, which are by name. */
static Series *
find_series(const Setup *setup, const char *metric)
{
	if (!setup->series->len)
		return NULL;

	Series **found = bsearch(metric, setup->series->pdata, setup->series->len, sizeof(Series *),
				 compare_with_series);

	return found ? *found : NULL;
}

bool
sort_out_stored_series(const Branch *branch, const GPtrArray *setups, GArray *kept, GArray *stale,
		       GError **error)
{
	g_autoptr(GArray) ids = integers_new();

	for (size_t i = 0; i < setups->len; i++)
		integers_add(ids, ((const Setup *)setups->pdata[i])->id);

	g_autoptr(GHashTable) index = integers_index(ids);
	g_autoptr(Table) stored = store_query(
		branch->store, "track/write_series:stored_steps",
		BIND({ "setups", integer_list_value(ids) }, { "branch", text_value(branch->name) }),
		error);

	if (!stored)
		return false;
	for (size_t first = 0, end; first < stored->rows; first = end) {
		const Setup *setup = setups->pdata[index_of_integer(
			index, table_integer(stored, first, "setup_id"))];
		const char *metric = table_text(stored, first, "metric");
		Series *series = setup->is_touched ? NULL : find_series(setup, metric);

		end = table_end_of_group(stored, first, "id");
		if (series && has_same_steps(branch, series, stored, first, end)) {
			series->kept_id = table_integer(stored, first, "id");
			integers_add(kept, series->kept_id);
		} else if (setup->is_whole || is_cost_metric(metric)) {
			integers_add(stale, table_integer(stored, first, "id"));
		}
	}
	return true;
}
