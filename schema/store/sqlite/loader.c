/*
 * Loading rows. They are gathered, because one INSERT of many rows is cheaper than many of one. A
 * statement keeps what is bound to it, and most cells repeat, so only those that changed are bound.
 */
#include "sqlite_store.h"

#define ROWS_AT_ONCE 32

/* A parameter of the statement for many rows. */
typedef struct {
	Value value;
	bool bound;
	char *text; /* the value's, if that is a text */
	size_t text_capacity;
} Cell;

typedef struct {
	sqlite3_stmt *statement; /* NULL until it is needed */
	char *sql;
} Insert;

typedef struct {
	Loader base;
	char *target; /* "table (columns)" */
	Insert one, many;
	Cell *cells;
	size_t waiting_rows;
} SqliteLoader;

/* OR FAIL spares SQLite a journal for the statement; a failure ends the transaction anyway. */
static sqlite3_stmt *
prepared(const SqliteLoader *loader, Insert *insert, size_t rows)
{
	if (insert->sql)
		return insert->statement;

	GString *sql = g_string_new(NULL);

	g_string_printf(sql, "INSERT OR FAIL INTO %s VALUES (?", loader->target);
	for (size_t cell = 1; cell < rows * loader->base.columns; cell++)
		g_string_append(sql, cell % loader->base.columns ? ",?" : "),(?");
	g_string_append_c(sql, ')');
	insert->sql = g_string_free(sql, FALSE);
	insert->statement = sqlite_take_statement(loader->base.store, insert->sql);
	return insert->statement;
}

static void
run_insert(SqliteLoader *loader, sqlite3_stmt *statement, bool all_bound)
{
	if (!all_bound || sqlite3_step(statement) != SQLITE_DONE)
		sqlite_fail(loader->base.store, &loader->base.error);
	sqlite3_reset(statement);
}

static void
insert_row(SqliteLoader *loader, const Value *row)
{
	sqlite3_stmt *statement = prepared(loader, &loader->one, 1);

	run_insert(loader, statement,
		   statement &&
			   sqlite_bind_values(statement, row, loader->base.columns, SQLITE_STATIC));
}

static void
insert_all_waiting(SqliteLoader *loader)
{
	sqlite3_stmt *statement = prepared(loader, &loader->many, ROWS_AT_ONCE);
	bool all_bound = statement != NULL;

	for (size_t i = 0; all_bound && i < ROWS_AT_ONCE * loader->base.columns; i++) {
		Cell *cell = &loader->cells[i];

		if (!cell->bound)
			all_bound = sqlite_bind_value(statement, i, &cell->value, SQLITE_STATIC);
		cell->bound = true;
	}
	run_insert(loader, statement, all_bound);
	loader->waiting_rows = 0;
}

Loader *
sqlite_open_loader(Store *store, const char *table, const char *columns, G_GNUC_UNUSED int64_t run,
		   G_GNUC_UNUSED GError **error)
{
	SqliteLoader *loader = g_new0(SqliteLoader, 1);

	loader->base.store = store;
	for (const char *column = columns; column; column = strchr(column + 1, ','))
		loader->base.columns++;
	loader->target = g_strdup_printf("%s (%s)", table, columns);
	loader->cells = g_new0(Cell, ROWS_AT_ONCE * loader->base.columns);
	return &loader->base;
}

static bool
holds(const Cell *cell, const Value *value)
{
	if (value->null || cell->value.null)
		return value->null == cell->value.null;
	if (value->type != cell->value.type)
		return false;
	if (value->type == VALUE_TEXT)
		return strcmp(value->text, cell->text) == 0;
	/* A real shares its bits with the integer in the union. */
	return value->integer == cell->value.integer;
}

static void
set_cell(Cell *cell, const Value *value)
{
	cell->value = *value;
	cell->bound = false;
	if (value->null || value->type != VALUE_TEXT)
		return;

	size_t size = strlen(value->text) + 1;

	if (size > cell->text_capacity) {
		cell->text = g_realloc(cell->text, size);
		cell->text_capacity = size;
	}
	cell->value.text = memcpy(cell->text, value->text, size);
}

void
sqlite_load_row(Loader *loader, const Value *row)
{
	SqliteLoader *self = (SqliteLoader *)loader;
	Cell *cells = self->cells + self->waiting_rows * loader->columns;

	for (size_t i = 0; i < loader->columns; i++) {
		/* Such a row is large, and would only be copied for nothing. */
		if (row[i].type == VALUE_BYTES) {
			insert_row(self, row);
			return;
		}
		if (!holds(&cells[i], &row[i]))
			set_cell(&cells[i], &row[i]);
	}
	if (++self->waiting_rows == ROWS_AT_ONCE)
		insert_all_waiting(self);
}

void
sqlite_close_loader(Loader *loader)
{
	SqliteLoader *self = (SqliteLoader *)loader;
	g_autofree Value *row = g_new(Value, loader->columns);

	for (size_t number = 0; number < self->waiting_rows && !loader->error; number++) {
		for (size_t i = 0; i < loader->columns; i++)
			row[i] = self->cells[number * loader->columns + i].value;
		insert_row(self, row);
	}
	sqlite_keep_statement(loader->store, self->one.sql, self->one.statement);
	sqlite_keep_statement(loader->store, self->many.sql, self->many.statement);
	for (size_t i = 0; i < ROWS_AT_ONCE * loader->columns; i++)
		g_free(self->cells[i].text);
	g_free(self->cells);
	g_free(self->target);
}
