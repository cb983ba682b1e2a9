/* Reads the series of the runs' totals. */
#include "fitting.h"

/* From this share of all setups on, going through each build's runs beats looking up each setup's.
 */
#define SHARE_TO_READ_BY_BUILD 0.25

/* The statements' columns. */
enum {
	CELL_SETUP,
	CELL_BUILD,
	CELL_METRIC,
	CELL_VALUE,
};

typedef struct {
	int64_t setup;
	const char *metric;
} SeriesKey;

typedef struct {
	const Branch *branch;
	GHashTable *setups; /* by id */
	GHashTable *series; /* by SeriesKey */
} Reading;

static guint
hash_key(const void *data)
{
	const SeriesKey *key = data;

	return 31 * g_str_hash(key->metric) + (guint)key->setup;
}

static gboolean
same_key(const void *a, const void *b)
{
	const SeriesKey *x = a, *y = b;

	return x->setup == y->setup && same_text(x->metric, y->metric);
}

static Series *
add_total_series(const Branch *branch, Setup *setup, const char *name)
{
	const Metric *metric = g_hash_table_lookup(branch->catalogue->metrics, name);
	Series *series =
		series_new(setup, name,
			   policy_treatment(branch->policy, setup->device, setup->workload, name,
					    metric ? *metric : metric_from_name(name)));

	g_ptr_array_add(setup->series, series);
	return series;
}

static Series *
series_of_row(Reading *reading, const Value *row)
{
	SeriesKey key = { value_integer(&row[CELL_SETUP]), value_text(&row[CELL_METRIC]) };
	Series *series = g_hash_table_lookup(reading->series, &key);

	if (series)
		return series;
	key.metric = intern(key.metric);
	series = add_total_series(reading->branch,
				  g_hash_table_lookup(reading->setups, GSIZE_TO_POINTER(key.setup)),
				  key.metric);
	g_hash_table_insert(reading->series, g_memdup2(&key, sizeof(key)), series);
	return series;
}

static bool
read_values(Reading *reading, const char *statement, const GArray *setups, GError **error)
{
	const Branch *branch = reading->branch;

	if (!setups->len)
		return true;

	g_autoptr(GPtrArray) costs = list_cost_metrics();
	g_autoptr(Cursor) cursor = store_stream(branch->store, statement,
						BIND({ "setups", integer_list_value(setups) },
						     { "branch", text_value(branch->name) },
						     { "costs", text_list_value(costs) }),
						error);

	if (!cursor)
		return false;
	while (cursor_next(cursor))
		series_add(series_of_row(reading, cursor->row),
			   place_of_id(branch, value_integer(&cursor->row[CELL_BUILD])),
			   value_real(&cursor->row[CELL_VALUE]));
	return cursor_finish(cursor, error);
}

/* The ids of those @setups that are fitted whole, or of the others. */
static GArray *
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

static int
compare_metrics(const void *a, const void *b)
{
	return strcmp((*(Series *const *)a)->metric, (*(Series *const *)b)->metric);
}

static void
finish_setup(Setup *setup)
{
	g_ptr_array_sort(setup->series, compare_metrics);
	for (size_t i = 0; i < setup->series->len; i++) {
		Series *series = setup->series->pdata[i];

		series_sort(series);
		unite_places(setup->places, series->places);
	}
}

bool
read_series(const Branch *branch, const GPtrArray *setups, GError **error)
{
	g_autoptr(GArray) whole = setup_ids(setups, true), partly = setup_ids(setups, false);
	g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL),
			      series = g_hash_table_new_full(hash_key, same_key, g_free, NULL);
	Reading reading = { branch, by_id, series };
	bool by_build = whole->len >= SHARE_TO_READ_BY_BUILD * (double)branch->catalogue->setups;

	for (size_t i = 0; i < setups->len; i++) {
		Setup *setup = setups->pdata[i];

		g_hash_table_insert(by_id, GSIZE_TO_POINTER(setup->id), setup);
	}
	if (!read_values(&reading, by_build ? "track/series:by_build" : "track/series:by_setup",
			 whole, error) ||
	    !read_values(&reading, "track/series:costs", partly, error))
		return false;
	for (size_t i = 0; i < setups->len; i++)
		finish_setup(setups->pdata[i]);
	return true;
}
