/* Appending rows in bulk, and writing captures' records that way. */
#include "engine.h"

Loader *
store_load_detail(Store *store, const char *table, const char *columns, int64_t run, GError **error)
{
	return store->engine->open_loader(store, table, columns, run, error);
}

Loader *
store_load(Store *store, const char *table, const char *columns, GError **error)
{
	return store_load_detail(store, table, columns, 0, error);
}

void
loader_add(Loader *loader, const Value *row)
{
	if (!loader->error)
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

static bool
add_missing_names(Store *store, const GPtrArray *names, GHashTable *ids, GError **error)
{
	int64_t id;

	if (!store_query_integer(store, "schema/catalogue:last_name_id", NULL, &id, error))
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
	g_autoptr(GPtrArray) list = g_ptr_array_new();
	GHashTableIter each;
	void *name;

	g_hash_table_iter_init(&each, names);
	while (g_hash_table_iter_next(&each, &name, NULL))
		g_ptr_array_add(list, name);
	if (!list->len)
		return g_steal_pointer(&ids);
	g_ptr_array_sort(list, compare_text_pointers);

	g_autoptr(Table) known = store_query(store, "schema/catalogue:name_ids",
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

	for (const Column *column = type->columns; column->name; column++)
		g_string_append_printf(columns, ", %s", column->name);
	if (type->numbered)
		g_string_append(columns, ", position");
	return g_string_free(columns, FALSE);
}

static Value
value_of(const void *record, const Column *column, GHashTable *name_ids)
{
	const void *member = (const char *)record + column->offset;

	if (column->type == COLUMN_INTEGER)
		return integer_value(*(const int64_t *)member);
	if (column->type == COLUMN_REAL)
		return real_value(*(const double *)member);
	if (column->type == COLUMN_BYTES)
		return bytes_value(((const Chunk *)member)->data, ((const Chunk *)member)->size);

	const char *text = *(const char *const *)member;

	if (column->type == COLUMN_TEXT)
		return text_value(text);
	return integer_value(text ? (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(name_ids, text))
				  : ABSENT);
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
		for (const Column *column = type->columns; column->name; column++)
			*cell++ = value_of(record, column, name_ids);
		if (type->numbered)
			*cell = integer_value(position);
		loader_add(loader, row);
	}
}

/* One loader serves all the runs, and is opened only if one of them has such records. */
static bool
write_records(Store *store, const RecordType *type, const Run *const *runs, size_t count,
	      GHashTable *name_ids, GError **error)
{
	g_autofree char *columns = record_columns(type);
	Loader *loader = NULL;

	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < runs[i]->captures->len; j++) {
			const Capture *capture = runs[i]->captures->pdata[j];

			if (capture->already_stored || !capture_records(capture, type))
				continue;
			if (!loader)
				loader = store_load_detail(store, type->table, columns,
							   type->detail ? runs[i]->id : 0, error);
			if (!loader)
				return false;
			load_records(loader, type, runs[i]->id, capture, name_ids);
		}
	}
	return !loader || loader_finish(loader, error);
}

bool
store_write_summaries(Store *store, const GPtrArray *runs, GHashTable *name_ids, GError **error)
{
	for (const RecordType *const *type = record_types; *type; type++)
		if (!(*type)->detail &&
		    !write_records(store, *type, (const Run *const *)runs->pdata, runs->len,
				   name_ids, error))
			return false;
	return true;
}

bool
store_write_detail(Store *store, const Run *run, GHashTable *name_ids, GError **error)
{
	for (const RecordType *const *type = record_types; *type; type++)
		if ((*type)->detail && !write_records(store, *type, &run, 1, name_ids, error))
			return false;
	for (size_t i = 0; i < run->captures->len; i++) {
		const Capture *capture = run->captures->pdata[i];

		if (capture->calls && !capture->already_stored &&
		    !store->engine->write_calls(store, run->id, capture, name_ids, error))
			return false;
	}
	return true;
}
