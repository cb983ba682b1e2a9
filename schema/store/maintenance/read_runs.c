/* Reading runs' catalogue rows, and going through many runs in batches. */
#include "read_runs.h"

#include <inttypes.h>

/* Large, because a copy commits after each batch. */
#define MOST_RUNS_IN_BATCH 25000
#define MOST_WEIGHT_IN_BATCH 100000

static Run *
run_of_row(const Table *runs, size_t row)
{
	Run *run = run_new();

	run->id = table_integer(runs, row, "id");
	run->labels = labels_of_row(runs, row);
	run->excluded = table_integer(runs, row, "excluded");
	run->pruned = table_integer(runs, row, "pruned");
	run->note = texts_keep(&run->texts, table_text(runs, row, "note"));
	run->captured_at = texts_keep(&run->texts, table_text(runs, row, "captured_at"));
	run->stored_at = texts_keep(&run->texts, table_text(runs, row, "stored_at"));
	return run;
}

/* Empty for NULL. */
static Hash
hash_in_cell(const Table *table, size_t row, const char *column)
{
	Hash hash = { 0 };

	if (table_text(table, row, column))
		g_strlcpy(hash.digits, table_text(table, row, column), sizeof(hash.digits));
	return hash;
}

static Capture *
capture_of_row(const Table *captures, size_t row)
{
	Capture *capture = capture_new(table_text(captures, row, "format"),
				       (Rank)table_integer(captures, row, "rank"),
				       table_text(captures, row, "mode"));

	capture->id = table_integer(captures, row, "id");
	capture->name = texts_keep(&capture->texts, table_text(captures, row, "name"));
	capture->hash = hash_in_cell(captures, row, "hash");
	capture->head_hash = hash_in_cell(captures, row, "head_hash");
	capture->file_bytes = table_integer(captures, row, "file_bytes");
	capture->status = status_from_name(table_text(captures, row, "status"));
	capture->problem = texts_keep(&capture->texts, table_text(captures, row, "problem"));
	capture->clock_offset_ns = table_integer(captures, row, "clock_offset_ns");
	capture->span_ns = table_integer(captures, row, "span_ns");
	capture->stream = intern(table_text(captures, row, "stream"));
	capture->has_startup = table_integer(captures, row, "has_startup");
	capture->frame_count = table_integer(captures, row, "frames");
	capture->call_count = table_integer(captures, row, "calls");
	capture->work_count = table_integer(captures, row, "work_items");
	capture->sequence_hash =
		texts_keep(&capture->texts, table_text(captures, row, "sequence_hash"));
	capture->unmeasured = (CallFields)table_integer(captures, row, "unmeasured");
	return capture;
}

static Run *
owner_of_row(GHashTable *runs_by_id, const Table *table, size_t row)
{
	return g_hash_table_lookup(runs_by_id,
				   GSIZE_TO_POINTER(table_integer(table, row, "run_id")));
}

static bool
check_catalogue(const Run *run, int64_t primary_capture, GError **error)
{
	bool whole = false;

	for (size_t i = 0; i < run->captures->len; i++)
		whole |= ((const Capture *)run->captures->pdata[i])->id == primary_capture;
	for (size_t i = 0; i < run->captures->len; i++)
		whole &= ((const Capture *)run->captures->pdata[i])->hash.digits[0] != '\0';
	for (int label = 0; label < LABEL_COUNT; label++)
		whole &= run->labels.text[label] != NULL;
	return whole || fail(error, ERROR_STORE,
			     "run %" PRId64 " has lost its setup, its build or its primary capture",
			     run->id);
}

GPtrArray *
store_read_runs(Store *store, const GArray *ids, GError **error)
{
	const Parameter *chosen = BIND({ "runs", integer_list_value(ids) });
	g_autoptr(Table) rows =
		store_query(store, "schema/store/maintenance/read_runs:runs", chosen, error);
	g_autoptr(Table) captures =
		rows ? store_query(store, "schema/store/maintenance/read_runs:captures", chosen,
				   error)
		     : NULL;
	g_autoptr(Table) tags =
		captures ? store_query(store, "schema/store/maintenance/read_runs:tags", chosen,
				       error)
			 : NULL;
	g_autoptr(GPtrArray) runs = runs_new();
	g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
	Run *run;

	if (!tags)
		return NULL;
	for (size_t row = 0; row < rows->rows; row++) {
		run = run_of_row(rows, row);
		g_ptr_array_add(runs, run);
		g_hash_table_insert(by_id, GSIZE_TO_POINTER(run->id), run);
	}
	for (size_t row = 0; row < captures->rows; row++)
		if ((run = owner_of_row(by_id, captures, row)))
			g_ptr_array_add(run->captures, capture_of_row(captures, row));
	for (size_t row = 0; row < tags->rows; row++)
		if ((run = owner_of_row(by_id, tags, row)))
			tags_set(&run->tags, table_text(tags, row, "key"),
				 table_text(tags, row, "value"));
	for (size_t row = 0; row < rows->rows; row++)
		if (!check_catalogue(runs->pdata[row],
				     table_integer(rows, row, "primary_capture_id"), error))
			return NULL;
	return g_steal_pointer(&runs);
}

GArray *
ids_of_runs(const GPtrArray *runs)
{
	GArray *ids = integers_new();

	for (size_t i = 0; i < runs->len; i++)
		integers_add(ids, ((const Run *)runs->pdata[i])->id);
	return ids;
}

static GArray *
slice(const GArray *ids, size_t first, size_t count)
{
	return g_array_append_vals(integers_new(), &g_array_index(ids, int64_t, first),
				   (guint)count);
}

/* Sets @unreadable, and still returns true, if it is the runs that are at fault. */
static bool
try_batch(Store *store, const GArray *ids, const RunChoice *choice, const RunVisitor *visitor,
	  GError **unreadable, GError **error)
{
	g_autoptr(Transaction) snapshot = store_begin_read(store, error);

	if (!snapshot)
		return false;

	g_autoptr(GPtrArray) runs = store_read_runs(store, ids, unreadable);

	if (!runs)
		return true;
	for (size_t i = 0; i < runs->len; i++)
		((Run *)runs->pdata[i])->pruned |= choice->without_detail;
	if (runs->len && visitor->choose && !visitor->choose(runs, visitor->data, error))
		return false;
	if (!runs->len || !store_read_contents(store, runs, unreadable))
		return true;
	g_clear_pointer(&snapshot, transaction_free);
	return visitor->use(runs, visitor->data, error);
}

/* A batch that cannot be read is halved until the runs at fault stand alone. */
static bool
visit_batch(Store *store, const GArray *ids, const RunChoice *choice, const RunVisitor *visitor,
	    GError **error)
{
	g_autoptr(GError) unreadable = NULL;

	if (!try_batch(store, ids, choice, visitor, &unreadable, error))
		return false;
	if (!unreadable)
		return true;
	if (!visitor->problems)
		return fail_from(error, ERROR_STORE, g_steal_pointer(&unreadable));
	if (ids->len == 1) {
		table_add_row(visitor->problems, ROW(integer_value(integer_at(ids, 0)),
						     text_value(unreadable->message)));
		return true;
	}

	g_autoptr(GArray) first = slice(ids, 0, ids->len / 2);
	g_autoptr(GArray) second = slice(ids, first->len, ids->len - first->len);

	return visit_batch(store, first, choice, visitor, error) &&
	       visit_batch(store, second, choice, visitor, error);
}

/* Cuts @ids into batches by what their runs hold. */
static bool
visit_by_weight(Store *store, const GArray *ids, const RunChoice *choice, size_t done,
		const RunVisitor *visitor, GError **error)
{
	g_autoptr(Table) weights = store_query(store, "schema/store/maintenance/read_runs:weights",
					       BIND({ "runs", integer_list_value(ids) }), error);
	size_t row = 0;

	for (size_t first = 0, end = 0; weights && first < ids->len; first = end) {
		for (double weight = 0; end < ids->len && weight < MOST_WEIGHT_IN_BATCH; end++)
			if (row < weights->rows &&
			    table_integer(weights, row, "run_id") == integer_at(ids, end))
				weight += table_real(weights, row++, "weight");

		g_autoptr(GArray) batch = slice(ids, first, end - first);

		if (choice->progress)
			choice->progress(done + first, choice->runs->len);
		if (!visit_batch(store, batch, choice, visitor, error))
			return false;
	}
	return weights != NULL;
}

bool
store_visit_runs(Store *store, const RunChoice *choice, const RunVisitor *visitor, GError **error)
{
	g_autoptr(GArray) all = NULL;

	if (!choice->runs) {
		g_autoptr(Table) stored = store_query(
			store, "schema/store/maintenance/read_runs:all_ids", NULL, error);

		if (!stored)
			return false;
		all = table_integers(stored, "id");
	}

	const RunChoice listed = { choice->runs ? choice->runs : all, choice->progress,
				   choice->without_detail };

	for (size_t done = 0; done < listed.runs->len; done += MOST_RUNS_IN_BATCH) {
		g_autoptr(GArray) ids =
			slice(listed.runs, done, MIN(MOST_RUNS_IN_BATCH, listed.runs->len - done));

		if (!visit_by_weight(store, ids, &listed, done, visitor, error))
			return false;
	}
	return true;
}
