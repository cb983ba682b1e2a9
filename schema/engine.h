/* What an engine gives the store, and what the store's own files share. */
#pragma once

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

/* Appends rows to one table. Nothing else may use the store until it is finished. */
typedef struct {
	Store *store;
	size_t columns;
	GError *error;
} Loader;

typedef struct {
	const char *name; /* its folder in migrations/ and in schema/ */
	void (*close)(Store *store);
	void (*interrupt)(Store *store);
	bool (*inspect)(Store *store, Content *content, GError **error);
	bool (*run_script)(Store *store, const char *sql, GError **error);
	const char *replace_view; /* what to make of "CREATE VIEW \1" so that it replaces a view */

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

	const char *calls_table;
	bool (*write_calls)(Store *store, int64_t run, const Capture *capture, GHashTable *name_ids,
			    GError **error);

	/* Gives the space of deleted rows back; outside any transaction. */
	bool (*reclaim_space)(Store *store, GError **error);

	/*
	 * Only for an engine on which writers load detail side by side. One transaction reserves
	 * ids and calls place_detail(). A second loads the detail, and calls finish_loading() to
	 * make it safe and take the lock, before it writes the catalogue.
	 */
	bool (*place_detail)(Store *store, int64_t run, GError **error);
	bool (*finish_loading)(Store *store, GError **error);
} Engine;

struct Store {
	const Engine *engine;
	char *name;
	int depth; /* of nested transactions */
};

Store *sqlite_store_open(const char *path, StoreOpening opening, GError **error);
Store *postgres_store_open(const char *uri, GError **error);

/* Creates or upgrades the schema, or refuses a database that is not ours or is too new. */
bool store_migrate(Store *store, StoreOpening opening, GError **error);

Transaction *store_begin(Store *store, TransactionKind kind, GError **error);

/* As store_stream() and store_execute(), for SQL that is put together from a RecordType. */
Cursor *store_stream_text(Store *store, const char *sql, const Parameter *parameters,
			  GError **error);
bool store_execute_text(Store *store, const char *sql, const Parameter *parameters, GError **error);

/* The first cell of the first row, or ABSENT if there is none. */
bool store_query_integer(Store *store, const char *statement, const Parameter *parameters,
			 int64_t *value, GError **error);

/* A list parameter as JSON or as a PostgreSQL array, which differ in brackets and escapes. */
char *list_literal(const Value *list, bool as_json);

/* @columns are names with ", " between them. */
Loader *store_load(Store *store, const char *table, const char *columns, GError **error);
Loader *store_load_detail(Store *store, const char *table, const char *columns, int64_t run,
			  GError **error);
void loader_add(Loader *loader, const Value *row);

/* Frees the loader, and reports the first row that failed. */
bool loader_finish(Loader *loader, GError **error);

/* The interned texts of @names (a set) that the table `names` lacks are added. Maps each to its id.
 */
GHashTable *store_name_ids(Store *store, GHashTable *names, GError **error);

/* Writes the records that are not detail, for all new captures of @runs. */
bool store_write_summaries(Store *store, const GPtrArray *runs, GHashTable *name_ids,
			   GError **error);

/* Writes the calls and the detail records of a run's new captures. */
bool store_write_detail(Store *store, const Run *run, GHashTable *name_ids, GError **error);

/* "run_id, capture_id" and the columns of @type. */
char *record_columns(const RecordType *type);
