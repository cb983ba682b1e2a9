#pragma once

#include "../engine.h"

#include <sqlite3.h>
#include <sys/stat.h>

typedef struct {
	Store base;
	sqlite3 *db;
	GHashTable *idle_statements; /* SQL -> sqlite3_stmt */

	char *path; /* with links resolved, as SQLite has it; NULL if temporary */
	int file;   /* the database, opened again for flock(); -1 if nobody else can use it */
	bool writing;
	bool empty;

	bool unlocked; /* it is read without locks, which is right only while it stays @as_found */
	struct stat as_found;
} SqliteStore;

static inline sqlite3 *
sqlite_of(Store *store)
{
	return ((SqliteStore *)store)->db;
}

/* Reports the connection's last error. */
bool sqlite_fail(Store *store, GError **error);

bool sqlite_open_file(SqliteStore *self, const char *path, StoreOpening opening, GError **error);
void sqlite_release_file(SqliteStore *self);

/* Sets @unlocked, for the connection that is about to be made. */
void sqlite_choose_locking(SqliteStore *self);

/* Whether only a new connection would see all that is stored. */
bool sqlite_is_stale(const SqliteStore *self);

/* Call this after reading: it fails if what was read may be partly old and partly new. */
bool sqlite_check_unchanged(Store *store, GError **error);

/* A busy handler: sleeps a moment, and returns 0 when it is time to give up. */
int sqlite_keep_waiting(void *store, int tries);
bool sqlite_lock_file(SqliteStore *self, GError **error);

void sqlite_append_placeholder(GString *sql, size_t number, ValueType type);

/* Compiles @sql, or takes the statement that was kept for it. NULL on an error. */
sqlite3_stmt *sqlite_take_statement(Store *store, const char *sql);
/* Keeps a statement to be run again, and takes its @sql. Both may be NULL. */
void sqlite_keep_statement(Store *store, char *sql, sqlite3_stmt *statement);

/* @place is counted from 0. */
bool sqlite_bind_value(sqlite3_stmt *statement, size_t place, const Value *value,
		       sqlite3_destructor_type lifetime);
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
