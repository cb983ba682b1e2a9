/* Very many runs in one transaction. */
#include "revision.h"

struct Bulk {
	Store *store;
	Revision *revision;
	bool only_match;
	bool was_empty; /* then no run needs to be looked for */
	char *stored_at;
	size_t slices;
};

static void
set_wide_cache(Store *store, bool wide)
{
	if (store->engine->set_wide_cache)
		store->engine->set_wide_cache(store, wide);
}

Bulk *
bulk_begin(Store *store, bool only_match, GError **error)
{
	g_autoptr(Revision) revision =
		revision_begin(store, only_match ? TRANSACTION_READ : TRANSACTION_WRITE, error);
	int64_t last_capture;

	if (!revision || !store_query_integer(store, "schema/store/catalogue:last_capture_id", NULL,
					      &last_capture, error))
		return NULL;

	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	Bulk *bulk = g_new(Bulk, 1);

	*bulk = (Bulk){ store, g_steal_pointer(&revision), only_match, last_capture == 0,
			format_time(now) };
	set_wide_cache(store, true);
	return bulk;
}

/* With a plan for the warehouse as it was, each slice could read all those before it. */
static bool
keep_plans_fresh(Bulk *bulk, GError **error)
{
	const StoreEngine *engine = bulk->store->engine;
	bool has_doubled = __builtin_popcountll(++bulk->slices) == 1;

	return !has_doubled || !engine->update_statistics ||
	       engine->update_statistics(bulk->store, error);
}

bool
bulk_add(Bulk *bulk, GPtrArray *runs, GError **error)
{
	for (size_t i = 0; i < runs->len; i++) {
		Run *run = runs->pdata[i];

		run->stored_at = bulk->stored_at;
		run->is_new = true;
	}
	if (!bulk->was_empty && !store_match_runs(bulk->store, runs, error))
		return false;
	if (bulk->only_match)
		return true;
	return store_add_plain_runs(bulk->store, bulk->revision, runs, error) &&
	       keep_plans_fresh(bulk, error);
}

bool
bulk_commit(Bulk *bulk, GError **error)
{
	return revision_commit(bulk->revision, error);
}

void
bulk_free(Bulk *bulk)
{
	if (!bulk)
		return;
	revision_free(bulk->revision);
	set_wide_cache(bulk->store, false);
	g_free(bulk->stored_at);
	g_free(bulk);
}
