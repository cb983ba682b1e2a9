/* Calls into and out of the table `call_arrays`, whose arrays travel in their binary form. */
#include "postgres_store.h"

/* A frame with more calls takes several rows, so that none grows without bound. */
#define MAX_CALLS_IN_ROW 4000

/* A row has the run, the capture and the first call's position, then a column for each field. */
#define FIRST_FIELD 3

/* An array starts with these, of four bytes each. Then each element has its size and its bytes. */
enum {
	ARRAY_DIMENSIONS,
	ARRAY_HAS_NULLS,
	ARRAY_TYPE,
	ARRAY_LENGTH,
	ARRAY_BASE,
	ARRAY_HEADER
};
#define HEADER_SIZE ((size_t)4 * ARRAY_HEADER)
#define NULL_SIZE UINT32_MAX

typedef struct {
	Loader *loader;
	int64_t run, capture, position;
	GHashTable *name_ids;
	int64_t function_ids[CALL_BLOCK_ROWS];
	uint8_t arrays[CALL_FIELDS][HEADER_SIZE + (size_t)12 * MAX_CALLS_IN_ROW];
} CallLoader;

/* NULL if no element has a value. */
static inline Value
array_value(uint8_t *array, const int64_t *values, size_t count, size_t size)
{
	uint8_t *at = array + HEADER_SIZE;
	size_t nulls = 0;

	for (size_t i = 0; i < count; i++)
		nulls += values[i] == ABSENT;
	if (nulls == count)
		return text_value(NULL);
	for (size_t i = 0; i < count; i++) {
		at = store_big_endian(at, values[i] == ABSENT ? NULL_SIZE : size, 4);
		if (values[i] != ABSENT)
			at = store_big_endian(at, (uint64_t)values[i], size);
	}

	const uint64_t header[] = { 1, nulls > 0, size == 4 ? OID_INT4 : OID_INT8, count, 1 };

	for (size_t i = 0; i < ARRAY_HEADER; i++)
		store_big_endian(array + 4 * i, header[i], 4);
	return bytes_value(array, (size_t)(at - array));
}

static void
load_calls_of_frame(CallLoader *calls, const CallBlock *block, size_t first, size_t count)
{
	Value row[FIRST_FIELD + CALL_FIELDS] = {
		integer_value(calls->run),
		integer_value(calls->capture),
		integer_value(calls->position),
		integer_value(block->column[CALL_FRAME][first]),
	};

	for (CallField field = CALL_NO; field < CALL_FIELDS; field++)
		row[FIRST_FIELD + field] =
			field == CALL_FUNCTION
				? array_value(calls->arrays[field], calls->function_ids + first,
					      count, 4)
				: array_value(calls->arrays[field], block->column[field] + first,
					      count, 8);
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

void
postgres_load_calls(Loader *loader, int64_t run, const Capture *capture, GHashTable *name_ids)
{
	g_autofree CallLoader *calls = g_new0(CallLoader, 1);

	calls->loader = loader;
	calls->run = run;
	calls->capture = capture->id;
	calls->name_ids = name_ids;
	capture_each_block(capture, load_block, calls, &loader->error);
}

/* 0 unless it has one dimension. The server vouches for the form of what it sends. */
static size_t
array_length(const Value *array)
{
	const uint8_t *header = array->bytes.data;

	if (array->null || load_big_endian(header, 4) != 1)
		return 0;
	return load_big_endian(header + (size_t)4 * ARRAY_LENGTH, 4);
}

static void
read_array(const Value *array, int64_t *values, size_t count)
{
	const uint8_t *at = (const uint8_t *)array->bytes.data + HEADER_SIZE;

	for (size_t i = 0; i < count; i++) {
		uint64_t size = load_big_endian(at, 4);

		at += 4;
		if (size == NULL_SIZE) {
			values[i] = ABSENT;
			continue;
		}
		values[i] = (int64_t)(size == 4 ? load_big_endian(at, 4) : load_big_endian(at, 8));
		at += size;
	}
}

/* @places maps the id of a function's name to its place in the block's list, plus one. */
static bool
read_row(const Value *fields, GHashTable *places, CallBlock *block)
{
	block->rows = array_length(&fields[CALL_NO]);
	if (!block->rows || block->rows > MAX_CALLS_IN_ROW)
		return false;
	for (CallField field = 0; field < CALL_FIELDS; field++) {
		if (field == CALL_FRAME || fields[field].null) {
			for (size_t row = 0; row < block->rows; row++)
				block->column[field][row] = value_integer(&fields[field]);
		} else if (array_length(&fields[field]) == block->rows) {
			read_array(&fields[field], block->column[field], block->rows);
		} else {
			return false;
		}
	}
	for (size_t row = 0; row < block->rows; row++) {
		int64_t *function = &block->column[CALL_FUNCTION][row];

		*function =
			GPOINTER_TO_INT(g_hash_table_lookup(places, GSIZE_TO_POINTER(*function))) -
			1;
		if (*function < 0)
			return false;
	}
	return true;
}

static Cursor *
open_arrays(Store *store, const CallReading *reading, GError **error)
{
	g_autofree char *sql = embedded_statement("schema/store/postgres/engine:call_arrays");
	g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(Value));
	const Value limits[] = { integer_value(reading->found.run),
				 integer_value(reading->found.capture),
				 integer_value(reading->first_frame),
				 integer_value(reading->last_frame) };

	g_array_append_vals(values, limits, G_N_ELEMENTS(limits));
	return postgres_open_binary_cursor(store, sql, values, error);
}

bool
postgres_read_calls(Store *store, CallReading *reading, GError **error)
{
	g_autoptr(Table) functions =
		store_query(store, "schema/store/postgres/engine:functions_of_run",
			    BIND({ "run", integer_value(reading->found.run) },
				 { "capture", integer_value(reading->found.capture) }),
			    error);
	g_autoptr(Cursor) cursor = functions ? open_arrays(store, reading, error) : NULL;

	if (!cursor)
		return false;

	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
	g_autofree const char **names = g_new(const char *, functions->rows);
	g_autofree CallBlock *block = g_new(CallBlock, 1);

	for (size_t row = 0; row < functions->rows; row++) {
		names[row] = table_text(functions, row, "name");
		g_hash_table_insert(places, GSIZE_TO_POINTER(table_integer(functions, row, "id")),
				    GSIZE_TO_POINTER(row + 1));
	}
	block->filled_fields = CALL_FIELDS;
	block->functions = names;
	block->function_count = functions->rows;
	while (cursor_next(cursor)) {
		if (!read_row(cursor->row + FIRST_FIELD, places, block))
			return fail_damaged_calls(reading, error);
		checksum_add(&reading->found, cursor->row, cursor->columns->len);
		if (!reading->visit(block, reading->data, error))
			return false;
	}
	return cursor_finish(cursor, error);
}
