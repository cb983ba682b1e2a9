/* Finding out that a shard is down without losing the snapshot, as a failed statement would. */
#include "postgres_store.h"

/* @obstacle is set to a new text if the run's shard gives no answer. */
static bool
probe(Store *store, int64_t run, char **obstacle, GError **error)
{
	g_autoptr(GError) trouble = NULL;

	if (!postgres_run_named(store, "schema/store/postgres/engine:begin_attempt", error))
		return false;
	if (!store_execute(store, "schema/store/postgres/shards:probe",
			   BIND({ "run", integer_value(run) }), &trouble) &&
	    !error_is(trouble, ERROR_SHARD_DOWN)) {
		g_propagate_error(error, g_steal_pointer(&trouble));
		return false;
	}
	if (!postgres_run_named(store, "schema/store/postgres/engine:undo_attempt", error))
		return false;
	*obstacle = trouble ? g_strdup(trouble->message) : NULL;
	return true;
}

bool
postgres_reach_detail(Store *store, int64_t run, const char **obstacle, GError **error)
{
	GHashTable *obstacles = ((PostgresStore *)store)->obstacles;
	g_autoptr(Transaction) snapshot = store_begin_read(store, error);
	g_autoptr(Table) range = snapshot ? postgres_range_of(store, run, error) : NULL;

	if (!range || !range->rows || !table_text(range, 0, "shard") ||
	    !table_integer(range, 0, "ready"))
		return range != NULL;

	const char *shard = intern(table_text(range, 0, "shard"));

	if (!g_hash_table_contains(obstacles, shard)) {
		char *found;

		if (!probe(store, run, &found, error))
			return false;
		g_hash_table_insert(obstacles, (char *)shard, found);
	}
	*obstacle = g_hash_table_lookup(obstacles, shard);
	return true;
}
