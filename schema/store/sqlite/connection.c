/* A warehouse in one SQLite file: the connection and its transactions. */
#include "calls_table.h"
#include "sqlite_store.h"

#include <errno.h>
#include <sys/file.h>

/* A writer takes milliseconds to set up its log, or to remove it. */
#define SETTLING_TRIES 40

/* SQLite reports only some failures of a full disk as that. */
static bool
lacks_room(sqlite3 *db)
{
	return sqlite3_extended_errcode(db) == SQLITE_IOERR_SHMSIZE ||
	       sqlite3_errcode(db) == SQLITE_FULL;
}

bool
sqlite_fail(Store *store, GError **error)
{
	sqlite3 *db = sqlite_of(store);

	if (!sqlite_check_unchanged(store, error))
		return false;
	return fail(error, ERROR_STORE, "%s: %s", store->name,
		    lacks_room(db) ? "the disk is full" : sqlite3_errmsg(db));
}

static bool
run_script(Store *store, const char *sql, GError **error)
{
	return sqlite3_exec(sqlite_of(store), sql, NULL, NULL, NULL) == SQLITE_OK ||
	       sqlite_fail(store, error);
}

static bool
run_named_script(Store *store, const char *name, GError **error)
{
	g_autofree char *statement = g_strconcat("schema/store/sqlite/engine:", name, NULL);
	g_autofree char *sql = embedded_statement(statement);

	return run_script(store, sql, error);
}

static void
disconnect(SqliteStore *self)
{
	g_hash_table_remove_all(self->idle_statements);
	sqlite3_close(g_steal_pointer(&self->db));
}

static char *
uri_of(const SqliteStore *self)
{
	if (!self->path)
		return g_strdup("");

	g_autofree char *uri = g_filename_to_uri(self->path, NULL, NULL);

	return g_strconcat(uri, self->unlocked ? "?immutable=1" : "", NULL);
}

/* One who works @alone keeps all others out, and needs no shared memory. */
static bool
try_connecting(SqliteStore *self, bool alone, GError **error)
{
	disconnect(self);
	sqlite_choose_locking(self);

	g_autofree char *uri = uri_of(self);

	if (sqlite3_open_v2(uri, &self->db,
			    SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
			    NULL) != SQLITE_OK ||
	    calls_table_register(self->db) != SQLITE_OK)
		return sqlite_fail(&self->base, error);
	sqlite3_busy_handler(self->db, sqlite_keep_waiting, self);
	/* Otherwise a misspelt "column" is taken for a string. */
	sqlite3_db_config(self->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
	return (!alone || run_named_script(&self->base, "work_alone", error)) &&
	       run_named_script(&self->base, "configure", error) &&
	       run_named_script(&self->base, "usual_cache", error);
}

/* To one who may not write, a log that is half made or half removed looks like this. */
static bool
met_unsettled_log(sqlite3 *db)
{
	return sqlite3_errcode(db) == SQLITE_CANTOPEN || sqlite3_errcode(db) == SQLITE_READONLY;
}

static bool
connect_afresh(SqliteStore *self, GError **error)
{
	bool is_private = self->path && self->file < 0;

	for (int tries = 0; tries < SETTLING_TRIES; tries++) {
		if (try_connecting(self, is_private, NULL))
			return true;
		if (!met_unsettled_log(self->db))
			break;
		sqlite_keep_waiting(self, tries);
	}
	/* A full disk has no room for the memory that connections share. */
	if (try_connecting(self, is_private || lacks_room(self->db), error))
		return true;
	disconnect(self);
	return false;
}

static bool
inspect(Store *store, Content *content, GError **error)
{
	g_autoptr(Table) schema =
		store_query(store, "schema/store/sqlite/engine:inspect", NULL, error);

	if (!schema)
		return false;
	((SqliteStore *)store)->empty = table_integer(schema, 0, "objects") == 0;
	if (table_integer(schema, 0, "ours"))
		*content = CONTENT_WAREHOUSE;
	else
		*content = ((SqliteStore *)store)->empty ? CONTENT_NOTHING : CONTENT_FOREIGN;
	return true;
}

/* Changing the journal mode does not wait for other connections, as other statements do. */
static bool
use_wal(Store *store, GError **error)
{
	g_autofree char *sql = embedded_statement("schema/store/sqlite/engine:use_wal");
	int status, tries = 0;

	do
		status = sqlite3_exec(sqlite_of(store), sql, NULL, NULL, NULL);
	while (status == SQLITE_BUSY && sqlite_keep_waiting(store, tries++));
	return status == SQLITE_OK || sqlite_fail(store, error);
}

static void
stop_writing(SqliteStore *self)
{
	if (!self->writing)
		return;
	run_named_script(&self->base, "forbid_writing", NULL);
	if (self->file >= 0)
		flock(self->file, LOCK_UN);
	self->writing = false;
}

/*
 * Up to SQLite 3.51.2, a commit that races another connection's checkpoint can corrupt a WAL file.
 * So writers hold a lock of our own, which also covers the checkpoint that follows their commit.
 */
static bool
start_writing(SqliteStore *self, GError **error)
{
	Store *store = &self->base;

	if (self->file >= 0 && !sqlite_lock_file(self, error))
		return false;
	self->writing = true;
	return run_named_script(store, "allow_writing", error) &&
	       (!self->empty || run_named_script(store, "prepare_new_file", error)) &&
	       use_wal(store, error);
}

static bool
begin(Store *store, TransactionKind kind, GError **error)
{
	SqliteStore *self = (SqliteStore *)store;

	if ((!self->db || sqlite_is_stale(self)) && !connect_afresh(self, error))
		return false;
	if (kind == TRANSACTION_READ)
		return run_script(store, "BEGIN", error);
	if (start_writing(self, error) && run_script(store, "BEGIN IMMEDIATE", error)) {
		self->empty = false;
		return true;
	}
	stop_writing(self);
	return false;
}

static bool
commit(Store *store, GError **error)
{
	if (!run_script(store, "COMMIT", error))
		return false;
	stop_writing((SqliteStore *)store);
	return true;
}

static void
rollback(Store *store)
{
	run_script(store, "ROLLBACK", NULL);
	stop_writing((SqliteStore *)store);
}

static void
set_wide_cache(Store *store, bool wide)
{
	run_named_script(store, wide ? "wide_cache" : "usual_cache", NULL);
}

static bool
reclaim_space(Store *store, G_GNUC_UNUSED const GArray *runs, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(store, error);

	return transaction && run_named_script(store, "reclaim_space", error) &&
	       transaction_commit(transaction, error);
}

static bool
check_storage(Store *store, GError **error)
{
	g_autoptr(Table) found =
		store_query(store, "schema/store/sqlite/engine:check", NULL, error);
	const char *verdict = found ? value_text(table_row(found, 0)) : NULL;

	if (!found || same_text(verdict, "ok"))
		return found != NULL;

	const char *last_line = strrchr(verdict, '\n');

	return fail(error, ERROR_STORE, "%s: %s", store->name, last_line ? last_line + 1 : verdict);
}

/* One step copies every page from one snapshot, and holds up no writer. */
static bool
copy_to_file(Store *store, const char *path, GError **error)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	sqlite3 *copy;
	sqlite3_backup *backup =
		sqlite3_open(absolute, &copy) == SQLITE_OK
			? sqlite3_backup_init(copy, "main", sqlite_of(store), "main")
			: NULL;
	int status = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy);

	sqlite3_backup_finish(backup);
	sqlite3_close(copy);
	if (!sqlite_check_unchanged(store, error))
		return false;
	return status == SQLITE_DONE || fail(error, ERROR_STORE, "cannot copy %s to %s: %s",
					     store->name, path, sqlite3_errstr(status));
}

static void
interrupt(Store *store)
{
	if (sqlite_of(store))
		sqlite3_interrupt(sqlite_of(store));
}

static void
finalize(void *statement)
{
	sqlite3_finalize(statement);
}

static void
close_store(Store *store)
{
	SqliteStore *self = (SqliteStore *)store;

	disconnect(self);
	g_hash_table_unref(self->idle_statements);
	sqlite_release_file(self);
	g_free(self->path);
	g_free(self);
}

static const StoreEngine engine = {
	.name = "sqlite",
	.close = close_store,
	.interrupt = interrupt,
	.inspect = inspect,
	.run_script = run_script,
	.replace_view = "DROP VIEW IF EXISTS \\1; CREATE VIEW \\1",
	.begin = begin,
	.commit = commit,
	.rollback = rollback,
	.append_placeholder = sqlite_append_placeholder,
	.open_cursor = sqlite_open_cursor,
	.open_user_cursor = sqlite_open_user_cursor,
	.step_cursor = sqlite_step_cursor,
	.close_cursor = sqlite_close_cursor,
	.open_loader = sqlite_open_loader,
	.load_row = sqlite_load_row,
	.close_loader = sqlite_close_loader,
	.set_wide_cache = set_wide_cache,
	.calls_table = "call_blocks",
	.calls_columns = SQLITE_CALLS_COLUMNS,
	.load_calls = sqlite_load_calls,
	.read_calls = sqlite_read_calls,
	.reclaim_space = reclaim_space,
	.check_storage = check_storage,
	.copy_to_file = copy_to_file,
};

Store *
sqlite_store_open(const char *path, StoreOpening opening, GError **error)
{
	SqliteStore *self = g_new0(SqliteStore, 1);
	g_autoptr(Store) store = &self->base;

	store->engine = &engine;
	store->name = g_strdup(path ? path : "the temporary warehouse");
	self->idle_statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize);
	self->file = -1;
	if (path && opening != STORE_PRIVATE && !sqlite_open_file(self, path, opening, error))
		return NULL;
	if (path)
		self->path = realpath(path, NULL);
	if (path && !self->path) {
		fail(error, ERROR_STORE, "cannot open %s: %s", path, g_strerror(errno));
		return NULL;
	}
	return connect_afresh(self, error) ? g_steal_pointer(&store) : NULL;
}
