#pragma once

#include "../engine.h"

#include <libpq-fe.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

/* Object ids of the built-in types, which never change. */
enum {
	OID_BOOL = 16,
	OID_BYTEA = 17,
	OID_INT8 = 20,
	OID_INT2 = 21,
	OID_INT4 = 23,
	OID_TEXT = 25,
	OID_FLOAT4 = 700,
	OID_FLOAT8 = 701,
	OID_TEXT_ARRAY = 1009,
	OID_INT8_ARRAY = 1016,
	OID_NUMERIC = 1700,
};

typedef struct {
	Store base;
	PGconn *connection;
	PGcancel *cancel;
} PostgresStore;

static inline PGconn *
connection_of(Store *store)
{
	return ((PostgresStore *)store)->connection;
}

/* Reports the error in @result or, without one, the connection's. */
bool postgres_fail(Store *store, const PGresult *result, GError **error);
bool postgres_run_script(Store *store, const char *sql, GError **error);

void postgres_append_placeholder(GString *sql, size_t number, ValueType type);
Cursor *postgres_open_cursor(Store *store, const char *sql, const GArray *values, GError **error);
Cursor *postgres_open_user_cursor(Store *store, const char *sql, GError **error);
bool postgres_step_cursor(Cursor *cursor);
void postgres_close_cursor(Cursor *cursor);

Loader *postgres_open_loader(Store *store, const char *table, const char *columns, int64_t run,
			     GError **error);
void postgres_load_row(Loader *loader, const Value *row);
void postgres_close_loader(Loader *loader);
bool postgres_write_calls(Store *store, int64_t run, const Capture *capture, GHashTable *name_ids,
			  GError **error);

bool postgres_place_detail(Store *store, int64_t run, GError **error);
