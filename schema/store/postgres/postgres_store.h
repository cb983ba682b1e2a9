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
	bool is_shard;
	bool is_writing;    /* in its current transaction */
	GHashTable *shards; /* interned name -> Store, for those that are connected */
	GPtrArray *loading; /* Transaction, on each shard that has been sent detail */

	/* For the shards that this snapshot has tried: interned name -> why it is down, or NULL. */
	GHashTable *obstacles;
} PostgresStore;

static inline PGconn *
connection_of(Store *store)
{
	return ((PostgresStore *)store)->connection;
}

static inline uint8_t *
store_big_endian(uint8_t *at, uint64_t number, size_t size)
{
	uint64_t swapped = GUINT64_TO_BE(number);

	memcpy(at, (uint8_t *)&swapped + 8 - size, size);
	return at + size;
}

static inline uint64_t
load_big_endian(const uint8_t *at, size_t size)
{
	uint64_t swapped = 0;

	memcpy((uint8_t *)&swapped + 8 - size, at, size);
	return GUINT64_FROM_BE(swapped);
}

/* Settings are Tags with libpq's keys. No piece of a password ends up under another key. */
GArray *postgres_parse_uri(const char *uri, GError **error);

/* Who a connection logged in as, how, and with what patience. */
GArray *postgres_credentials(Store *store);

/* @shard is the name of the shard that it is, or NULL. */
Store *postgres_connect(const GArray *settings, const char *shard, GError **error);

/* Reports the error in @result or, without one, the connection's. */
bool postgres_fail(Store *store, const PGresult *result, GError **error);

/* What the server said of the error in @result, with its hint; NULL if it said nothing. */
char *postgres_complaint(const PGresult *result);

bool postgres_run_named(Store *store, const char *statement, GError **error);

/* Discards the results that are still to come. */
void postgres_drain(PGconn *connection);

/* Takes the writers' lock, until the transaction ends. */
bool postgres_take_lock(Store *store, GError **error);

/* As PQexec() with one short statement, but hangs up on a server that stays silent. */
PGresult *postgres_exec_in_time(Store *store, const char *sql, GError **error);

/* Runs the scripts that a statement returns: commands that cannot take parameters themselves. */
bool postgres_run_generated(Store *store, const char *statement, const Parameter *parameters,
			    GError **error);

void postgres_append_placeholder(GString *sql, size_t number, ValueType type);
Cursor *postgres_open_cursor(Store *store, const char *sql, const GArray *values, GError **error);
Cursor *postgres_open_user_cursor(Store *store, const char *sql, GError **error);

/* Gives a bigint as an integer, and any other value as the bytes of its binary form. */
Cursor *postgres_open_binary_cursor(Store *store, const char *sql, const GArray *values,
				    GError **error);
bool postgres_step_cursor(Cursor *cursor);
void postgres_close_cursor(Cursor *cursor);

Loader *postgres_open_loader(Store *coordinator, const char *table, const char *columns,
			     int64_t run, GError **error);
void postgres_load_row(Loader *loader, const Value *row);
void postgres_close_loader(Loader *loader);

/* From the frame on, in the order of CallField. */
#define POSTGRES_CALLS_COLUMNS                                                                     \
	"run_id, capture_id, first_call, frame, call_no, function_id, program, cpu_ns, "           \
	"cpu_start_ns, gpu_ns, gpu_start_ns, pixels, vsize_bytes, vsize_change_bytes, "            \
	"rss_pages, rss_change_pages"

void postgres_load_calls(Loader *loader, int64_t run, const Capture *capture, GHashTable *name_ids);
bool postgres_read_calls(Store *store, CallReading *reading, GError **error);

/* The range's first_run, end_run, shard, and whether it is ready; no row if @run is in none. */
Table *postgres_range_of(Store *store, int64_t run, GError **error);

bool postgres_place_detail(Store *store, int64_t run, GError **error);
bool postgres_prepare_detail(Store *store, int64_t run, GError **error);
bool postgres_reach_detail(Store *store, int64_t run, const char **obstacle, GError **error);

/* Gives each range that is ready a partition of every detail table. */
bool postgres_complete_partitions(Store *store, GError **error);

/* Leaves few ranges on the coordinator, if it has many. It may be interrupted at any point. */
bool postgres_join_ranges(Store *store, GError **error);

/* The store to load a run's detail into: this one, or a shard that then commits just before it. */
Store *postgres_home_of_detail(Store *store, int64_t run, GError **error);

GArray *postgres_local_runs(Store *store, const GArray *runs, GError **error);
bool postgres_reclaim_space(Store *store, const GArray *runs, GError **error);

/* A connection to a shard, whose schema is up to date. It belongs to @coordinator. */
Store *postgres_shard(Store *coordinator, const char *name, GError **error);
bool postgres_migrate_shards(Store *coordinator, GError **error);
