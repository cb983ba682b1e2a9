/* Detail tables are partitioned by ranges of run ids, which are made when a run first needs one. */
#include "postgres_store.h"

#include <inttypes.h>

#define RUNS_IN_RANGE 1000

/* Attaching, unlike CREATE TABLE ... PARTITION OF, does not wait for those who use the parent. */
static bool
add_partition(Store *store, const char *table, const char *key, int64_t first, int64_t end,
	      GError **error)
{
	g_autofree char *partition = g_strdup_printf("%s_%" PRId64, table, first);
	g_autofree char *sql = g_strdup_printf(
		"CREATE TABLE %s (LIKE %s INCLUDING ALL); CREATE INDEX ON %s (%s); "
		"ALTER TABLE %s ATTACH PARTITION %s FOR VALUES FROM (%" PRId64 ") TO (%" PRId64 ")",
		partition, table, partition, key, table, partition, first, end);

	return postgres_run_script(store, sql, error);
}

bool
postgres_place_detail(Store *store, int64_t run, GError **error)
{
	g_autoptr(Table) around = store_query(store, "schema/postgres/engine:range_around",
					      BIND({ "run", integer_value(run) }), error);

	if (!around || table_integer(around, 0, "end_before") > run)
		return around != NULL;

	int64_t next = table_integer(around, 0, "first_after");
	int64_t first = run,
		end = next == ABSENT ? run + RUNS_IN_RANGE : MIN(next, run + RUNS_IN_RANGE);

	for (const RecordType *const *type = record_types; *type; type++)
		if ((*type)->detail &&
		    !add_partition(store, (*type)->table, "run_id", first, end, error))
			return false;
	return add_partition(store, "call_arrays", "run_id, frame", first, end, error) &&
	       store_execute(store, "schema/postgres/engine:add_range",
			     BIND({ "first_run", integer_value(first) },
				  { "end_run", integer_value(end) }),
			     error);
}
