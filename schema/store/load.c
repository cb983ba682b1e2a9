/* Appending rows in bulk, and writing captures' records that way. */
#include "engine.h"

Loader *
store_load(Store *store, const char *table, const char *columns, GError **error)
{
	return store->engine->open_loader(store, table, columns, 0, error);
}

void
loader_add(Loader *loader, const Value *row)
{
	if (loader->error)
		return;
	if (loader->checksum)
		checksum_add(loader->checksum, row, loader->columns);
	loader->store->engine->load_row(loader, row);
}

bool
loader_finish(Loader *loader, GError **error)
{
	loader->store->engine->close_loader(loader);

	GError *failure = loader->error;

	g_free(loader);
	if (failure)
		g_propagate_error(error, failure);
	return !failure;
}

bool
store_load_table(Store *store, const char *name, const Table *table, GError **error)
{
	g_autoptr(GString) columns = g_string_new(NULL);

	if (!table->rows)
		return true;
	for (size_t i = 0; i < table->columns->len; i++)
		g_string_append_printf(columns, "%s%s", i ? ", " : "",
				       (char *)table->columns->pdata[i]);

	Loader *loader = store_load(store, name, columns->str, error);

	if (!loader)
		return false;
	for (size_t row = 0; row < table->rows; row++)
		loader_add(loader, table_row(table, row));
	return loader_finish(loader, error);
}

static bool
add_missing_names(Store *store, const GPtrArray *names, GHashTable *ids, GError **error)
{
	int64_t id;

	if (!store_query_integer(store, "schema/store/catalogue:last_name_id", NULL, &id, error))
		return false;

	Loader *loader = store_load(store, "names", "id, name", error);

	for (size_t i = 0; loader && i < names->len; i++) {
		if (g_hash_table_contains(ids, names->pdata[i]))
			continue;
		loader_add(loader, ROW(integer_value(++id), text_value(names->pdata[i])));
		g_hash_table_insert(ids, names->pdata[i], GSIZE_TO_POINTER(id));
	}
	return loader && loader_finish(loader, error);
}

GHashTable *
store_name_ids(Store *store, GHashTable *names, GError **error)
{
	g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) list = sorted_keys(names);

	if (!list->len)
		return g_steal_pointer(&ids);

	g_autoptr(Table) known = store_query(store, "schema/store/catalogue:name_ids",
					     BIND({ "names", text_list_value(list) }), error);

	for (size_t row = 0; known && row < known->rows; row++)
		g_hash_table_insert(ids, (char *)intern(table_text(known, row, "name")),
				    GSIZE_TO_POINTER(table_integer(known, row, "id")));
	return known && add_missing_names(store, list, ids, error) ? g_steal_pointer(&ids) : NULL;
}

char *
record_columns(const RecordType *type)
{
	GString *columns = g_string_new("run_id, capture_id");

	if (type->numbered)
		g_string_append(columns, ", position");
	for (const Column *column = type->columns; column->name; column++)
		g_string_append_printf(columns, ", %s", column->name);
	return g_string_free(columns, FALSE);
}

GPtrArray *
detail_tables(const Store *store)
{
	GPtrArray *tables = g_ptr_array_new();

	g_ptr_array_add(tables, (char *)store->engine->calls_table);
	for (const RecordType *const *type = record_types; *type; type++)
		if ((*type)->detail)
			g_ptr_array_add(tables, (char *)(*type)->table);
	return tables;
}

static void
get_member(const void *record, const Column *column, GHashTable *name_ids, Value *value)
{
	const void *member = (const char *)record + column->offset;
	const char *const *text = member;
	const Chunk *chunk = member;

	switch (column->type) {
	case COLUMN_INTEGER:
		*value = integer_value(*(const int64_t *)member);
		break;
	case COLUMN_REAL:
		*value = real_value(*(const double *)member);
		break;
	case COLUMN_TEXT:
	case COLUMN_PROSE:
		*value = text_value(*text);
		break;
	case COLUMN_NAME:
		*value = integer_value(
			*text ? (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(name_ids, *text))
			      : ABSENT);
		break;
	case COLUMN_BYTES:
		*value = bytes_value(chunk->data, chunk->size);
		break;
	}
}

static void
load_records(Loader *loader, const RecordType *type, int64_t run, const Capture *capture,
	     GHashTable *name_ids)
{
	Spool *spool = capture_records(capture, type);
	g_autofree void *record = g_malloc(type->size);
	g_autofree Value *row = g_new(Value, loader->columns);

	row[0] = integer_value(run);
	row[1] = integer_value(capture->id);
	if (loader->error || !spool_rewind(spool, &loader->error))
		return;
	for (int64_t position = 0; !loader->error && !spool_at_end(spool); position++) {
		Value *cell = &row[2];

		if (!spool_read(spool, record, type->size, &loader->error))
			return;
		if (type->numbered)
			*cell++ = integer_value(position);
		for (const Column *column = type->columns; column->name; column++)
			get_member(record, column, name_ids, cell++);
		loader_add(loader, row);
	}
}

Run *
run_standing_in(Capture *capture, const Table *captures, size_t row)
{
	Run *run = run_new();

	g_ptr_array_add(run->captures, capture);
	run->id = table_integer(captures, row, "run_id");
	capture->id = table_integer(captures, row, "id");
	return run;
}

/* The result is valid until the next one is started. */
static Checksum *
start_checksum(Writing *writing, const Run *run, const Capture *capture, const char *relation,
	       bool detail)
{
	Checksum checksum = { run->id, capture->id, relation, detail };

	g_array_append_val(writing->checksums, checksum);
	return &g_array_index(writing->checksums, Checksum, writing->checksums->len - 1);
}

/* One loader serves all the runs, and is opened only if one of them has such records. */
static bool
write_records(Writing *writing, const RecordType *type, const Run *const *runs, size_t count,
	      GError **error)
{
	Store *store = writing->store;
	g_autofree char *columns = record_columns(type);
	Loader *loader = NULL;

	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < runs[i]->captures->len; j++) {
			const Capture *capture = runs[i]->captures->pdata[j];

			if (capture->already_stored || !capture_records(capture, type))
				continue;
			if (!loader)
				loader = store->engine->open_loader(store, type->table, columns,
								    type->detail ? runs[i]->id : 0,
								    error);
			if (!loader)
				return false;
			if (has_checksum(type))
				loader->checksum = start_checksum(writing, runs[i], capture,
								  type->table, type->detail);
			load_records(loader, type, runs[i]->id, capture, writing->name_ids);
		}
	}
	return !loader || loader_finish(loader, error);
}

static bool
write_checksums(const Writing *writing, GError **error)
{
	Loader *loader =
		store_load(writing->store, "checksums",
			   "run_id, capture_id, relation, detail, row_count, checksum", error);

	for (size_t i = 0; loader && i < writing->checksums->len; i++) {
		const Checksum *checksum = &g_array_index(writing->checksums, Checksum, i);

		loader_add(loader,
			   ROW(integer_value(checksum->run), integer_value(checksum->capture),
			       text_value(checksum->relation), integer_value(checksum->detail),
			       integer_value(checksum->rows), integer_value(checksum->sum)));
	}
	return loader && loader_finish(loader, error);
}

bool
store_write_summaries(Writing *writing, const GPtrArray *runs, const RecordType *const *types,
		      GError **error)
{
	for (const RecordType *const *type = types; *type; type++)
		if (!(*type)->detail &&
		    !write_records(writing, *type, (const Run *const *)runs->pdata, runs->len,
				   error))
			return false;
	return !writing->checksums->len || write_checksums(writing, error);
}

static bool
write_calls(Writing *writing, const Run *run, const Capture *capture, GError **error)
{
	const StoreEngine *engine = writing->store->engine;
	Loader *loader = engine->open_loader(writing->store, engine->calls_table,
					     engine->calls_columns, run->id, error);

	if (!loader)
		return false;
	loader->checksum = start_checksum(writing, run, capture, CALLS_RELATION, true);
	engine->load_calls(loader, run->id, capture, writing->name_ids);
	return loader_finish(loader, error);
}

bool
store_write_detail(Writing *writing, const Run *run, GError **error)
{
	for (const RecordType *const *type = record_types; *type; type++)
		if ((*type)->detail && !write_records(writing, *type, &run, 1, error))
			return false;
	for (size_t i = 0; i < run->captures->len; i++) {
		const Capture *capture = run->captures->pdata[i];

		if (capture->calls && capture->call_count && !capture->already_stored &&
		    !write_calls(writing, run, capture, error))
			return false;
	}
	return true;
}
