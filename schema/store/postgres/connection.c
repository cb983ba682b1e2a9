/* A warehouse in a PostgreSQL database: the connection and its transactions. */
#include "postgres_store.h"

bool
postgres_fail(Store *store, const PGresult *result, GError **error)
{
	static const char unreachable[] = "could not connect to server ";
	const char *primary = result ? PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY) : NULL;
	const char *message = primary ? primary : PQerrorMessage(connection_of(store));
	const char *detail = primary ? PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL) : NULL;

	/* This comes from postgres_fdw, whose servers are named after the shards. */
	if (detail && g_str_has_prefix(message, unreachable))
		return fail(error, ERROR_STORE, "%s cannot reach the shard %s: %.*s", store->name,
			    message + strlen(unreachable), (int)strcspn(detail, "\n"), detail);
	return fail(error, ERROR_STORE, "%s: %.*s", store->name, (int)strcspn(message, "\n"),
		    message);
}

bool
postgres_run_script(Store *store, const char *sql, GError **error)
{
	g_autoptr(PGresult) result = PQexec(connection_of(store), sql);
	ExecStatusType status = PQresultStatus(result);

	return status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK ||
	       postgres_fail(store, result, error);
}

static bool
run_named_script(Store *store, const char *statement, GError **error)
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

static bool
take_lock(Store *store, GError **error)
{
	return run_named_script(store, "schema/store/postgres/engine:lock", error);
}

static void
rollback(Store *store)
{
	g_ptr_array_set_size(((PostgresStore *)store)->loading, 0);
	postgres_run_script(store, "ROLLBACK", NULL);
}

static bool
start_session(PostgresStore *self, GError **error)
{
	if (PQstatus(self->connection) != CONNECTION_OK)
		return postgres_fail(&self->base, NULL, error);
	PQfreeCancel(self->cancel);
	self->cancel = PQgetCancel(self->connection);
	return run_named_script(&self->base, "schema/store/postgres/engine:configure", error);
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
	const char *script = kind == TRANSACTION_READ ? "schema/store/postgres/engine:begin_read"
						      : "schema/store/postgres/engine:begin_write";

	if (!stay_connected((PostgresStore *)store, error))
		return false;
	if (run_named_script(store, script, error) &&
	    (kind != TRANSACTION_WRITE || take_lock(store, error)))
		return true;
	rollback(store);
	return false;
}

/*
 * The shards commit first, so a run is never visible before its detail is safe. They do so under
 * the writers' lock, so whoever holds it knows that detail without a run will never get one.
 */
static bool
commit(Store *store, GError **error)
{
	GPtrArray *loading = ((PostgresStore *)store)->loading;

	for (size_t i = 0; i < loading->len; i++)
		if (!transaction_commit(loading->pdata[i], error))
			return false;
	g_ptr_array_set_size(loading, 0);

	g_autoptr(PGresult) result = PQexec(connection_of(store), "COMMIT");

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
	.prepare_migration = postgres_migrate_shards,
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
	.reclaim_space = postgres_reclaim_space,
	.place_detail = postgres_place_detail,
	.finish_loading = take_lock,
};

static PGconn *
connect_with(const GArray *given)
{
	g_autoptr(GArray) settings = NULL;
	g_autoptr(GPtrArray) keys = g_ptr_array_new_null_terminated(0, NULL, TRUE);
	g_autoptr(GPtrArray) values = g_ptr_array_new_null_terminated(0, NULL, TRUE);

	tags_set(&settings, "fallback_application_name", "framehouse");
	tags_set(&settings, "keepalives_idle", "60");
	tags_set(&settings, "keepalives_interval", "10");
	if (!g_getenv("PGCONNECT_TIMEOUT"))
		tags_set(&settings, "connect_timeout", "30");
	tags_set_all(&settings, given);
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
