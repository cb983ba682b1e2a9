#pragma once

#include "../engine.h"

#include <sqlite3.h>

typedef struct {
	Store base;
	sqlite3 *db;
	GHashTable *idle_statements; /* SQL -> sqlite3_stmt */

	int lock_file; /* the database, opened again for flock(); -1 for a temporary one */
	bool writing;
	bool empty;
} SqliteStore;

static inline sqlite3 *
sqlite_of(Store *store)
{
	return ((SqliteStore *)store)->db;
}

/* Reports the connection's last error. */
bool sqlite_fail(Store *store, GError **error);

void sqlite_append_placeholder(GString *sql, size_t number, ValueType type);
bool sqlite_bind_values(sqlite3_stmt *statement, const Value *values, size_t count,
			sqlite3_destructor_type lifetime);
Cursor *sqlite_open_cursor(Store *store, const char *sql, const GArray *values, GError **error);
Cursor *sqlite_open_user_cursor(Store *store, const char *sql, GError **error);
bool sqlite_step_cursor(Cursor *cursor);
void sqlite_close_cursor(Cursor *cursor);

Loader *sqlite_open_loader(Store *store, const char *table, const char *columns, int64_t run,
			   GError **error);
void sqlite_load_row(Loader *loader, const Value *row);
void sqlite_close_loader(Loader *loader);

#define SQLITE_CALLS_COLUMNS                                                                       \
	"run_id, capture_id, first_call, calls, first_frame, last_frame, packed"

void sqlite_load_calls(Loader *loader, int64_t run, const Capture *capture, GHashTable *name_ids);
bool sqlite_read_calls(Store *store, CallReading *reading, GError **error);
