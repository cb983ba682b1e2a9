/* What the fits of all branches share, and those of all devices on one branch. */
#include "fitting.h"

static void
add_metrics(Catalogue *catalogue, const Table *metrics)
{
	for (size_t row = 0; row < metrics->rows; row++) {
		Metric metric = metric_of_row(metrics, row);

		g_hash_table_insert(catalogue->metrics,
				    (char *)intern(table_text(metrics, row, "name")),
				    g_memdup2(&metric, sizeof(metric)));
	}
}

Catalogue *
catalogue_read(Store *store, GError **error)
{
	g_autoptr(Table) metrics = store_query(store, "track/policy:metrics", NULL, error);
	int64_t setups;

	if (!metrics ||
	    !store_query_integer(store, "track/branch:count_setups", NULL, &setups, error))
		return NULL;

	Catalogue *catalogue = g_new(Catalogue, 1);

	*catalogue = (Catalogue){ g_hash_table_new_full(NULL, NULL, NULL, g_free), setups };
	add_metrics(catalogue, metrics);
	return catalogue;
}

void
catalogue_free(Catalogue *catalogue)
{
	if (!catalogue)
		return;
	g_hash_table_unref(catalogue->metrics);
	g_free(catalogue);
}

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

Branch *
branch_read(Store *store, const Table *policy, const Catalogue *catalogue, const char *name,
	    GError **error)
{
	g_autoptr(Table) builds = store_query(store, "track/branch:placed_builds",
					      BIND({ "branch", text_value(name) }), error);

	if (!builds)
		return NULL;

	Branch *branch = g_new(Branch, 1);

	*branch = (Branch){
		.store = store,
		.policy = policy,
		.catalogue = catalogue,
		.name = name,
		.builds = g_array_new(FALSE, FALSE, sizeof(PlacedBuild)),
		.places_by_id = g_hash_table_new(NULL, NULL),
		.places_by_name = g_hash_table_new(g_str_hash, g_str_equal),
	};
	add_builds(branch, builds);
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

void
unite_places(GArray *places, const GArray *others)
{
	g_autoptr(GArray) lacking = integers_new();

	for (size_t i = 0; i < others->len; i++)
		if (!integers_contain(places, integer_at(others, i)))
			integers_add(lacking, integer_at(others, i));

	/* Merges from the end, so that only what follows the first new place is moved. */
	size_t own = places->len, left = lacking->len;

	g_array_set_size(places, places->len + lacking->len);
	while (left) {
		size_t to = own + left - 1;

		if (own && integer_at(places, own - 1) > integer_at(lacking, left - 1))
			g_array_index(places, int64_t, to) = integer_at(places, --own);
		else
			g_array_index(places, int64_t, to) = integer_at(lacking, --left);
	}
}
