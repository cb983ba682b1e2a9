/* A warehouse in a PostgreSQL database: the connection and its transactions. */
#include "postgres_store.h"

#include <unistd.h>

/* The SQLSTATE with which a coordinator says that it cannot reach a shard. */
#define UNABLE_TO_CONNECT "08001"

char *
postgres_complaint(const PGresult *result)
{
	const char *primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
	const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);

	if (!primary || !hint)
		return g_strdup(primary);
	return g_strdup_printf("%s (hint: %s)", primary, hint);
}

bool
postgres_fail(Store *store, const PGresult *result, GError **error)
{
	static const char unreachable[] = "could not connect to server ";
	g_autofree char *complaint = postgres_complaint(result);
	const char *message = complaint ? complaint : PQerrorMessage(connection_of(store));
	const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
	const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
	ErrorKind kind = same_text(state, UNABLE_TO_CONNECT) ? ERROR_SHARD_DOWN : ERROR_STORE;

	/* This comes from postgres_fdw, whose servers are named after the shards. */
	if (detail && g_str_has_prefix(message, unreachable))
		return fail(error, kind, "%s cannot reach the shard %s: %.*s", store->name,
			    message + strlen(unreachable), (int)strcspn(detail, "\n"), detail);
	return fail(error, kind, "%s: %.*s", store->name, (int)strcspn(message, "\n"), message);
}

static bool
postgres_run_script(Store *store, const char *sql, GError **error)
{
	g_autoptr(PGresult) result = PQexec(connection_of(store), sql);
	ExecStatusType status = PQresultStatus(result);

	/* A migration that only has the views made again is empty. */
	return status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK ||
	       status == PGRES_EMPTY_QUERY || postgres_fail(store, result, error);
}

bool
postgres_run_named(Store *store, const char *statement, GError **error)
{
	g_autofree char *sql = embedded_statement(statement);

	return postgres_run_script(store, sql, error);
}

bool
postgres_run_generated(Store *store, const char *statement, const Parameter *parameters,
		       GError **error)
{
	g_autoptr(Table) scripts = store_query(store, statement, parameters, error);

	for (size_t row = 0; scripts && row < scripts->rows; row++)
		if (!postgres_run_script(store, value_text(table_row(scripts, row)), error))
			return false;
	return scripts != NULL;
}

static bool
refuse_shard(Store *store, GError **error)
{
	g_autoptr(Table) self =
		store_query(store, "schema/store/postgres/shards:identity", NULL, error);
	const char *shard = self && self->rows ? table_text(self, 0, "shard") : NULL;

	if (shard)
		return fail(error, ERROR_STORE,
			    "%s is the shard \"%s\" of a warehouse; name its coordinator instead",
			    store->name, shard);
	return self != NULL;
}

static bool
inspect(Store *store, Content *content, GError **error)
{
	g_autoptr(Table) schema =
		store_query(store, "schema/store/postgres/engine:inspect", NULL, error);

	if (!schema)
		return false;
	if (table_integer(schema, 0, "ours"))
		*content = CONTENT_WAREHOUSE;
	else
		*content = table_integer(schema, 0, "objects") ? CONTENT_FOREIGN : CONTENT_NOTHING;
	return *content != CONTENT_WAREHOUSE || ((PostgresStore *)store)->is_shard ||
	       refuse_shard(store, error);
}

/* A shard's ranges are its coordinator's to decide. */
static bool
prepare_migration(Store *store, GError **error)
{
	return ((PostgresStore *)store)->is_shard ||
	       (postgres_migrate_shards(store, error) && postgres_join_ranges(store, error));
}

/* A shard commits while the coordinator's lock is held, and so must not take long. */
static PGresult *
end_transaction(Store *store, const char *sql, GError **error)
{
	if (((PostgresStore *)store)->is_shard)
		return postgres_exec_in_time(store, sql, error);

	PGresult *result = PQexec(connection_of(store), sql);

	if (!result)
		postgres_fail(store, NULL, error);
	return result;
}

static void
rollback(Store *store)
{
	PQclear(end_transaction(store, "ROLLBACK", NULL));
	g_ptr_array_set_size(((PostgresStore *)store)->loading, 0);
}

static bool
start_session(PostgresStore *self, GError **error)
{
	if (PQstatus(self->connection) != CONNECTION_OK)
		return postgres_fail(&self->base, NULL, error);
	PQfreeCancel(self->cancel);
	self->cancel = PQgetCancel(self->connection);
	return true;
}

/* A console outlives a restart of the server. */
static bool
stay_connected(PostgresStore *self, GError **error)
{
	if (PQstatus(self->connection) == CONNECTION_OK)
		return true;
	PQreset(self->connection);
	return start_session(self, error);
}

static bool
begin(Store *store, TransactionKind kind, GError **error)
{
	PostgresStore *self = (PostgresStore *)store;
	g_autofree char *opening = embedded_statement(
		kind == TRANSACTION_READ ? "schema/store/postgres/engine:begin_read"
					 : "schema/store/postgres/engine:begin_write");
	g_autofree char *settings = embedded_statement("schema/store/postgres/engine:configure");
	g_autofree char *script = g_strjoin("\n", opening, settings, NULL);

	if (!stay_connected(self, error))
		return false;
	g_hash_table_remove_all(self->obstacles);
	self->is_writing = kind != TRANSACTION_READ;
	if (postgres_run_script(store, script, error) &&
	    (kind != TRANSACTION_WRITE || postgres_take_lock(store, error)))
		return true;
	rollback(store);
	return false;
}

/*
 * Autovacuum comes by once a minute. Until then the fit, and whoever asks next, would get plans
 * that were made for a warehouse a fraction of the size.
 */
static bool
update_statistics(Store *store, GError **error)
{
	const PostgresStore *self = (PostgresStore *)store;

	return !self->is_writing || self->is_shard ||
	       postgres_run_generated(store, "schema/store/postgres/engine:analyze_changed", NULL,
				      error);
}

/*
 * The shards commit first, so a run is never visible before its detail is safe. They do so under
 * the writers' lock, so whoever holds it knows that detail without a run will never get one.
 */
static bool
commit(Store *store, GError **error)
{
	GPtrArray *loading = ((PostgresStore *)store)->loading;

	if (!update_statistics(store, error))
		return false;
	for (size_t i = 0; i < loading->len; i++)
		if (!transaction_commit(loading->pdata[i], error))
			return false;
	g_ptr_array_set_size(loading, 0);

	g_autoptr(PGresult) result = end_transaction(store, "COMMIT", error);

	if (!result)
		return false;
	if (PQresultStatus(result) != PGRES_COMMAND_OK)
		return postgres_fail(store, result, error);
	/* After a failed statement, COMMIT succeeds and rolls back. */
	return same_text(PQcmdStatus(result), "COMMIT") ||
	       fail(error, ERROR_STORE, "%s: the transaction was rolled back", store->name);
}

static void
interrupt(Store *store)
{
	char message[256];

	PQcancel(((PostgresStore *)store)->cancel, message, sizeof(message));
}

static void
close_store(Store *store)
{
	PostgresStore *self = (PostgresStore *)store;

	g_ptr_array_unref(self->loading);
	g_hash_table_unref(self->shards);
	g_hash_table_unref(self->obstacles);
	PQfreeCancel(self->cancel);
	PQfinish(self->connection);
	g_free(self);
}

static const StoreEngine engine = {
	.name = "postgres",
	.close = close_store,
	.interrupt = interrupt,
	.inspect = inspect,
	.run_script = postgres_run_script,
	.replace_view = "CREATE OR REPLACE VIEW \\1",
	.prepare_migration = prepare_migration,
	.finish_migration = postgres_complete_partitions,
	.begin = begin,
	.commit = commit,
	.rollback = rollback,
	.append_placeholder = postgres_append_placeholder,
	.open_cursor = postgres_open_cursor,
	.open_user_cursor = postgres_open_user_cursor,
	.step_cursor = postgres_step_cursor,
	.close_cursor = postgres_close_cursor,
	.open_loader = postgres_open_loader,
	.load_row = postgres_load_row,
	.close_loader = postgres_close_loader,
	.calls_table = "call_arrays",
	.calls_columns = POSTGRES_CALLS_COLUMNS,
	.load_calls = postgres_load_calls,
	.read_calls = postgres_read_calls,
	.local_runs = postgres_local_runs,
	.reach_detail = postgres_reach_detail,
	.reclaim_space = postgres_reclaim_space,
	.place_detail = postgres_place_detail,
	.prepare_detail = postgres_prepare_detail,
	.update_statistics = update_statistics,
	.finish_loading = postgres_take_lock,
};

static PGconn *
connect_with(const GArray *given)
{
	g_autoptr(GArray) settings = NULL;
	g_autoptr(GPtrArray) keys = g_ptr_array_new_null_terminated(0, NULL, TRUE);
	g_autoptr(GPtrArray) values = g_ptr_array_new_null_terminated(0, NULL, TRUE);
	/* Every role can see this, so one that waits can say for whom. */
	g_autofree char *application =
		g_strdup_printf("framehouse, process %d on %s", getpid(), g_get_host_name());

	tags_set(&settings, "fallback_application_name", application);
	tags_set(&settings, "keepalives_idle", "60");
	tags_set(&settings, "keepalives_interval", "10");
	if (!g_getenv("PGCONNECT_TIMEOUT"))
		tags_set(&settings, "connect_timeout", "30");
	tags_set_all(&settings, given);
	tags_set(&settings, "client_encoding", "UTF8");
	for (size_t i = 0; i < settings->len; i++) {
		g_ptr_array_add(keys, (char *)g_array_index(settings, Tag, i).key);
		g_ptr_array_add(values, (char *)g_array_index(settings, Tag, i).value);
	}
	return PQconnectdbParams((const char *const *)keys->pdata,
				 (const char *const *)values->pdata, false);
}

/* By default libpq prints what a dying server says. */
static void
ignore_notice(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *message)
{
}

Store *
postgres_connect(const GArray *settings, const char *shard, GError **error)
{
	PostgresStore *self = g_new0(PostgresStore, 1);
	g_autoptr(Store) store = &self->base;
	PGconn *connection = connect_with(settings);
	g_autofree char *address = g_strdup_printf("postgresql://%s:%s/%s", PQhost(connection),
						   PQport(connection), PQdb(connection));

	self->connection = connection;
	self->is_shard = shard != NULL;
	self->shards = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)store_close);
	self->obstacles = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	self->loading = g_ptr_array_new_with_free_func((GDestroyNotify)transaction_free);
	store->engine = &engine;
	store->name = shard ? g_strdup_printf("the shard \"%s\" at %s", shard, address)
			    : g_steal_pointer(&address);
	PQsetNoticeProcessor(connection, ignore_notice, NULL);
	return start_session(self, error) ? g_steal_pointer(&store) : NULL;
}

Store *
postgres_store_open(const char *uri, GError **error)
{
	g_autoptr(GArray) settings = postgres_parse_uri(uri, error);

	return settings ? postgres_connect(settings, NULL, error) : NULL;
}
