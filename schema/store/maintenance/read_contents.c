/* The reverse of load.c: rows into captures' records, and packed calls into their writers. */
#include "../../record/summary.h"
#include "read_runs.h"

#include <inttypes.h>

/* A capture, and what it should hold. */
typedef struct {
	const Run *run;
	Capture *capture;
	GArray *written; /* Checksum; NULL if it has none */
	Checksum found;	 /* in the table that is being read */
} Holding;

typedef struct {
	Store *store;
	GArray *holdings;  /* in the order of the runs */
	GHashTable *by_id; /* a capture's id -> its Holding */
	GHashTable *names; /* id -> interned text; read when first needed */
} Restoring;

static void
holding_release(void *holding)
{
	g_clear_pointer(&((Holding *)holding)->written, g_array_unref);
}

static void
restoring_release(Restoring *restoring)
{
	g_array_unref(restoring->holdings);
	g_hash_table_unref(restoring->by_id);
	g_clear_pointer(&restoring->names, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Restoring, restoring_release)

static Holding *
holding_at(const Restoring *restoring, size_t index)
{
	return &g_array_index(restoring->holdings, Holding, index);
}

static Holding *
holding_of(const Restoring *restoring, const Value *capture_id)
{
	return g_hash_table_lookup(restoring->by_id, GSIZE_TO_POINTER(value_integer(capture_id)));
}

/* No rows, if nothing was recorded. */
static Checksum
written_to(const Holding *holding, const char *relation)
{
	for (size_t i = 0; holding->written && i < holding->written->len; i++)
		if (same_text(g_array_index(holding->written, Checksum, i).relation, relation))
			return g_array_index(holding->written, Checksum, i);
	return (Checksum){ 0 };
}

static bool
read_checksums(Restoring *restoring, const GArray *runs, GError **error)
{
	g_autoptr(Cursor) cursor =
		store_stream(restoring->store, "schema/store/maintenance/read_runs:checksums",
			     BIND({ "runs", integer_list_value(runs) }), error);

	while (cursor && cursor_next(cursor)) {
		Holding *holding = holding_of(restoring, &cursor->row[0]);

		if (!holding)
			return fail(error, ERROR_STORE, "capture %" PRId64 " is lost",
				    value_integer(&cursor->row[0]));

		if (holding->run->pruned && value_integer(&cursor->row[4]))
			continue;

		Checksum checksum = { holding->run->id, holding->capture->id,
				      intern(value_text(&cursor->row[1])),
				      .rows = value_integer(&cursor->row[2]),
				      .sum = value_integer(&cursor->row[3]) };

		if (!holding->written)
			holding->written = g_array_new(FALSE, FALSE, sizeof(Checksum));
		g_array_append_val(holding->written, checksum);
	}
	return cursor && cursor_finish(cursor, error);
}

static bool
read_names(Restoring *restoring, GError **error)
{
	if (restoring->names)
		return true;

	g_autoptr(Cursor) cursor = store_stream(
		restoring->store, "schema/store/maintenance/read_runs:names", NULL, error);

	restoring->names = g_hash_table_new(NULL, NULL);
	while (cursor && cursor_next(cursor))
		g_hash_table_insert(restoring->names,
				    GSIZE_TO_POINTER(value_integer(&cursor->row[0])),
				    (char *)intern(value_text(&cursor->row[1])));
	return cursor && cursor_finish(cursor, error);
}

/* Returns false for a value that the member cannot have been. */
static bool
set_member(void *record, const Column *column, const Value *value, GHashTable *names, Texts *texts)
{
	void *member = (char *)record + column->offset;
	Chunk *chunk = member;

	switch (column->type) {
	case COLUMN_INTEGER:
		*(int64_t *)member = value_integer(value);
		return true;
	case COLUMN_REAL:
		*(double *)member = value_real(value);
		return true;
	case COLUMN_TEXT:
		*(const char **)member = intern(value_text(value));
		return true;
	case COLUMN_PROSE:
		*(const char **)member = texts_keep(texts, value_text(value));
		return true;
	case COLUMN_NAME:
		*(const char **)member =
			g_hash_table_lookup(names, GSIZE_TO_POINTER(value_integer(value)));
		return value->null || *(const char **)member;
	case COLUMN_BYTES:
		if (value->type != VALUE_BYTES || value->bytes.size > sizeof(chunk->data))
			return false;
		chunk->size = value->bytes.size;
		if (chunk->size)
			memcpy(chunk->data, value->bytes.data, chunk->size);
		return true;
	}
	g_assert_not_reached();
}

static bool
take_row(const Restoring *restoring, Holding *holding, const RecordType *type, const Cursor *cursor,
	 void *record, GError **error)
{
	const Value *cell = &cursor->row[2 + type->numbered];

	for (const Column *column = type->columns; column->name; column++)
		if (!set_member(record, column, cell++, restoring->names, &holding->capture->texts))
			return fail(error, ERROR_STORE,
				    "the %s of run %" PRId64 " are damaged: bad %s", type->table,
				    holding->run->id, column->name);
	checksum_add(&holding->found, cursor->row, cursor->columns->len);
	capture_add(holding->capture, type, record);
	if (type == &measurement_records)
		g_array_append_vals(holding->capture->measurements, record, 1);
	return true;
}

static bool
has_names(const RecordType *type)
{
	for (const Column *column = type->columns; column->name; column++)
		if (column->type == COLUMN_NAME)
			return true;
	return false;
}

/* Detail without a checksum is left over from a prune, and waits to be swept. */
static bool
is_wanted(const Holding *holding, const RecordType *type)
{
	return holding && (!type->detail || written_to(holding, type->table).rows);
}

static bool
read_rows(Restoring *restoring, const RecordType *type, const GArray *runs, GError **error)
{
	if (has_names(type) && !read_names(restoring, error))
		return false;

	g_autofree char *columns = record_columns(type);
	g_autofree char *sql =
		g_strdup_printf("SELECT %s FROM %s WHERE run_id IN :runs%s", columns, type->table,
				type->numbered ? " ORDER BY run_id, capture_id, position" : "");
	g_autoptr(Cursor) cursor = store_stream_text(
		restoring->store, sql, BIND({ "runs", integer_list_value(runs) }), error);
	g_autofree void *record = g_malloc0(type->size);

	while (cursor && cursor_next(cursor)) {
		Holding *holding = holding_of(restoring, &cursor->row[1]);

		if (is_wanted(holding, type) &&
		    !take_row(restoring, holding, type, cursor, record, error))
			return false;
	}
	return cursor && cursor_finish(cursor, error);
}

static bool
read_records(Restoring *restoring, const RecordType *type, GError **error)
{
	g_autoptr(GArray) runs = integers_new();

	for (size_t i = 0; i < restoring->holdings->len; i++) {
		Holding *holding = holding_at(restoring, i);

		holding->found = (Checksum){ holding->run->id, holding->capture->id, type->table };
		if (is_wanted(holding, type))
			integers_add(runs, holding->run->id);
	}
	if (runs->len && !read_rows(restoring, type, runs, error))
		return false;
	for (size_t i = 0; has_checksum(type) && i < restoring->holdings->len; i++) {
		Checksum written = written_to(holding_at(restoring, i), type->table);

		if (!checksum_check(&written, &holding_at(restoring, i)->found, error))
			return false;
	}
	return true;
}

typedef struct {
	CallReading reading;
	CallWriter *writer;
	int functions[MAX_FUNCTIONS]; /* the writer's number plus one, by place in a block's list */
} Rewriting;

static bool
rewrite_block(const CallBlock *block, void *data, GError **error)
{
	Rewriting *calls = data;

	for (size_t row = 0; row < block->rows; row++) {
		if (!is_plausible_call(block->column[CALL_FRAME][row],
				       block->column[CALL_PROGRAM][row]) ||
		    block->column[CALL_FUNCTION][row] >= MAX_FUNCTIONS)
			return fail_damaged_calls(&calls->reading, error);

		const char *name = block->functions[block->column[CALL_FUNCTION][row]];
		int *function = &calls->functions[block->column[CALL_FUNCTION][row]];
		Call call = call_in_row(block, row);

		if (!*function)
			*function = call_writer_function(calls->writer, name, strlen(name)) + 1;
		if (!*function)
			return fail_damaged_calls(&calls->reading, error);
		call.field[CALL_FUNCTION] = *function - 1;
		call_writer_add(calls->writer, &call);
	}
	return true;
}

static bool
read_calls(Store *store, const Holding *holding, GError **error)
{
	Capture *capture = holding->capture;
	Checksum written = written_to(holding, CALLS_RELATION);

	if (!written.rows)
		return !capture->call_count || holding->run->pruned ||
		       fail(error, ERROR_STORE, "the calls of run %" PRId64 " have no checksum",
			    holding->run->id);

	g_autofree Rewriting *calls = g_new0(Rewriting, 1);

	calls->reading = (CallReading){ 0, INT64_MAX, capture->unmeasured, .visit = rewrite_block,
					.data = calls };
	calls->writer = capture_call_writer(capture);
	return store_read_calls(store, &written, &calls->reading, error) &&
	       call_writer_finish(calls->writer, capture, false, error);
}

bool
store_read_contents(Store *store, const GPtrArray *runs, GError **error)
{
	g_auto(Restoring) restoring = { store, g_array_new(FALSE, FALSE, sizeof(Holding)),
					g_hash_table_new(NULL, NULL) };
	g_autoptr(GArray) ids = ids_of_runs(runs);

	g_array_set_clear_func(restoring.holdings, holding_release);
	for (size_t i = 0; i < runs->len; i++) {
		const Run *run = runs->pdata[i];

		for (size_t j = 0; j < run->captures->len; j++)
			g_array_append_vals(restoring.holdings,
					    &(Holding){ run, run->captures->pdata[j] }, 1);
	}
	for (size_t i = 0; i < restoring.holdings->len; i++)
		g_hash_table_insert(restoring.by_id,
				    GSIZE_TO_POINTER(holding_at(&restoring, i)->capture->id),
				    holding_at(&restoring, i));
	if (!read_checksums(&restoring, ids, error))
		return false;
	for (const RecordType *const *type = record_types; *type; type++)
		if (!read_records(&restoring, *type, error))
			return false;
	for (size_t i = 0; i < restoring.holdings->len; i++) {
		const Holding *holding = holding_at(&restoring, i);

		if (!read_calls(store, holding, error))
			return false;
		if (holding->capture->error)
			return fail_from(error, ERROR_STORE,
					 g_steal_pointer(&holding->capture->error));
	}
	return true;
}
