/* A warehouse in a PostgreSQL database: the connection and its transactions. */
#include "postgres_store.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PQconninfoOption, PQconninfoFree)

bool
postgres_fail(Store *store, const PGresult *result, GError **error)
{
	const char *primary = result ? PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY) : NULL;
	const char *message = primary ? primary : PQerrorMessage(connection_of(store));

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

static bool
inspect(Store *store, Content *content, GError **error)
{
	g_autoptr(Table) schema = store_query(store, "schema/postgres/engine:inspect", NULL, error);

	if (!schema)
		return false;
	if (table_integer(schema, 0, "ours"))
		*content = CONTENT_WAREHOUSE;
	else
		*content = table_integer(schema, 0, "objects") ? CONTENT_FOREIGN : CONTENT_NOTHING;
	return true;
}

static bool
take_lock(Store *store, GError **error)
{
	return run_named_script(store, "schema/postgres/engine:lock", error);
}

static void
rollback(Store *store)
{
	postgres_run_script(store, "ROLLBACK", NULL);
}

static bool
begin(Store *store, TransactionKind kind, GError **error)
{
	if (kind == TRANSACTION_READ)
		return run_named_script(store, "schema/postgres/engine:begin_read", error);
	/* Each statement must see what the writers before us committed. */
	if (!postgres_run_script(store, "BEGIN ISOLATION LEVEL READ COMMITTED", error))
		return false;
	if (kind == TRANSACTION_LOAD || take_lock(store, error))
		return true;
	rollback(store);
	return false;
}

/* After a failed statement, COMMIT succeeds and rolls back. */
static bool
commit(Store *store, GError **error)
{
	g_autoptr(PGresult) result = PQexec(connection_of(store), "COMMIT");

	if (PQresultStatus(result) != PGRES_COMMAND_OK)
		return postgres_fail(store, result, error);
	return same_text(PQcmdStatus(result), "COMMIT") ||
	       fail(error, ERROR_STORE, "%s: the transaction was rolled back", store->name);
}

static bool
reclaim_space(Store *store, GError **error)
{
	return postgres_run_script(store, "VACUUM call_arrays", error);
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

	PQfreeCancel(self->cancel);
	PQfinish(self->connection);
	g_free(self);
}

static const Engine engine = {
	.name = "postgres",
	.close = close_store,
	.interrupt = interrupt,
	.inspect = inspect,
	.run_script = postgres_run_script,
	.replace_view = "CREATE OR REPLACE VIEW \\1",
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
	.write_calls = postgres_write_calls,
	.reclaim_space = reclaim_space,
	.place_detail = postgres_place_detail,
	.finish_loading = take_lock,
};

/*
 * libpq repeats a malformed URI in its message, and takes pieces of a password with a bare "@" or
 * "/" for the host, port or database. So a URI is used only if its one "@" comes before any "/".
 */
static bool
check_uri(const char *uri, GError **error)
{
	g_autoptr(PQconninfoOption) options = PQconninfoParse(uri, NULL);
	const char *authority = strstr(uri, "://") + 3, *at = strrchr(authority, '@');

	if (options && (!at || at == authority + strcspn(authority, "@/")))
		return true;
	return fail(
		error, ERROR_USAGE,
		"the PostgreSQL URI is malformed; write @, / and %% in a password as %%40, %%2F and %%25, or use ~/.pgpass");
}

Store *
postgres_store_open(const char *uri, GError **error)
{
	const char *keys[] = { "fallback_application_name", "connect_timeout", "dbname", NULL };
	const char *values[] = { "framehouse", "30", uri, NULL };

	if (!check_uri(uri, error))
		return NULL;

	PostgresStore *self = g_new0(PostgresStore, 1);
	g_autoptr(Store) store = &self->base;
	PGconn *connection = PQconnectdbParams(keys, values, true);

	self->connection = connection;
	store->engine = &engine;
	store->name = g_strdup_printf("postgresql://%s:%s/%s", PQhost(connection),
				      PQport(connection), PQdb(connection));
	if (PQstatus(connection) != CONNECTION_OK) {
		postgres_fail(store, NULL, error);
		return NULL;
	}
	self->cancel = PQgetCancel(connection);
	return run_named_script(store, "schema/postgres/engine:configure", error)
		       ? g_steal_pointer(&store)
		       : NULL;
}
