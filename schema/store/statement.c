/* Finding embedded statements, binding their named parameters, and running them. */
#include "engine.h"

#include <inttypes.h>

/* The length of the comment, quoted text, cast or single character at @sql. */
static size_t
plain_token_length(const char *sql)
{
	if (sql[0] == '-' && sql[1] == '-')
		return strcspn(sql, "\n");
	if (sql[0] == '\'')
		return (size_t)(strchr(sql + 1, '\'') + 1 - sql);
	return sql[0] == ':' && sql[1] == ':' ? 2 : 1;
}

static const Value *
find_parameter(const Parameter *parameters, const char *name, size_t length)
{
	for (; parameters && parameters->name; parameters++)
		if (strlen(parameters->name) == length &&
		    memcmp(parameters->name, name, length) == 0)
			return &parameters->value;
	g_error("no value for the parameter :%.*s", (int)length, name);
}

/* Puts the engine's placeholders in place of the names, and lists their values in order. */
static char *
bind(const StoreEngine *engine, const char *sql, const Parameter *parameters, GArray *values)
{
	GString *bound = g_string_new(NULL);

	while (*sql) {
		size_t length =
			*sql == ':' ? strspn(sql + 1, "abcdefghijklmnopqrstuvwxyz0123456789_") : 0;

		if (length) {
			const Value *value = find_parameter(parameters, sql + 1, length);

			if (value->type == VALUE_INTEGER_LIST || value->type == VALUE_TEXT_LIST) {
				g_assert(g_str_has_suffix(bound->str, " IN "));
				g_string_truncate(bound, bound->len - strlen("IN "));
			}
			g_array_append_vals(values, value, 1);
			engine->append_placeholder(bound, values->len, value->type);
			length++;
		} else {
			length = plain_token_length(sql);
			g_string_append_len(bound, sql, (gssize)length);
		}
		sql += length;
	}
	return g_string_free(bound, FALSE);
}

static void
append_quoted(GString *literal, const char *text, bool as_json)
{
	g_string_append_c(literal, '"');
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			g_string_append_c(literal, '\\');
		if (as_json && (unsigned char)*text < ' ')
			g_string_append_printf(literal, "\\u%04x", (unsigned)*text);
		else
			g_string_append_c(literal, *text);
	}
	g_string_append_c(literal, '"');
}

char *
list_literal(const Value *list, bool as_json)
{
	bool of_texts = list->type == VALUE_TEXT_LIST;
	GString *literal = g_string_new(as_json ? "[" : "{");

	for (size_t i = 0; i < (of_texts ? list->texts->len : list->integers->len); i++) {
		if (i > 0)
			g_string_append_c(literal, ',');
		if (of_texts)
			append_quoted(literal, list->texts->pdata[i], as_json);
		else
			g_string_append_printf(literal, "%" PRId64, integer_at(list->integers, i));
	}
	g_string_append(literal, as_json ? "]" : "}");
	return g_string_free(literal, FALSE);
}

Cursor *
store_stream_text(Store *store, const char *sql, const Parameter *parameters, GError **error)
{
	g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(Value));
	g_autofree char *bound = bind(store->engine, sql, parameters, values);

	if (store->depth > 0)
		return store->engine->open_cursor(store, bound, values, error);

	/* An engine sets its connection up as a transaction begins, so each statement needs one. */
	g_autoptr(Transaction) snapshot = store_begin_read(store, error);
	Cursor *cursor = snapshot ? store->engine->open_cursor(store, bound, values, error) : NULL;

	if (cursor)
		cursor->snapshot = g_steal_pointer(&snapshot);
	return cursor;
}

Cursor *
store_stream(Store *store, const char *statement, const Parameter *parameters, GError **error)
{
	g_autofree char *sql = embedded_statement(statement);

	return store_stream_text(store, sql, parameters, error);
}

Cursor *
store_stream_user_sql(Store *store, const char *sql, GError **error)
{
	g_assert(store->depth > 0);
	return store->engine->open_user_cursor(store, sql, error);
}

bool
cursor_next(Cursor *cursor)
{
	return !cursor->error && cursor->store->engine->step_cursor(cursor);
}

bool
cursor_finish(Cursor *cursor, GError **error)
{
	if (!cursor->error)
		return true;
	g_propagate_error(error, g_error_copy(cursor->error));
	return false;
}

void
cursor_close(Cursor *cursor)
{
	if (!cursor)
		return;

	Transaction *snapshot = cursor->snapshot;

	g_clear_pointer(&cursor->columns, g_ptr_array_unref);
	g_clear_error(&cursor->error);
	g_free(cursor->row);
	cursor->store->engine->close_cursor(cursor);
	transaction_free(snapshot);
}

Table *
store_query(Store *store, const char *statement, const Parameter *parameters, GError **error)
{
	g_autoptr(Cursor) cursor = store_stream(store, statement, parameters, error);

	if (!cursor)
		return NULL;

	g_autoptr(Table) table = table_with_columns(cursor->columns);

	while (cursor_next(cursor))
		table_add_row(table, cursor->row);
	return cursor_finish(cursor, error) ? g_steal_pointer(&table) : NULL;
}

bool
store_query_integer(Store *store, const char *statement, const Parameter *parameters,
		    int64_t *value, GError **error)
{
	g_autoptr(Table) table = store_query(store, statement, parameters, error);

	*value = table && table->rows ? value_integer(table_row(table, 0)) : ABSENT;
	return table != NULL;
}

bool
store_execute_text(Store *store, const char *sql, const Parameter *parameters, GError **error)
{
	g_autoptr(Cursor) cursor = store_stream_text(store, sql, parameters, error);

	while (cursor && cursor_next(cursor))
		continue;
	return cursor && cursor_finish(cursor, error);
}

bool
store_execute(Store *store, const char *statement, const Parameter *parameters, GError **error)
{
	g_autofree char *sql = embedded_statement(statement);

	return store_execute_text(store, sql, parameters, error);
}

bool
store_reserve_ids(Store *store, const char *name, size_t count, int64_t *first, GError **error)
{
	return store_query_integer(
		store, "schema/store/catalogue:reserve_ids",
		BIND({ "name", text_value(name) }, { "count", integer_value((int64_t)count) }),
		first, error);
}

LabelParameters
bind_labels(const Labels *labels, const char *mode)
{
	LabelParameters bound = { .list[LABEL_COUNT] = { "mode", text_value(mode) } };

	for (int label = 0; label < LABEL_COUNT; label++)
		bound.list[label] =
			(Parameter){ label_names[label], text_value(labels->text[label]) };
	return bound;
}
