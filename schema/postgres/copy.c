/* Loading rows with binary COPY. Every integer column is a bigint, and every real a float8. */
#include "postgres_store.h"

#define SEND_SIZE ((size_t)256 * 1024)

/* A frame with more calls takes several rows, so that none grows without bound. */
#define MAX_CALLS_IN_ROW 4000

typedef struct {
	Loader base;
	GByteArray *buffer;
} PostgresLoader;

static uint8_t *
store_big_endian(uint8_t *at, uint64_t number, size_t size)
{
	uint64_t swapped = GUINT64_TO_BE(number);

	memcpy(at, (uint8_t *)&swapped + 8 - size, size);
	return at + size;
}

static void
put_number(GByteArray *buffer, uint64_t number, guint size)
{
	g_byte_array_set_size(buffer, buffer->len + size);
	store_big_endian(buffer->data + buffer->len - size, number, size);
}

static void
put_bytes(GByteArray *buffer, const void *bytes, size_t size)
{
	put_number(buffer, size, 4);
	g_byte_array_append(buffer, bytes, (guint)size);
}

Loader *
postgres_open_loader(Store *store, const char *table, const char *columns,
		     G_GNUC_UNUSED int64_t run, GError **error)
{
	static const uint8_t header[19] = "PGCOPY\n\377\r\n";
	g_autofree char *sql =
		g_strdup_printf("COPY %s (%s) FROM STDIN (FORMAT binary)", table, columns);
	g_autoptr(PGresult) result = PQexec(connection_of(store), sql);

	if (PQresultStatus(result) != PGRES_COPY_IN) {
		postgres_fail(store, result, error);
		return NULL;
	}

	PostgresLoader *loader = g_new0(PostgresLoader, 1);

	loader->base.store = store;
	loader->base.columns = (size_t)PQnfields(result);
	loader->buffer = g_byte_array_append(g_byte_array_new(), header, sizeof(header));
	return &loader->base;
}

static void
send_buffer(PostgresLoader *loader)
{
	Store *store = loader->base.store;

	if (PQputCopyData(connection_of(store), (const char *)loader->buffer->data,
			  (int)loader->buffer->len) != 1)
		postgres_fail(store, NULL, &loader->base.error);
	g_byte_array_set_size(loader->buffer, 0);
}

void
postgres_load_row(Loader *loader, const Value *row)
{
	GByteArray *buffer = ((PostgresLoader *)loader)->buffer;

	put_number(buffer, loader->columns, 2);
	for (const Value *value = row; value < row + loader->columns; value++) {
		if (value->null) {
			put_number(buffer, UINT32_MAX, 4);
		} else if (value->type == VALUE_TEXT) {
			put_bytes(buffer, value->text, strlen(value->text));
		} else if (value->type == VALUE_BYTES) {
			put_bytes(buffer, value->bytes.data, value->bytes.size);
		} else {
			/* A real shares its bits with the integer in the union. */
			put_number(buffer, 8, 4);
			put_number(buffer, (uint64_t)value->integer, 8);
		}
	}
	if (buffer->len >= SEND_SIZE)
		send_buffer((PostgresLoader *)loader);
}

/* The server reports a bad row only in the result that follows the end. */
void
postgres_close_loader(Loader *loader)
{
	PostgresLoader *self = (PostgresLoader *)loader;
	PGconn *connection = connection_of(loader->store);

	put_number(self->buffer, UINT16_MAX, 2);
	if (!loader->error)
		send_buffer(self);
	if (PQputCopyEnd(connection, loader->error ? "given up" : NULL) != 1 && !loader->error)
		postgres_fail(loader->store, NULL, &loader->error);
	for (PGresult *result; (result = PQgetResult(connection)); PQclear(result))
		if (PQresultStatus(result) != PGRES_COMMAND_OK && !loader->error)
			postgres_fail(loader->store, result, &loader->error);
	g_byte_array_unref(self->buffer);
}

typedef struct {
	Loader *loader;
	int64_t run, capture, position;
	GHashTable *name_ids;
	int64_t function_ids[CALL_BLOCK_ROWS];
	uint8_t arrays[CALL_FIELDS][20 + 12 * MAX_CALLS_IN_ROW];
} CallLoader;

/* A one-dimensional array in binary form, or NULL if no element has a value. */
static Value
array_value(uint8_t *array, const int64_t *values, size_t count, bool narrow)
{
	const size_t size = narrow ? 4 : 8;
	uint8_t *at = array + 20;
	size_t nulls = 0;

	for (size_t i = 0; i < count; i++) {
		nulls += values[i] == ABSENT;
		at = store_big_endian(at, values[i] == ABSENT ? UINT32_MAX : size, 4);
		if (values[i] != ABSENT)
			at = store_big_endian(at, (uint64_t)values[i], size);
	}

	const uint64_t header[] = { 1, nulls > 0, narrow ? OID_INT4 : OID_INT8, count, 1 };

	for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
		store_big_endian(array + 4 * i, header[i], 4);
	return nulls == count ? text_value(NULL) : bytes_value(array, (size_t)(at - array));
}

static void
load_calls_of_frame(CallLoader *calls, const CallBlock *block, size_t first, size_t count)
{
	Value row[3 + CALL_FIELDS] = {
		integer_value(calls->run),
		integer_value(calls->capture),
		integer_value(calls->position),
		integer_value(block->column[CALL_FRAME][first]),
	};

	for (CallField field = CALL_NO; field < CALL_FIELDS; field++) {
		const int64_t *values =
			field == CALL_FUNCTION ? calls->function_ids : block->column[field];

		row[3 + field] = array_value(calls->arrays[field], values + first, count,
					     field == CALL_FUNCTION);
	}
	loader_add(calls->loader, row);
	calls->position += (int64_t)count;
}

static bool
load_block(const CallBlock *block, void *data, G_GNUC_UNUSED GError **error)
{
	CallLoader *calls = data;
	const int64_t *frames = block->column[CALL_FRAME];
	g_autofree int64_t *ids = g_new(int64_t, block->function_count);

	for (size_t i = 0; i < block->function_count; i++)
		ids[i] = (int64_t)GPOINTER_TO_SIZE(
			g_hash_table_lookup(calls->name_ids, intern(block->functions[i])));
	for (size_t row = 0; row < block->rows; row++)
		calls->function_ids[row] = ids[block->column[CALL_FUNCTION][row]];
	for (size_t first = 0, end = 0; first < block->rows; first = end) {
		while (end < block->rows && frames[end] == frames[first] &&
		       end - first < MAX_CALLS_IN_ROW)
			end++;
		load_calls_of_frame(calls, block, first, end - first);
	}
	return !calls->loader->error;
}

bool
postgres_write_calls(Store *store, int64_t run, const Capture *capture, GHashTable *name_ids,
		     GError **error)
{
	/* From the frame on, in the order of CallField. */
	Loader *loader = store_load_detail(
		store, "call_arrays",
		"run_id, capture_id, first_call, frame, call_no, function_id, program, cpu_ns, cpu_start_ns, gpu_ns, "
		"gpu_start_ns, pixels, vsize_bytes, vsize_change_bytes, rss_pages, rss_change_pages",
		run, error);

	if (!loader)
		return false;

	g_autofree CallLoader *calls = g_new0(CallLoader, 1);

	calls->loader = loader;
	calls->run = run;
	calls->capture = capture->id;
	calls->name_ids = name_ids;
	capture_each_block(capture, load_block, calls, &loader->error);
	return loader_finish(loader, error);
}
