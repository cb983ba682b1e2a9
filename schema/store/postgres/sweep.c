/*
 * Removing detail that nothing refers to: that of deleted and pruned runs, and of failed ingests.
 */
#include "postgres_store.h"

#include "framehouse/shards.h"

typedef struct {
	int64_t first, end;
	const char *shard; /* NULL for the coordinator */
	GArray *runs;	   /* those that were asked about */
} RunRange;

static void
range_release(void *range)
{
	g_array_unref(((RunRange *)range)->runs);
}

/* The ranges that hold any of @runs; all of them for NULL. */
static GArray *
ranges_of(Store *store, const GArray *runs, GError **error)
{
	g_autoptr(Table) all =
		store_query(store, "schema/store/postgres/partitions:ranges", NULL, error);

	if (!all)
		return NULL;

	GArray *ranges = g_array_new(FALSE, FALSE, sizeof(RunRange));

	g_array_set_clear_func(ranges, range_release);
	for (size_t row = 0; row < all->rows; row++) {
		RunRange range = { table_integer(all, row, "first_run"),
				   table_integer(all, row, "end_run"),
				   intern(table_text(all, row, "shard")), integers_new() };

		for (size_t i = 0; runs && i < runs->len; i++)
			if (integer_at(runs, i) >= range.first && integer_at(runs, i) < range.end)
				integers_add(range.runs, integer_at(runs, i));
		if (!runs || range.runs->len)
			g_array_append_val(ranges, range);
		else
			range_release(&range);
	}
	return ranges;
}

GArray *
postgres_local_runs(Store *store, const GArray *runs, GError **error)
{
	g_autoptr(GArray) ranges = ranges_of(store, runs, error);

	if (!ranges)
		return NULL;

	GArray *local = integers_new();

	for (size_t i = 0; i < ranges->len; i++) {
		const RunRange *range = &g_array_index(ranges, RunRange, i);

		if (!range->shard)
			g_array_append_vals(local, range->runs->data, range->runs->len);
	}
	return local;
}

/* Adds the runs and the captures that have rows in one table of a range. */
static bool
list_stored(Store *shard, const char *table, const RunRange *range, GArray *runs,
	    GHashTable *captures, GError **error)
{
	g_autofree char *template =
		embedded_statement("schema/store/postgres/partitions:stored_captures");
	g_autofree char *sql = g_strdup_printf(template, table);
	g_autoptr(Cursor) cursor =
		store_stream_text(shard, sql,
				  BIND({ "first_run", integer_value(range->first) },
				       { "end_run", integer_value(range->end) },
				       { "all", integer_value(!range->runs->len) },
				       { "runs", integer_list_value(range->runs) }),
				  error);

	while (cursor && cursor_next(cursor))
		if (g_hash_table_add(captures, GSIZE_TO_POINTER(cursor->row[1].integer)))
			integers_add(runs, cursor->row[0].integer);
	return cursor && cursor_finish(cursor, error);
}

/* Under the writers' lock no ingest is between its shard's commit and its coordinator's. */
static bool
spare_those_in_use(Store *store, const GArray *runs, GHashTable *captures, GError **error)
{
	g_autoptr(Transaction) lock = store_begin_write(store, error);

	if (!lock)
		return false;

	g_autoptr(Table) used =
		store_query(store, "schema/store/postgres/partitions:captures_with_detail",
			    BIND({ "runs", integer_list_value(runs) }), error);

	if (!used)
		return false;
	for (size_t row = 0; row < used->rows; row++)
		g_hash_table_remove(captures,
				    GSIZE_TO_POINTER(table_integer(used, row, "capture_id")));
	return true;
}

static bool
delete_captures(Store *shard, const GArray *runs, GHashTable *captures, GError **error)
{
	g_autofree char *template =
		embedded_statement("schema/store/postgres/partitions:delete_captures");
	g_autoptr(GPtrArray) tables = detail_tables(shard);
	g_autoptr(GList) keys = g_hash_table_get_keys(captures);
	g_autoptr(GArray) ids = integers_new();
	g_autoptr(Transaction) transaction = store_begin_write(shard, error);

	if (!transaction)
		return false;
	for (const GList *link = keys; link; link = link->next)
		integers_add(ids, (int64_t)GPOINTER_TO_SIZE(link->data));
	for (size_t i = 0; i < tables->len; i++) {
		g_autofree char *sql = g_strdup_printf(template, tables->pdata[i]);

		if (!store_execute_text(shard, sql,
					BIND({ "runs", integer_list_value(runs) },
					     { "captures", integer_list_value(ids) }),
					error))
			return false;
	}
	return transaction_commit(transaction, error);
}

static bool
vacuum(Store *home, const RunRange *range, GError **error)
{
	g_autoptr(GPtrArray) tables = detail_tables(home);

	return postgres_run_generated(home, "schema/store/postgres/partitions:vacuum",
				      BIND({ "first_run", integer_value(range->first) },
					   { "tables", text_list_value(tables) }),
				      error);
}

/* Adds to @swept the number of captures whose rows were removed. */
static bool
sweep_range(Store *store, const RunRange *range, int64_t *swept, GError **error)
{
	Store *shard = postgres_shard(store, range->shard, error);
	g_autoptr(GPtrArray) tables = detail_tables(store);
	g_autoptr(GArray) runs = integers_new();
	g_autoptr(GHashTable) captures = g_hash_table_new(NULL, NULL);

	if (!shard)
		return false;
	for (size_t i = 0; i < tables->len; i++)
		if (!list_stored(shard, tables->pdata[i], range, runs, captures, error))
			return false;
	if (!spare_those_in_use(store, runs, captures, error))
		return false;
	*swept += g_hash_table_size(captures);
	return !g_hash_table_size(captures) ||
	       (delete_captures(shard, runs, captures, error) && vacuum(shard, range, error));
}

bool
postgres_reclaim_space(Store *store, const GArray *runs, GError **error)
{
	g_autoptr(GArray) ranges = ranges_of(store, runs, error);
	int64_t swept = 0;

	if (!ranges)
		return false;
	for (size_t i = 0; i < ranges->len; i++) {
		const RunRange *range = &g_array_index(ranges, RunRange, i);

		if (!range->shard && !vacuum(store, range, error))
			return false;
		if (range->shard && !sweep_range(store, range, &swept, error)) {
			g_prefix_error(error,
				       "done, but detail is left for 'framehouse shards sweep': ");
			return false;
		}
	}
	return true;
}

bool
shards_sweep(Store *store, const char *name, int64_t *swept, GError **error)
{
	*swept = 0;
	if (!postgres_shard(store, name, error))
		return false;

	g_autoptr(GArray) ranges = ranges_of(store, NULL, error);

	if (!ranges)
		return false;
	for (size_t i = 0; i < ranges->len; i++) {
		const RunRange *range = &g_array_index(ranges, RunRange, i);

		if (same_text(range->shard, name) && !sweep_range(store, range, swept, error))
			return false;
	}
	return true;
}
