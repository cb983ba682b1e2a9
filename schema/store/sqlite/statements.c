/* Values into and out of SQLite's statements. */
#include "sqlite_store.h"

typedef struct {
	Cursor base;
	sqlite3_stmt *statement;
	bool done;
	char *own_sql; /* NULL for a user's, which is not kept to be run again */

} SqliteCursor;

void
sqlite_append_placeholder(GString *sql, size_t number, ValueType type)
{
	if (type == VALUE_INTEGER_LIST || type == VALUE_TEXT_LIST)
		g_string_append_printf(sql, "IN (SELECT value FROM json_each(?%zu))", number);
	else
		g_string_append_printf(sql, "?%zu", number);
}

static int
bind_value(sqlite3_stmt *statement, int number, const Value *value,
	   sqlite3_destructor_type lifetime)
{
	if (value->null)
		return sqlite3_bind_null(statement, number);
	switch (value->type) {
	case VALUE_INTEGER:
		return sqlite3_bind_int64(statement, number, value->integer);
	case VALUE_REAL:
		return sqlite3_bind_double(statement, number, value->real);
	case VALUE_TEXT:
		return sqlite3_bind_text(statement, number, value->text, -1, lifetime);
	case VALUE_BYTES:
		return sqlite3_bind_blob64(statement, number, value->bytes.data, value->bytes.size,
					   lifetime);
	case VALUE_INTEGER_LIST:
	case VALUE_TEXT_LIST:
		return sqlite3_bind_text(statement, number, list_literal(value, true), -1, g_free);
	}
	g_assert_not_reached();
}

bool
sqlite_bind_value(sqlite3_stmt *statement, size_t place, const Value *value,
		  sqlite3_destructor_type lifetime)
{
	return bind_value(statement, (int)place + 1, value, lifetime) == SQLITE_OK;
}

bool
sqlite_bind_values(sqlite3_stmt *statement, const Value *values, size_t count,
		   sqlite3_destructor_type lifetime)
{
	for (size_t i = 0; i < count; i++)
		if (!sqlite_bind_value(statement, i, &values[i], lifetime))
			return false;
	return true;
}

static Cursor *
cursor_new(Store *store, sqlite3_stmt *statement)
{
	SqliteCursor *cursor = g_new0(SqliteCursor, 1);
	int columns = sqlite3_column_count(statement);

	cursor->statement = statement;
	cursor->base.store = store;
	cursor->base.row = g_new(Value, (size_t)columns);
	cursor->base.columns = g_ptr_array_new_with_free_func(g_free);
	for (int i = 0; i < columns; i++)
		g_ptr_array_add(cursor->base.columns, g_strdup(sqlite3_column_name(statement, i)));
	return &cursor->base;
}

/* Compiling a statement on a view can take longer than running it. */
sqlite3_stmt *
sqlite_take_statement(Store *store, const char *sql)
{
	SqliteStore *self = (SqliteStore *)store;
	sqlite3_stmt *statement = NULL;
	g_autofree char *key = NULL;

	if (!g_hash_table_steal_extended(self->idle_statements, sql, (void **)&key,
					 (void **)&statement))
		sqlite3_prepare_v2(self->db, sql, -1, &statement, NULL);
	return statement;
}

void
sqlite_keep_statement(Store *store, char *sql, sqlite3_stmt *statement)
{
	if (!statement) {
		g_free(sql);
		return;
	}
	sqlite3_reset(statement);
	sqlite3_clear_bindings(statement);
	g_hash_table_replace(((SqliteStore *)store)->idle_statements, sql, statement);
}

Cursor *
sqlite_open_cursor(Store *store, const char *sql, const GArray *values, GError **error)
{
	sqlite3_stmt *statement = sqlite_take_statement(store, sql);

	if (!statement || !sqlite_bind_values(statement, (const Value *)(void *)values->data,
					      values->len, SQLITE_TRANSIENT)) {
		sqlite_fail(store, error);
		sqlite3_finalize(statement);
		return NULL;
	}

	Cursor *cursor = cursor_new(store, statement);

	((SqliteCursor *)cursor)->own_sql = g_strdup(sql);
	return cursor;
}

/* Some pragmas act as soon as they are prepared; their table-valued forms only read. */
static int
allow_reading(G_GNUC_UNUSED void *data, int action, const char *subject,
	      G_GNUC_UNUSED const char *detail, G_GNUC_UNUSED const char *database,
	      G_GNUC_UNUSED const char *view)
{
	return action == SQLITE_PRAGMA && g_ascii_strcasecmp(subject, "table_info") != 0
		       ? SQLITE_DENY
		       : SQLITE_OK;
}

Cursor *
sqlite_open_user_cursor(Store *store, const char *sql, GError **error)
{
	sqlite3 *db = sqlite_of(store);
	sqlite3_stmt *statement = NULL, *second = NULL;
	const char *rest;

	sqlite3_set_authorizer(db, allow_reading, NULL);

	int status = sqlite3_prepare_v2(db, sql, -1, &statement, &rest);

	if (status == SQLITE_OK)
		status = sqlite3_prepare_v2(db, rest, -1, &second, NULL);
	sqlite3_set_authorizer(db, NULL, NULL);
	if (status == SQLITE_OK && statement && !second && sqlite3_stmt_readonly(statement) &&
	    sqlite3_column_count(statement) > 0)
		return cursor_new(store, statement);
	if (status == SQLITE_OK || status == SQLITE_AUTH)
		fail(error, ERROR_USAGE, ONLY_READING);
	else if (status == SQLITE_ERROR)
		fail(error, ERROR_USAGE, "%s", sqlite3_errmsg(db));
	else
		sqlite_fail(store, error);
	sqlite3_finalize(statement);
	sqlite3_finalize(second);
	return NULL;
}

static Value
column_value(sqlite3_stmt *statement, int column)
{
	switch (sqlite3_column_type(statement, column)) {
	case SQLITE_INTEGER:
		return (Value){ .type = VALUE_INTEGER,
				.integer = sqlite3_column_int64(statement, column) };
	case SQLITE_FLOAT:
		return real_value(sqlite3_column_double(statement, column));
	case SQLITE_BLOB: {
		const void *bytes = sqlite3_column_blob(statement, column);

		return bytes_value(bytes, (size_t)sqlite3_column_bytes(statement, column));
	}
	default:
		return text_value((const char *)sqlite3_column_text(statement, column));
	}
}

bool
sqlite_step_cursor(Cursor *cursor)
{
	SqliteCursor *self = (SqliteCursor *)cursor;
	int status = self->done ? SQLITE_DONE : sqlite3_step(self->statement);

	self->done = status != SQLITE_ROW;
	if (self->done && status != SQLITE_DONE)
		return sqlite_fail(cursor->store, &cursor->error);
	if (!sqlite_check_unchanged(cursor->store, &cursor->error) || self->done)
		return false;
	for (size_t i = 0; i < cursor->columns->len; i++)
		cursor->row[i] = column_value(self->statement, (int)i);
	return true;
}

void
sqlite_close_cursor(Cursor *cursor)
{
	SqliteCursor *self = (SqliteCursor *)cursor;

	if (self->own_sql)
		sqlite_keep_statement(cursor->store, self->own_sql, self->statement);
	else
		sqlite3_finalize(self->statement);
	g_free(self);
}
