/* What the fits of all devices on a branch share. */
#include "fitting.h"

static void
add_builds(Branch *branch, const Table *builds)
{
	for (size_t place = 0; place < builds->rows; place++) {
		PlacedBuild build = { table_integer(builds, place, "id"),
				      intern(table_text(builds, place, "build")) };

		g_array_append_val(branch->builds, build);
		g_hash_table_insert(branch->places_by_id, GSIZE_TO_POINTER(build.id),
				    GSIZE_TO_POINTER(place + 1));
		g_hash_table_insert(branch->places_by_name, (char *)build.name,
				    GSIZE_TO_POINTER(place + 1));
	}
}

static void
add_metrics(Branch *branch, const Table *metrics)
{
	for (size_t row = 0; row < metrics->rows; row++) {
		Metric metric = metric_of_row(metrics, row);

		g_hash_table_insert(branch->metrics,
				    (char *)intern(table_text(metrics, row, "name")),
				    g_memdup2(&metric, sizeof(metric)));
	}
}

Branch *
branch_read(Store *store, const Table *policy, const char *name, GError **error)
{
	g_autoptr(Table) builds = store_query(store, "track/branch:placed_builds",
					      BIND({ "branch", text_value(name) }), error);

	if (!builds)
		return NULL;

	g_autoptr(Table) metrics = store_query(store, "track/policy:metrics", NULL, error);

	if (!metrics)
		return NULL;

	Branch *branch = g_new(Branch, 1);

	*branch = (Branch){
		.store = store,
		.policy = policy,
		.name = name,
		.builds = g_array_new(FALSE, FALSE, sizeof(PlacedBuild)),
		.places_by_id = g_hash_table_new(NULL, NULL),
		.places_by_name = g_hash_table_new(g_str_hash, g_str_equal),
		.metrics = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
	add_builds(branch, builds);
	add_metrics(branch, metrics);
	return branch;
}

void
branch_free(Branch *branch)
{
	if (!branch)
		return;
	g_array_unref(branch->builds);
	g_hash_table_unref(branch->places_by_id);
	g_hash_table_unref(branch->places_by_name);
	g_hash_table_unref(branch->metrics);
	g_free(branch);
}

static size_t
look_up_place(GHashTable *places, const void *key)
{
	size_t stored = GPOINTER_TO_SIZE(g_hash_table_lookup(places, key));

	return stored ? stored - 1 : NO_PLACE;
}

size_t
place_of_id(const Branch *branch, int64_t build)
{
	return look_up_place(branch->places_by_id, GSIZE_TO_POINTER(build));
}

size_t
place_of_name(const Branch *branch, const char *build)
{
	return look_up_place(branch->places_by_name, build);
}
