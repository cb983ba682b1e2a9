/*
 * A warehouse, on either engine.
 *
 * Statements are named as for embedded_statement(). Parameters are written :name, and a list as
 * "IN :name".
 */
#pragma once

#include "framehouse/metric.h"
#include "framehouse/run.h"
#include "framehouse/table.h"

typedef struct Store Store;

typedef enum {
	STORE_EXISTING,
	STORE_CURRENT, /* as that, but nothing is written: one that needs an upgrade is refused */
	STORE_CREATE,
	STORE_PRIVATE, /* as that, for an empty file that nobody else opens; it may be on NFS */
} StoreOpening;

/* Opens a file or a postgresql:// URI, and brings its schema up to date. */
Store *store_open(const char *location, StoreOpening opening, GError **error);

/* What STORE_CURRENT refuses with. */
bool fail_outdated(const Store *store, GError **error);

/* From now on, every store tells @listener when it is held up, and by whom. */
void store_set_listener(void (*listener)(const char *message));

/* An empty warehouse that vanishes when it is closed. */
Store *store_open_temporary(GError **error);

void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

/* Whether store_open() would find something at @location without creating it. */
bool store_exists(const char *location);

/* Where it is, without a password. */
const char *store_name(const Store *store);

/* A mistyped URI may hold a password, so it is neither repeated nor taken for a file's name. */
bool looks_like_connection(const char *location);

/* A copy of a message or a command line, with "***" for any password of a connection. */
char *hide_passwords(const char *text);

/* Whether it has been locked for writing since this was last asked. */
bool store_take_written(Store *store);
/* Makes the running statement fail. Safe in a signal handler. */
void store_interrupt(Store *store);

/*
 * A transaction that goes out of scope uncommitted is rolled back. One begun inside another is part
 * of it. Readers see one snapshot; writers take turns. A statement outside any can only read.
 */
typedef struct Transaction Transaction;

Transaction *store_begin_read(Store *store, GError **error);
Transaction *store_begin_write(Store *store, GError **error);
bool transaction_commit(Transaction *transaction, GError **error);
void transaction_free(Transaction *transaction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transaction, transaction_free)

typedef struct {
	const char *name;
	Value value;
} Parameter;

#define BIND(...) ((const Parameter[]){ __VA_ARGS__, { 0 } })

typedef struct {
	Parameter list[LABEL_COUNT + 2];
} LabelParameters;

/* Each label under its column's name, and :mode. */
LabelParameters bind_labels(const Labels *labels, const char *mode);

Table *store_query(Store *store, const char *statement, const Parameter *parameters,
		   GError **error);
bool store_execute(Store *store, const char *statement, const Parameter *parameters,
		   GError **error);
/* The first cell of the first row, or ABSENT if there is none. */
bool store_query_integer(Store *store, const char *statement, const Parameter *parameters,
			 int64_t *value, GError **error);
/* Appends @table to the stored table @name, which has its columns. */
bool store_load_table(Store *store, const char *name, const Table *table, GError **error);
/* Takes @count ids of the sequence @name, which are never given out again. */
bool store_reserve_ids(Store *store, const char *name, size_t count, int64_t *first,
		       GError **error);

/*
 * A result that is too large to hold. Nothing else may use the store until it is closed.
 *
 *	while (cursor_next(cursor))
 *		use(cursor->row);
 *	return cursor_finish(cursor, error);
 */
typedef struct {
	Store *store;
	GPtrArray *columns; /* names */
	Value *row;	    /* valid until the next one */
	GError *error;
	Transaction *snapshot; /* its own, if it was opened outside any */
} Cursor;

Cursor *store_stream(Store *store, const char *statement, const Parameter *parameters,
		     GError **error);

/* Runs a user's own text, if it is a single statement that only reads. */
Cursor *store_stream_user_sql(Store *store, const char *sql, GError **error);

bool cursor_next(Cursor *cursor);
bool cursor_finish(Cursor *cursor, GError **error);
void cursor_close(Cursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cursor, cursor_close)

/*
 * Whatever adds, changes or removes runs lists their setups in `unfitted_setups`, in the same
 * transaction. track_update() then brings the series up to date.
 */

/* Stores all of @runs or none, and fills in what the store says of each. */
bool store_add_runs(Store *store, GPtrArray *runs, GError **error);

/* Only finds out which of @runs are stored already. */
bool store_match_runs(Store *store, GPtrArray *runs, GError **error);

/*
 * The same two for more runs than can be held at once, which come in slices. They have no detail,
 * and no two are alike. None is stored until all are committed.
 */
typedef struct Bulk Bulk;

Bulk *bulk_begin(Store *store, bool only_match, GError **error);
bool bulk_add(Bulk *bulk, GPtrArray *runs, GError **error);
bool bulk_commit(Bulk *bulk, GError **error);
void bulk_free(Bulk *bulk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bulk, bulk_free)

/* The stored files whose head has one of these hashes, without repeats: head_hash, file_bytes. */
Table *store_sizes_of_files(Store *store, const GPtrArray *head_hashes, GError **error);

/*
 * Sets @obstacle to why the detail of @run cannot be read just now, or to NULL. The text lasts as
 * long as the snapshot, during which a shard that is down is asked only once.
 */
bool store_reach_detail(Store *store, int64_t run, const char **obstacle, GError **error);

/* Asks no shard. */
bool store_count_samples(Store *store, int64_t run, int64_t *count, GError **error);

typedef bool (*CallVisitor)(const Call *call, const char *function, void *data, GError **error);

/* Goes through a run's calls in a range of frames, in order. CALL_FUNCTION is not filled in. */
bool store_each_call(Store *store, int64_t run, int64_t first_frame, int64_t last_frame,
		     CallVisitor visit, void *data, GError **error);

/* Two runs that were one capture. */
typedef struct {
	int64_t removed, kept;
} Fold;

/*
 * Labels that are NULL stay as they are. A tag whose value is NULL is removed. Gives a Fold for
 * each run that has become the same as another.
 */
GArray *store_relabel_runs(Store *store, const GArray *runs, const Labels *labels,
			   const GArray *tags, GError **error);

/* Sets runs aside, so that no series or comparison counts them, or takes them back. */
bool store_exclude_runs(Store *store, const GArray *runs, bool excluded, const char *note,
			GError **error);

/* These give the space back. Pruning drops detail, and keeps frames, summaries and history. */
bool store_delete_runs(Store *store, const GArray *runs, GError **error);
bool store_prune_runs(Store *store, const GArray *runs, GError **error);

/* Gives the table `metrics` those of @names (a set of texts) that it lacks. */
bool store_describe_metrics(Store *store, GHashTable *names, GError **error);
/* Keeps what a table of results says of a stored metric. Call it in a write transaction. */
bool store_state_direction(Store *store, const char *metric, Better better, GError **error);
/* Chooses among the measurements of each run's captures, and adds those that combine several. */
bool store_choose_measurements(Store *store, const GArray *runs, GError **error);
