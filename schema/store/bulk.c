/* Very many runs in one transaction. */
#include "revision.h"

struct Bulk {
	Store *store;
	Revision *revision;
	bool only_match;
	char *stored_at;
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
	Revision *revision =
		revision_begin(store, only_match ? TRANSACTION_READ : TRANSACTION_WRITE, error);

	if (!revision)
		return NULL;

	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	Bulk *bulk = g_new(Bulk, 1);

	*bulk = (Bulk){ store, revision, only_match, format_time(now) };
	set_wide_cache(store, true);
	return bulk;
}

bool
bulk_add(Bulk *bulk, GPtrArray *runs, GError **error)
{
	if (bulk->only_match)
		return store_match_runs(bulk->store, runs, error);
	for (size_t i = 0; i < runs->len; i++)
		((Run *)runs->pdata[i])->stored_at = bulk->stored_at;
	return store_add_plain_runs(bulk->store, bulk->revision, runs, error);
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
