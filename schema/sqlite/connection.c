/* A warehouse in one SQLite file: the connection and its transactions. */
#include "calls_table.h"
#include "sqlite_store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define BUSY_TIMEOUT_MS (10 * 60 * 1000)

bool
sqlite_fail(Store *store, GError **error)
{
	return fail(error, ERROR_STORE, "%s: %s", store->name, sqlite3_errmsg(sqlite_of(store)));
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
	g_autofree char *statement = g_strconcat("schema/sqlite/engine:", name, NULL);
	g_autofree char *sql = embedded_statement(statement);

	return run_script(store, sql, error);
}

static bool
inspect(Store *store, Content *content, GError **error)
{
	g_autoptr(Table) schema = store_query(store, "schema/sqlite/engine:inspect", NULL, error);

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
	g_autofree char *sql = embedded_statement("schema/sqlite/engine:use_wal");
	int status = SQLITE_BUSY;

	for (int waited_ms = 0; waited_ms < BUSY_TIMEOUT_MS; waited_ms += sqlite3_sleep(10)) {
		status = sqlite3_exec(sqlite_of(store), sql, NULL, NULL, NULL);
		if (status != SQLITE_BUSY)
			break;
	}
	return status == SQLITE_OK || sqlite_fail(store, error);
}

static void
stop_writing(SqliteStore *self)
{
	if (!self->writing)
		return;
	run_named_script(&self->base, "forbid_writing", NULL);
	if (self->lock_file >= 0)
		flock(self->lock_file, LOCK_UN);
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

	if (self->lock_file >= 0 && flock(self->lock_file, LOCK_EX) != 0)
		return fail(error, ERROR_STORE, "cannot lock %s: %s", store->name,
			    g_strerror(errno));
	self->writing = true;
	return run_named_script(store, "allow_writing", error) &&
	       (!self->empty || run_named_script(store, "prepare_new_file", error)) &&
	       use_wal(store, error);
}

static bool
begin(Store *store, TransactionKind kind, GError **error)
{
	SqliteStore *self = (SqliteStore *)store;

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

static bool
reclaim_space(Store *store, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(store, error);

	return transaction && run_named_script(store, "reclaim_space", error) &&
	       transaction_commit(transaction, error);
}

static void
interrupt(Store *store)
{
	sqlite3_interrupt(sqlite_of(store));
}

/* Closing any descriptor of a file drops the process's SQLite locks on it, so ours goes last. */
static void
close_store(Store *store)
{
	SqliteStore *self = (SqliteStore *)store;

	sqlite3_close(self->db);
	if (self->lock_file >= 0)
		close(self->lock_file);
	g_free(self);
}

static const Engine engine = {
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
	.calls_table = "call_blocks",
	.write_calls = sqlite_write_calls,
	.reclaim_space = reclaim_space,
};

/*
 * Reading a WAL database means making files beside it. Where that cannot be done and no log lies
 * there, the file holds everything and is read as it is.
 */
static char *
uri_of(const char *path)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	g_autofree char *folder = g_path_get_dirname(absolute);
	g_autofree char *log = g_strconcat(absolute, "-wal", NULL);
	g_autofree char *uri = g_filename_to_uri(absolute, NULL, NULL);
	bool frozen = access(folder, W_OK) != 0 && access(log, F_OK) != 0;

	return g_strconcat(uri, frozen ? "?immutable=1" : "", NULL);
}

static bool
open_file(SqliteStore *self, const char *path, StoreOpening opening, GError **error)
{
	self->lock_file =
		open(path, O_RDONLY | O_CLOEXEC | (opening == STORE_CREATE ? O_CREAT : 0), 0666);
	if (self->lock_file >= 0)
		return true;
	if (errno == ENOENT && opening == STORE_EXISTING)
		return fail(error, ERROR_NO_WAREHOUSE,
			    "there is no warehouse at %s; 'framehouse ingest' makes one", path);
	return fail(error, ERROR_STORE, "cannot open %s: %s", path, g_strerror(errno));
}

static bool
connect_to(SqliteStore *self, const char *path, GError **error)
{
	g_autofree char *uri = path ? uri_of(path) : g_strdup("");

	if (sqlite3_open_v2(uri, &self->db,
			    SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
			    NULL) != SQLITE_OK ||
	    calls_table_register(self->db) != SQLITE_OK)
		return sqlite_fail(&self->base, error);
	sqlite3_busy_timeout(self->db, BUSY_TIMEOUT_MS);
	/* Otherwise a misspelt "column" is taken for a string. */
	sqlite3_db_config(self->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
	return run_named_script(&self->base, "configure", error);
}

Store *
sqlite_store_open(const char *path, StoreOpening opening, GError **error)
{
	SqliteStore *self = g_new0(SqliteStore, 1);
	g_autoptr(Store) store = &self->base;

	store->engine = &engine;
	store->name = g_strdup(path ? path : "the temporary warehouse");
	self->lock_file = -1;
	if ((path && !open_file(self, path, opening, error)) || !connect_to(self, path, error))
		return NULL;
	return g_steal_pointer(&store);
}
