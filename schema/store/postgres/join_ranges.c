/*
 * A query with no run_id locks every partition, and PostgreSQL has room for only some thousand
 * locks. Earlier releases made a range of every 1,000 ids, so an upgrade joins those.
 */
#include "postgres_store.h"

#include <inttypes.h>

#define MOST_LOCAL_RANGES 32

/* Each step is a transaction, which must itself keep to a modest number of locks. */
#define RANGES_IN_A_STEP 32

static bool
count_local_ranges(Store *store, int64_t *count, GError **error)
{
	return store_query_integer(store, "schema/store/postgres/join_ranges:count", NULL, count,
				   error);
}

static bool
join_some(Store *store, bool *finished, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(store, error);
	g_autoptr(GPtrArray) tables = detail_tables(store);
	int64_t count;

	if (!transaction || !count_local_ranges(store, &count, error))
		return false;

	g_autoptr(Table) step =
		store_query(store, "schema/store/postgres/join_ranges:next_step",
			    BIND({ "ranges", integer_value(RANGES_IN_A_STEP) }), error);

	if (!step)
		return false;
	*finished = count <= MOST_LOCAL_RANGES || !step->rows;
	if (*finished)
		return true;

	const Parameter *span = BIND({ "first_run", *table_cell(step, 0, "first_run") },
				     { "end_run", *table_cell(step, 0, "end_run") },
				     { "tables", text_list_value(tables) });

	return postgres_run_generated(store, "schema/store/postgres/join_ranges:exclude_readers",
				      span, error) &&
	       postgres_run_generated(store, "schema/store/postgres/join_ranges:move_rows", span,
				      error) &&
	       store_execute(store, "schema/store/postgres/join_ranges:record", span, error) &&
	       transaction_commit(transaction, error);
}

bool
postgres_join_ranges(Store *store, GError **error)
{
	int64_t count;

	if (!count_local_ranges(store, &count, error))
		return false;
	if (count <= MOST_LOCAL_RANGES)
		return true;
	announce("upgrading the warehouse: moving the detail of %" PRId64
		 " ranges of runs into fewer partitions, which waits for other readers",
		 count);
	for (bool finished = false; !finished;)
		if (!join_some(store, &finished, error))
			return false;
	return true;
}
