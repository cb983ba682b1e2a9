/* Waiting for others: for the writers' lock, aloud, and for a shard, not for ever. */
#include "postgres_store.h"

#include <sys/socket.h>

#define LOCK_NOT_AVAILABLE "55P03"

static bool
announce_holder(Store *store, GError **error)
{
	g_autoptr(Table) holder =
		store_query(store, "schema/store/postgres/engine:lock_holder", NULL, error);

	/* Without a row, it has just been let go. */
	if (holder && holder->rows)
		announce_waiting(store, table_text(holder, 0, "description"));
	return holder != NULL;
}

bool
postgres_take_lock(Store *store, GError **error)
{
	g_autofree char *template = embedded_statement("schema/store/postgres/engine:lock_soon");
	g_autofree char *sql = g_strdup_printf(template, QUIET_WAIT_MS);
	g_autoptr(PGresult) result = PQexec(connection_of(store), sql);

	if (PQresultStatus(result) == PGRES_COMMAND_OK)
		return true;
	if (!same_text(PQresultErrorField(result, PG_DIAG_SQLSTATE), LOCK_NOT_AVAILABLE))
		return postgres_fail(store, result, error);
	return postgres_run_named(store, "schema/store/postgres/engine:undo_attempt", error) &&
	       announce_holder(store, error) &&
	       postgres_run_named(store, "schema/store/postgres/engine:lock", error);
}

/* As long as connecting may take; -1 is for ever. */
static int
patience_ms(Store *store)
{
	g_autoptr(GArray) settings = postgres_credentials(store);
	const char *text = tags_get(settings, "connect_timeout");
	int64_t seconds;

	if (!text || !parse_integer(text, &seconds) || seconds <= 0 || seconds > INT_MAX / 1000)
		return -1;
	return (int)seconds * 1000;
}

PGresult *
postgres_exec_in_time(Store *store, const char *sql, GError **error)
{
	PGconn *connection = connection_of(store);
	GPollFD answer = { .fd = PQsocket(connection), .events = G_IO_IN };

	if (!PQsendQuery(connection, sql)) {
		postgres_fail(store, NULL, error);
		return NULL;
	}

	bool is_late = g_poll(&answer, 1, patience_ms(store)) == 0;

	/* libpq then takes the connection for lost, and nothing waits on it again. */
	if (is_late)
		shutdown(answer.fd, SHUT_RDWR);

	g_autoptr(PGresult) result = PQgetResult(connection);

	postgres_drain(connection);
	if (!is_late)
		return g_steal_pointer(&result);
	fail(error, ERROR_STORE, "%s has stopped answering", store->name);
	return NULL;
}
