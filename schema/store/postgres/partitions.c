/*
 * Detail tables are partitioned by ranges of run ids, which are made when a run first needs one.
 * A range that is on a shard is a partition there, and a foreign table on the coordinator.
 *
 * A shard may not answer, so none is asked under the coordinator's lock. A shard's range is first
 * only recorded, which settles its bounds and its server. It is ready once it has its partitions.
 */
#include "postgres_store.h"

/* The owner could not upgrade or vacuum a table that another role had made. */
static bool
check_acts_as_owner(Store *store, GError **error)
{
	g_autoptr(Table) other =
		store_query(store, "schema/store/postgres/engine:other_owner", NULL, error);

	if (other && other->rows)
		return fail(
			error, ERROR_STORE,
			"%s: this needs new tables, which only the owner may make; let %s act as the owner with 'GRANT %s TO %s', and from PostgreSQL 16 'WITH SET TRUE'",
			store->name, table_text(other, 0, "role"), table_text(other, 0, "owner"),
			table_text(other, 0, "role"));
	return other != NULL;
}

/* For the ranges that are ready, and for the one that starts at @first_run, if not ABSENT. */
static bool
create_partitions(Store *store, int64_t first_run, GError **error)
{
	g_autoptr(GPtrArray) tables = detail_tables(store);

	return check_acts_as_owner(store, error) &&
	       postgres_run_generated(store, "schema/store/postgres/partitions:create_missing",
				      BIND({ "tables", text_list_value(tables) },
					   { "first_run", integer_value(first_run) }),
				      error);
}

bool
postgres_complete_partitions(Store *store, GError **error)
{
	return create_partitions(store, ABSENT, error);
}

Table *
postgres_range_of(Store *store, int64_t run, GError **error)
{
	return store_query(store, "schema/store/postgres/partitions:home",
			   BIND({ "run", integer_value(run) }), error);
}

bool
postgres_place_detail(Store *store, int64_t run, GError **error)
{
	g_autoptr(Table) range = postgres_range_of(store, run, error);

	if (!range || range->rows)
		return range != NULL;

	g_autoptr(Table) opened = store_query(store, "schema/store/postgres/partitions:open_range",
					      BIND({ "run", integer_value(run) }), error);

	if (!opened || table_text(opened, 0, "shard"))
		return opened != NULL;
	return create_partitions(store, table_integer(opened, 0, "first_run"), error);
}

static bool
prepare_on_shard(Store *shard, const Table *range, GError **error)
{
	g_autoptr(GPtrArray) tables = detail_tables(shard);
	g_autoptr(Transaction) transaction = store_begin_write(shard, error);
	const Parameter *span = BIND({ "first_run", *table_cell(range, 0, "first_run") },
				     { "end_run", *table_cell(range, 0, "end_run") },
				     { "tables", text_list_value(tables) });

	return transaction &&
	       postgres_run_generated(shard, "schema/store/postgres/partitions:drop_strays", span,
				      error) &&
	       store_execute(shard, "schema/store/postgres/partitions:add_range", span, error) &&
	       create_partitions(shard, table_integer(range, 0, "first_run"), error) &&
	       transaction_commit(transaction, error);
}

/* The shard goes first, so that no foreign table ever lacks the table that it stands for. */
bool
postgres_prepare_detail(Store *store, int64_t run, GError **error)
{
	g_autoptr(Table) range = postgres_range_of(store, run, error);

	if (!range || !table_text(range, 0, "shard") || table_integer(range, 0, "ready"))
		return range != NULL;

	Store *shard = postgres_shard(store, table_text(range, 0, "shard"), error);

	if (!shard || !prepare_on_shard(shard, range, error))
		return false;

	g_autoptr(Transaction) transaction = store_begin_write(store, error);

	return transaction &&
	       create_partitions(store, table_integer(range, 0, "first_run"), error) &&
	       transaction_commit(transaction, error);
}

/* COPY through a foreign table sends one row at a time, so detail goes straight to its shard. */
Store *
postgres_home_of_detail(Store *store, int64_t run, GError **error)
{
	g_autoptr(Table) home = postgres_range_of(store, run, error);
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
