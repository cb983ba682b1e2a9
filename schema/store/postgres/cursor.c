/* Statements, whose rows arrive one at a time so that a result of any size fits in memory. */
#include "postgres_store.h"

#include <inttypes.h>

typedef struct {
	Cursor base;
	PGresult *result; /* the current row, or the one read ahead for the columns' names */
	bool read_ahead;
	bool users_own;
	GPtrArray *decoded_bytes;
} PostgresCursor;

static const Oid parameter_types[] = {
	[VALUE_INTEGER] = OID_INT8,
	[VALUE_REAL] = OID_FLOAT8,
	[VALUE_TEXT] = OID_TEXT,
	[VALUE_BYTES] = OID_BYTEA,
	[VALUE_INTEGER_LIST] = OID_INT8_ARRAY,
	[VALUE_TEXT_LIST] = OID_TEXT_ARRAY,
};

void
postgres_append_placeholder(GString *sql, size_t number, ValueType type)
{
	if (type == VALUE_INTEGER_LIST || type == VALUE_TEXT_LIST)
		g_string_append_printf(sql, "= ANY($%zu)", number);
	else
		g_string_append_printf(sql, "$%zu", number);
}

static char *
parameter_text(const Value *value)
{
	char number[G_ASCII_DTOSTR_BUF_SIZE];

	if (value->null)
		return NULL;
	switch (value->type) {
	case VALUE_INTEGER:
		return g_strdup_printf("%" PRId64, value->integer);
	case VALUE_REAL:
		return g_strdup(g_ascii_dtostr(number, sizeof(number), value->real));
	case VALUE_TEXT:
		return g_utf8_make_valid(value->text, -1);
	case VALUE_INTEGER_LIST:
	case VALUE_TEXT_LIST:
		return list_literal(value, false);
	case VALUE_BYTES: /* these go through a loader */
		break;
	}
	g_assert_not_reached();
}

static bool
send_statement(PGconn *connection, const char *sql, const GArray *values, bool binary)
{
	g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
	g_autofree Oid *types = g_new(Oid, values->len);

	for (size_t i = 0; i < values->len; i++) {
		const Value *value = &g_array_index(values, Value, i);

		types[i] = parameter_types[value->type];
		g_ptr_array_add(texts, parameter_text(value));
	}
	return PQsendQueryParams(connection, sql, (int)values->len, types,
				 (const char *const *)texts->pdata, NULL, NULL, binary) &&
	       PQsetSingleRowMode(connection);
}

void
postgres_drain(PGconn *connection)
{
	for (PGresult *rest; (rest = PQgetResult(connection));)
		PQclear(rest);
}

/*
 * Tells what a user's statement did wrong, by the class of its SQLSTATE, from a server's failure.
 */
static bool
fail_user_sql(Store *store, const PGresult *result, GError **error)
{
	const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
	g_autofree char *message = postgres_complaint(result);

	if (!state || !g_regex_match_simple("^(0A|2[125]|3F|42|54)", state, 0, 0))
		return postgres_fail(store, result, error);
	if (g_str_has_prefix(state, "25") || strstr(message, "multiple commands"))
		return fail(error, ERROR_USAGE, ONLY_READING);
	return fail(error, ERROR_USAGE, "%s", message);
}

/* An error may follow good rows. */
static void
fetch(PostgresCursor *cursor)
{
	Store *store = cursor->base.store;

	PQclear(cursor->result);
	cursor->result = PQgetResult(connection_of(store));

	ExecStatusType status = PQresultStatus(cursor->result);

	if (status == PGRES_SINGLE_TUPLE)
		return;
	if (status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK) {
		if (cursor->users_own)
			fail_user_sql(store, cursor->result, &cursor->base.error);
		else
			postgres_fail(store, cursor->result, &cursor->base.error);
	}
	postgres_drain(connection_of(store));
}

typedef enum {
	CURSOR_OURS,
	CURSOR_BINARY,
	CURSOR_USERS_OWN,
} CursorKind;

static Cursor *
open_cursor(Store *store, const char *sql, const GArray *values, CursorKind kind, GError **error)
{
	if (!send_statement(connection_of(store), sql, values, kind == CURSOR_BINARY)) {
		postgres_fail(store, NULL, error);
		return NULL;
	}

	PostgresCursor *self = g_new0(PostgresCursor, 1);
	g_autoptr(Cursor) cursor = &self->base;

	cursor->store = store;
	self->decoded_bytes = g_ptr_array_new_with_free_func(PQfreemem);
	self->read_ahead = true;
	self->users_own = kind == CURSOR_USERS_OWN;
	fetch(self);
	if (!cursor_finish(cursor, error))
		return NULL;
	cursor->row = g_new(Value, (size_t)PQnfields(self->result));
	cursor->columns = g_ptr_array_new_with_free_func(g_free);
	for (int i = 0; i < PQnfields(self->result); i++)
		g_ptr_array_add(cursor->columns, g_strdup(PQfname(self->result, i)));
	return g_steal_pointer(&cursor);
}

Cursor *
postgres_open_cursor(Store *store, const char *sql, const GArray *values, GError **error)
{
	return open_cursor(store, sql, values, CURSOR_OURS, error);
}

Cursor *
postgres_open_binary_cursor(Store *store, const char *sql, const GArray *values, GError **error)
{
	return open_cursor(store, sql, values, CURSOR_BINARY, error);
}

/*
 * Only one statement can be prepared. One that returns rows and also writes is stopped by the
 * transaction, which is read-only and is never committed.
 */
static bool
check_user_sql(Store *store, const char *sql, GError **error)
{
	PGconn *connection = connection_of(store);
	g_autoptr(PGresult) prepared = PQprepare(connection, "", sql, 0, NULL);

	if (PQresultStatus(prepared) != PGRES_COMMAND_OK)
		return fail_user_sql(store, prepared, error);

	g_autoptr(PGresult) described = PQdescribePrepared(connection, "");

	return PQnfields(described) > 0 || fail(error, ERROR_USAGE, ONLY_READING);
}

Cursor *
postgres_open_user_cursor(Store *store, const char *sql, GError **error)
{
	g_autoptr(GArray) no_values = g_array_new(FALSE, FALSE, sizeof(Value));

	return check_user_sql(store, sql, error)
		       ? open_cursor(store, sql, no_values, CURSOR_USERS_OWN, error)
		       : NULL;
}

static Value
column_value(PostgresCursor *cursor, int column)
{
	const char *text = PQgetvalue(cursor->result, 0, column);
	Oid type = PQftype(cursor->result, column);
	int64_t integer;
	size_t size;

	if (PQgetisnull(cursor->result, 0, column))
		return text_value(NULL);
	if (PQbinaryTuples(cursor->result))
		return type == OID_INT8
			       ? integer_value((int64_t)load_big_endian((const uint8_t *)text, 8))
			       : bytes_value(text, (size_t)PQgetlength(cursor->result, 0, column));
	switch (type) {
	case OID_BOOL:
		return integer_value(*text == 't');
	case OID_INT2:
	case OID_INT4:
	case OID_INT8:
		return (Value){ .type = VALUE_INTEGER, .integer = g_ascii_strtoll(text, NULL, 10) };
	case OID_NUMERIC:
	case OID_FLOAT4:
	case OID_FLOAT8:
		if (type == OID_NUMERIC && parse_integer(text, &integer))
			return integer_value(integer);
		return real_value(g_ascii_strtod(text, NULL));
	case OID_BYTEA: {
		unsigned char *bytes = PQunescapeBytea((const unsigned char *)text, &size);

		g_ptr_array_add(cursor->decoded_bytes, bytes);
		return bytes_value(bytes, size);
	}
	default:
		return text_value(text);
	}
}

static bool
has_row(const PostgresCursor *cursor)
{
	return PQresultStatus(cursor->result) == PGRES_SINGLE_TUPLE;
}

bool
postgres_step_cursor(Cursor *cursor)
{
	PostgresCursor *self = (PostgresCursor *)cursor;

	if (!self->read_ahead && has_row(self))
		fetch(self);
	self->read_ahead = false;
	g_ptr_array_set_size(self->decoded_bytes, 0);
	for (size_t i = 0; has_row(self) && i < cursor->columns->len; i++)
		cursor->row[i] = column_value(self, (int)i);
	return has_row(self);
}

void
postgres_close_cursor(Cursor *cursor)
{
	PostgresCursor *self = (PostgresCursor *)cursor;

	postgres_drain(connection_of(cursor->store));
	PQclear(self->result);
	g_ptr_array_unref(self->decoded_bytes);
	g_free(self);
}
