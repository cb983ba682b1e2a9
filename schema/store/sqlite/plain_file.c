#include "framehouse/plain_file.h"

#include "sqlite_store.h"

struct PlainFile {
	sqlite3 *db;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static bool
fail_to_write(PlainFile *file, GError **error)
{
	return fail(error, ERROR_STORE, "cannot write the export: %s", sqlite3_errmsg(file->db));
}

static bool
run_script(PlainFile *file, const char *statement, GError **error)
{
	g_autofree char *sql = embedded_statement(statement);

	return sqlite3_exec(file->db, sql, NULL, NULL, NULL) == SQLITE_OK ||
	       fail_to_write(file, error);
}

PlainFile *
plain_file_open(const char *path, const char *tables, GError **error)
{
	g_autoptr(PlainFile) file = g_new0(PlainFile, 1);
	/* SQLite takes a name that starts with "file:" for a URI. */
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);

	if (sqlite3_open_v2(absolute, &file->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
			    NULL) != SQLITE_OK) {
		fail_to_write(file, error);
		return NULL;
	}
	return run_script(file, "schema/store/sqlite/plain_file:begin", error) &&
			       run_script(file, tables, error)
		       ? g_steal_pointer(&file)
		       : NULL;
}

static char *
insertion(const char *table, const GPtrArray *columns)
{
	GString *sql = g_string_new(NULL);

	g_string_printf(sql, "INSERT INTO %s", table);
	for (size_t i = 0; i < columns->len; i++)
		g_string_append_printf(sql, "%s%s", i ? ", " : " (", (char *)columns->pdata[i]);
	for (size_t i = 0; i < columns->len; i++)
		g_string_append(sql, i ? ", ?" : ") VALUES (?");
	return g_string_free(g_string_append_c(sql, ')'), FALSE);
}

bool
plain_file_append(PlainFile *file, const char *table, Cursor *rows, GError **error)
{
	g_autofree char *sql = insertion(table, rows->columns);
	g_autoptr(sqlite3_stmt) insert = NULL;

	if (sqlite3_prepare_v2(file->db, sql, -1, &insert, NULL) != SQLITE_OK)
		return fail_to_write(file, error);
	while (cursor_next(rows)) {
		if (!sqlite_bind_values(insert, rows->row, rows->columns->len, SQLITE_STATIC))
			return fail_to_write(file, error);
		if (sqlite3_step(insert) != SQLITE_DONE || sqlite3_reset(insert) != SQLITE_OK)
			return fail_to_write(file, error);
	}
	return cursor_finish(rows, error);
}

bool
plain_file_finish(PlainFile *file, const char *indexes, GError **error)
{
	return run_script(file, indexes, error) &&
	       run_script(file, "schema/store/sqlite/plain_file:commit", error);
}

void
plain_file_close(PlainFile *file)
{
	if (file)
		sqlite3_close(file->db);
	g_free(file);
}
