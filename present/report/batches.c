/*
 * Most runs of a large warehouse are plain results, so thousands of parts fit in a report, and a
 * server takes longer to plan their statements than to run them. So these are read for many at
 * once.
 */
#include "report.h"

/* How many parts there is room for is known only at the end, so the last batch is partly wasted. */
#define BATCH_ROWS 200

/* Makes @row the first of @span. Returns false if that has it already. */
static bool
move_span(RowSpan *span, const Table *table, size_t row)
{
	if (span->first <= row && row < span->end)
		return false;
	*span = (RowSpan){ row, MIN(row + BATCH_ROWS, table->rows) };
	return true;
}

static GArray *
integers_in_span(const Table *table, RowSpan span, const char *column)
{
	GArray *integers = integers_new();

	for (size_t row = span.first; row < span.end; row++)
		integers_add(integers, table_integer(table, row, column));
	integers_make_set(integers);
	return integers;
}

static bool
has_cells(const Table *table, size_t row, const Parameter *cells)
{
	for (; cells->name; cells++)
		if (!same_value(table_cell(table, row, cells->name), &cells->value))
			return false;
	return true;
}

static Table *
rows_with(const Table *table, const Parameter *cells, const char *columns)
{
	Table *found = table_new(columns);

	for (size_t row = 0; row < table->rows; row++)
		if (has_cells(table, row, cells))
			table_copy_row(found, table, row);
	return found;
}

void
run_batch_release(RunBatch *batch)
{
	g_clear_pointer(&batch->contents, table_free);
	g_clear_pointer(&batch->facts, table_free);
}

Table *
read_run_contents(Store *store, const GArray *runs, GError **error)
{
	return store_query(store, "present/report/batches:run_contents",
			   BIND({ "runs", integer_list_value(runs) }), error);
}

bool
run_batch_reach(RunBatch *batch, size_t row, GError **error)
{
	if (!move_span(&batch->span, batch->runs, row))
		return true;

	g_autoptr(GArray) runs = integers_in_span(batch->runs, batch->span, "id");

	run_batch_release(batch);
	batch->contents = read_run_contents(batch->store, runs, error);
	if (!batch->contents)
		return false;
	batch->facts = store_query(batch->store, "present/report/batches:facts",
				   BIND({ "runs", integer_list_value(runs) }), error);
	return batch->facts != NULL;
}

Table *
run_batch_contents(const RunBatch *batch, int64_t run)
{
	return rows_with(batch->contents, BIND({ "run_id", integer_value(run) }),
			 "calls frames work_items traces");
}

Table *
run_batch_facts(const RunBatch *batch, int64_t run)
{
	return rows_with(batch->facts, BIND({ "run_id", integer_value(run) }), "kind name detail");
}

void
pair_batch_release(PairBatch *batch)
{
	g_clear_pointer(&batch->contents, table_free);
	g_clear_pointer(&batch->comparisons, comparison_batch_free);
}

BuildPair
build_pair_of_row(const Table *pairs, size_t row)
{
	return (BuildPair){ table_integer(pairs, row, "setup_id"),
			    table_integer(pairs, row, "base_build_id"),
			    table_integer(pairs, row, "build_id") };
}

bool
pair_batch_reach(PairBatch *batch, size_t row, GError **error)
{
	if (!move_span(&batch->span, batch->pairs, row))
		return true;

	g_autoptr(GArray) setups = integers_in_span(batch->pairs, batch->span, "setup_id"),
			  builds = integers_in_span(batch->pairs, batch->span, "build_id");
	BuildPair pairs[BATCH_ROWS];
	size_t count = batch->span.end - row;

	pair_batch_release(batch);
	batch->contents = store_query(batch->store, "present/report/batches:build_contents",
				      BIND({ "setups", integer_list_value(setups) },
					   { "builds", integer_list_value(builds) }),
				      error);
	if (!batch->contents)
		return false;
	for (size_t i = 0; i < count; i++)
		pairs[i] = build_pair_of_row(batch->pairs, row + i);
	batch->comparisons = comparison_batch_new(batch->store, pairs, count, error);
	return batch->comparisons != NULL;
}

Table *
pair_batch_contents(const PairBatch *batch, BuildPair pair)
{
	return rows_with(batch->contents,
			 BIND({ "setup_id", integer_value(pair.setup) },
			      { "build_id", integer_value(pair.build) }),
			 "frames work_items traces has_startup");
}

bool
holds(const Table *contents, const char *what)
{
	return contents->rows && table_integer(contents, 0, what) > 0;
}
