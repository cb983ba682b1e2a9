/* What an engine gives the store, and what the store's own files share. */
#pragma once

#include "framehouse/call_writer.h"
#include "framehouse/store.h"

#define ONLY_READING "only one statement, which reads and returns rows, can be run here"

typedef enum {
	TRANSACTION_READ,
	TRANSACTION_WRITE, /* holds the lock that makes writers take turns */
	TRANSACTION_LOAD,  /* writes detail, and takes that lock later */
} TransactionKind;

typedef enum {
	CONTENT_NOTHING,
	CONTENT_WAREHOUSE,
	CONTENT_FOREIGN,
} Content;

/* What one capture has in one table, as a row of `checksums` records it. */
typedef struct {
	int64_t run, capture;
	const char *relation; /* a RecordType's table, or CALLS_RELATION */
	bool detail;
	int64_t rows, sum;
} Checksum;

#define CALLS_RELATION "calls"

/* Takes in a row that starts with its run and capture. The order of rows does not matter. */
void checksum_add(Checksum *checksum, const Value *row, size_t columns);

/* Fails unless what was @found is what was @written. */
bool checksum_check(const Checksum *written, const Checksum *found, GError **error);

/* Appends rows to one table. Nothing else may use the store until it is finished. */
typedef struct {
	Store *store;
	size_t columns;
	Checksum *checksum; /* if set, takes in every row */
	GError *error;
} Loader;

/* The call in a row of @block, which must have all its fields. */
static inline Call
call_in_row(const CallBlock *block, size_t row)
{
	Call call;

	for (CallField field = 0; field < CALL_FIELDS; field++)
		call.field[field] = block->column[field][row];
	return call;
}

/* Which calls to read. The blocks that are visited may hold other frames too. */
typedef struct {
	int64_t first_frame, last_frame;
	CallFields unmeasured;
	Checksum found; /* names the run and the capture, and takes in the rows that are read */
	CallBlockVisitor visit;
	void *data;
} CallReading;

typedef struct {
	const char *name; /* its folder in migrations/ and in schema/store/ */
	void (*close)(Store *store);
	void (*interrupt)(Store *store);
	bool (*inspect)(Store *store, Content *content, GError **error);
	bool (*run_script)(Store *store, const char *sql, GError **error);
	const char *replace_view; /* what to make of "CREATE VIEW \1" so that it replaces a view */

	/* Optional: before a warehouse is locked to be migrated, and before that is committed. */
	bool (*prepare_migration)(Store *store, GError **error);
	bool (*finish_migration)(Store *store, GError **error);

	bool (*begin)(Store *store, TransactionKind kind, GError **error);
	bool (*commit)(Store *store, GError **error);
	void (*rollback)(Store *store);

	/* Appends the placeholder of parameter @number, counted from 1; a list's includes "IN". */
	void (*append_placeholder)(GString *sql, size_t number, ValueType type);
	Cursor *(*open_cursor)(Store *store, const char *sql, const GArray *values, GError **error);
	Cursor *(*open_user_cursor)(Store *store, const char *sql, GError **error);
	bool (*step_cursor)(Cursor *cursor);
	void (*close_cursor)(Cursor *cursor);

	/* @run is the one whose detail the rows are, or 0 for rows that are not detail. */
	Loader *(*open_loader)(Store *store, const char *table, const char *columns, int64_t run,
			       GError **error);
	void (*load_row)(Loader *loader, const Value *row);
	void (*close_loader)(Loader *loader); /* may still set the loader's error */

	/* Optional: room for the index of captures' hashes, which many runs meet in no order. */
	void (*set_wide_cache)(Store *store, bool wide);

	/* Optional: tells the planner of the rows that this transaction has added so far. */
	bool (*update_statistics)(Store *store, GError **error);

	const char *calls_table, *calls_columns;
	void (*load_calls)(Loader *loader, int64_t run, const Capture *capture,
			   GHashTable *name_ids);
	bool (*read_calls)(Store *store, CallReading *reading, GError **error);

	/* Optional: those of @runs whose detail is not on another server. */
	GArray *(*local_runs)(Store *store, const GArray *runs, GError **error);

	/* Optional: as store_reach_detail(), which has cleared @obstacle. */
	bool (*reach_detail)(Store *store, int64_t run, const char **obstacle, GError **error);

	/* Gives back the space that the detail of @runs took; outside any transaction. */
	bool (*reclaim_space)(Store *store, const GArray *runs, GError **error);

	/* Optional: a check of the engine's own structures, and an exact copy in an empty file. */
	bool (*check_storage)(Store *store, GError **error);
	bool (*copy_to_file)(Store *store, const char *path, GError **error);

	/*
	 * Only for an engine on which writers load detail side by side. One transaction reserves
	 * ids and calls place_detail(), and prepare_detail() follows with no lock held. A second
	 * loads the detail, and calls finish_loading() to take the lock before it writes the
	 * catalogue.
	 */
	bool (*place_detail)(Store *store, int64_t run, GError **error);
	bool (*prepare_detail)(Store *store, int64_t run, GError **error);
	bool (*finish_loading)(Store *store, GError **error);
} StoreEngine;

struct Store {
	const StoreEngine *engine;
	char *name;
	int depth; /* of nested transactions */
	bool has_written;
};

Store *sqlite_store_open(const char *path, StoreOpening opening, GError **error);
Store *postgres_store_open(const char *uri, GError **error);

bool is_postgres_uri(const char *location);

static inline bool
must_exist(StoreOpening opening)
{
	return opening == STORE_EXISTING || opening == STORE_CURRENT;
}

/* How long a store waits for a lock before it says so. */
#define QUIET_WAIT_MS 2000

/* These go to the listener. @writer is NULL if there is no telling who it is. */
void announce(const char *format, ...) G_GNUC_PRINTF(1, 2);
void announce_waiting(const Store *store, const char *writer);

/* A CallVisitor that gives each call to a CallWriter, so that they are summed up again. */
bool add_stored_call(const Call *call, const char *function, void *writer, GError **error);

bool fail_no_warehouse(const char *name, GError **error);

/* Creates or upgrades the schema, or refuses a database that is not ours or is too new. */
bool store_migrate(Store *store, StoreOpening opening, GError **error);

Transaction *store_begin(Store *store, TransactionKind kind, GError **error);

/* As store_stream() and store_execute(), for SQL that is put together from a RecordType. */
Cursor *store_stream_text(Store *store, const char *sql, const Parameter *parameters,
			  GError **error);
bool store_execute_text(Store *store, const char *sql, const Parameter *parameters, GError **error);

/* A list parameter as JSON or as a PostgreSQL array, which differ in brackets and escapes. */
char *list_literal(const Value *list, bool as_json);

/* @columns are names with ", " between them. */
Loader *store_load(Store *store, const char *table, const char *columns, GError **error);
void loader_add(Loader *loader, const Value *row);

/* Frees the loader, and reports the first row that failed. */
bool loader_finish(Loader *loader, GError **error);

/*
 * The interned texts of @names (a set) that the table `names` lacks are added. Maps each to its id.
 */
GHashTable *store_name_ids(Store *store, GHashTable *names, GError **error);

/* Writes what new captures hold. */
typedef struct {
	Store *store;
	GHashTable *name_ids;
	GArray *checksums; /* of what has been written so far */
} Writing;

/*
 * For summing a stored capture up again: a run with only the empty @capture, which it takes. They
 * get the ids in the columns run_id and id of @row.
 */
Run *run_standing_in(Capture *capture, const Table *captures, size_t row);

/* Writes the calls and the detail records of a run's new captures. */
bool store_write_detail(Writing *writing, const Run *run, GError **error);

/*
 * Comes last: writes the other records of these @types of the new captures of @runs, and the
 * checksums.
 */
bool store_write_summaries(Writing *writing, const GPtrArray *runs, const RecordType *const *types,
			   GError **error);

/* "run_id, capture_id", "position" if @type is numbered, and its columns. */
char *record_columns(const RecordType *type);

/* Measurements have none, because those that are derived come and go. */
bool has_checksum(const RecordType *type);

/* The names of the tables that hold detail. */
GPtrArray *detail_tables(const Store *store);

/* Visits a capture's calls as they were written, or fails if they are not. */
bool store_read_calls(Store *store, const Checksum *written, CallReading *reading, GError **error);
/* A checksum is known only at the end, and a CallWriter must not choke before that. */
bool is_plausible_call(int64_t frame, int64_t program);
bool fail_damaged_calls(const CallReading *reading, GError **error);

/*
 * As their namesakes in store.h. @kept_ids maps each Run to the id that it must have, or is NULL.
 */
bool store_add_runs_as(Store *store, GPtrArray *runs, GHashTable *kept_ids, GError **error);
bool store_match_runs_as(Store *store, GPtrArray *runs, GHashTable *kept_ids, GError **error);
