/* A warehouse in one SQLite file: the connection and its transactions. */
#include "calls_table.h"
#include "sqlite_store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define BUSY_TIMEOUT_MS (10 * 60 * 1000)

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
	return status == SQLITE_DONE || fail(error, ERROR_STORE, "cannot copy %s to %s: %s",
					     store->name, path, sqlite3_errstr(status));
}

static void
interrupt(Store *store)
{
	sqlite3_interrupt(sqlite_of(store));
}

/*
 * Closing any descriptor of a file drops all the process's SQLite locks on it, those of another
 * Store too. So lock files are closed only when no store is left.
 */
G_LOCK_DEFINE_STATIC(lock_files);
static GSList *lock_files;
static int open_files;

static void
hold_lock_file(int file)
{
	G_LOCK(lock_files);
	lock_files = g_slist_prepend(lock_files, GINT_TO_POINTER(file));
	open_files++;
	G_UNLOCK(lock_files);
}

static void
release_lock_file(void)
{
	G_LOCK(lock_files);
	open_files--;
	for (; !open_files && lock_files; lock_files = g_slist_delete_link(lock_files, lock_files))
		close(GPOINTER_TO_INT(lock_files->data));
	G_UNLOCK(lock_files);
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

	g_hash_table_unref(self->idle_statements);
	sqlite3_close(self->db);
	if (self->lock_file >= 0)
		release_lock_file();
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
	.calls_table = "call_blocks",
	.calls_columns = SQLITE_CALLS_COLUMNS,
	.load_calls = sqlite_load_calls,
	.read_calls = sqlite_read_calls,
	.reclaim_space = reclaim_space,
	.check_storage = check_storage,
	.copy_to_file = copy_to_file,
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
	if (self->lock_file >= 0) {
		hold_lock_file(self->lock_file);
		return true;
	}
	if (errno == ENOENT && opening == STORE_EXISTING)
		return fail(error, ERROR_NO_WAREHOUSE,
			    "there is no warehouse at %s; 'framehouse ingest' makes one", path);
	return fail(error, ERROR_STORE, "cannot open %s: %s", path, g_strerror(errno));
}

static bool
connect_to(SqliteStore *self, const char *path, bool alone, GError **error)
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
	return (!alone || run_named_script(&self->base, "work_alone", error)) &&
	       run_named_script(&self->base, "configure", error);
}

/*
 * On a full disk there is no room for the index that connections share, but one alone needs none.
 */
static bool
connect_shared_or_alone(SqliteStore *self, const char *path, GError **error)
{
	if (connect_to(self, path, false, error))
		return true;
	if (!lacks_room(self->db))
		return false;
	g_clear_error(error);
	g_hash_table_remove_all(self->idle_statements);
	sqlite3_close(self->db);
	return connect_to(self, path, true, error);
}

Store *
sqlite_store_open(const char *path, StoreOpening opening, GError **error)
{
	SqliteStore *self = g_new0(SqliteStore, 1);
	g_autoptr(Store) store = &self->base;

	store->engine = &engine;
	store->name = g_strdup(path ? path : "the temporary warehouse");
	self->idle_statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize);
	self->lock_file = -1;
	if ((path && !open_file(self, path, opening, error)) ||
	    !connect_shared_or_alone(self, path, error))
		return NULL;
	return g_steal_pointer(&store);
}
