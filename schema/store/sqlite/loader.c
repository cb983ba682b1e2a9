/* Loading rows. They are gathered, because one INSERT of many rows is cheaper than many of one. */
#include "sqlite_store.h"

#define ROWS_AT_ONCE 64

typedef struct {
	Loader base;
	char *target; /* "table (columns)" */
	sqlite3_stmt *insert_one, *insert_many;
	Value *waiting;
	size_t waiting_rows;
	GStringChunk *texts; /* of the waiting rows */
} SqliteLoader;

/* OR FAIL spares SQLite a journal for the statement; a failure ends the transaction anyway. */
static bool
prepare_insert(SqliteLoader *loader, size_t rows, sqlite3_stmt **insert)
{
	g_autoptr(GString) sql = g_string_new(NULL);

	g_string_printf(sql, "INSERT OR FAIL INTO %s VALUES (?", loader->target);
	for (size_t cell = 1; cell < rows * loader->base.columns; cell++)
		g_string_append(sql, cell % loader->base.columns ? ",?" : "),(?");
	g_string_append_c(sql, ')');
	return sqlite3_prepare_v2(sqlite_of(loader->base.store), sql->str, -1, insert, NULL) ==
	       SQLITE_OK;
}

static void
insert_rows(SqliteLoader *loader, const Value *cells, size_t rows)
{
	sqlite3_stmt **insert = rows == 1 ? &loader->insert_one : &loader->insert_many;

	if (loader->base.error)
		return;
	if ((!*insert && !prepare_insert(loader, rows, insert)) ||
	    !sqlite_bind_values(*insert, cells, rows * loader->base.columns, SQLITE_STATIC) ||
	    sqlite3_step(*insert) != SQLITE_DONE)
		sqlite_fail(loader->base.store, &loader->base.error);
	sqlite3_reset(*insert);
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
	loader->waiting = g_new(Value, ROWS_AT_ONCE * loader->base.columns);
	loader->texts = g_string_chunk_new(4096);
	return &loader->base;
}

void
sqlite_load_row(Loader *loader, const Value *row)
{
	SqliteLoader *self = (SqliteLoader *)loader;
	Value *kept = self->waiting + self->waiting_rows * loader->columns;

	for (size_t i = 0; i < loader->columns; i++) {
		/* Such a row is large, and would only be copied for nothing. */
		if (row[i].type == VALUE_BYTES) {
			insert_rows(self, row, 1);
			return;
		}
		kept[i] = row[i];
		if (row[i].type == VALUE_TEXT && !row[i].null)
			kept[i].text = g_string_chunk_insert(self->texts, row[i].text);
	}
	if (++self->waiting_rows < ROWS_AT_ONCE)
		return;
	insert_rows(self, self->waiting, ROWS_AT_ONCE);
	self->waiting_rows = 0;
	g_string_chunk_clear(self->texts);
}

void
sqlite_close_loader(Loader *loader)
{
	SqliteLoader *self = (SqliteLoader *)loader;

	for (size_t row = 0; row < self->waiting_rows; row++)
		insert_rows(self, self->waiting + row * loader->columns, 1);
	sqlite3_finalize(self->insert_one);
	sqlite3_finalize(self->insert_many);
	g_string_chunk_free(self->texts);
	g_free(self->waiting);
	g_free(self->target);
}
