/*
 * Detail tables are partitioned by ranges of run ids, which are made when a run first needs one.
 * A range that is on a shard is a partition there, and a foreign table on the coordinator.
 */
#include "postgres_store.h"

bool
postgres_complete_partitions(Store *store, GError **error)
{
	g_autoptr(GPtrArray) tables = detail_tables(store);

	return postgres_run_generated(store, "schema/store/postgres/partitions:create_missing",
				      BIND({ "tables", text_list_value(tables) }), error);
}

static bool
add_range(Store *store, const Table *range, const char *shard, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(store, error);

	return transaction &&
	       store_execute(store, "schema/store/postgres/partitions:add_range",
			     BIND({ "first_run", *table_cell(range, 0, "first_run") },
				  { "end_run", *table_cell(range, 0, "end_run") },
				  { "shard", text_value(shard) }),
			     error) &&
	       postgres_complete_partitions(store, error) && transaction_commit(transaction, error);
}

static Table *
query_run(Store *store, const char *statement, int64_t run, GError **error)
{
	return store_query(store, statement, BIND({ "run", integer_value(run) }), error);
}

bool
postgres_place_detail(Store *store, int64_t run, GError **error)
{
	g_autoptr(Table) home =
		query_run(store, "schema/store/postgres/partitions:home", run, error);

	if (!home || home->rows)
		return home != NULL;

	g_autoptr(Table) range =
		query_run(store, "schema/store/postgres/partitions:plan_range", run, error);
	const char *name = range ? table_text(range, 0, "shard") : NULL;

	if (name) {
		Store *shard = postgres_shard(store, name, error);

		if (!shard || !add_range(shard, range, NULL, error))
			return false;
	}
	return range && add_range(store, range, name, error);
}

/* COPY through a foreign table sends one row at a time, so detail goes straight to its shard. */
Store *
postgres_home_of_detail(Store *store, int64_t run, GError **error)
{
	g_autoptr(Table) home =
		query_run(store, "schema/store/postgres/partitions:home", run, error);
	const char *name = home && home->rows ? table_text(home, 0, "shard") : NULL;

	if (!name)
		return home ? store : NULL;

	Store *shard = postgres_shard(store, name, error);

	if (!shard || shard->depth > 0)
		return shard;

	Transaction *transaction = store_begin(shard, TRANSACTION_LOAD, error);

	if (!transaction)
		return NULL;
	g_ptr_array_add(((PostgresStore *)store)->loading, transaction);
	return shard;
}
