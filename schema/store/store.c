/* Opening a warehouse, and its transactions. */
#include "engine.h"

struct Transaction {
	Store *store;
	bool ended;
};

static void (*listener_of_stores)(const char *message);

void
store_set_listener(void (*listener)(const char *message))
{
	listener_of_stores = listener;
}

void
announce(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	g_autofree char *message = g_strdup_vprintf(format, arguments);

	va_end(arguments);
	if (listener_of_stores)
		listener_of_stores(message);
}

void
announce_waiting(const Store *store, const char *writer)
{
	announce("waiting for %s, which is writing to %s", writer ? writer : "another process",
		 store->name);
}

static Store *
migrated(Store *opened, StoreOpening opening, GError **error)
{
	g_autoptr(Store) store = opened;

	return store && store_migrate(store, opening, error) ? g_steal_pointer(&store) : NULL;
}

bool
is_postgres_uri(const char *location)
{
	return g_str_has_prefix(location, "postgresql://") ||
	       g_str_has_prefix(location, "postgres://");
}

Store *
store_open(const char *location, StoreOpening opening, GError **error)
{
	if (is_postgres_uri(location))
		return migrated(postgres_store_open(location, error), opening, error);
	if (!*location || looks_like_connection(location)) {
		fail(error, ERROR_USAGE,
		     "a warehouse is a file's path or a URI that starts with postgresql://");
		return NULL;
	}
	return migrated(sqlite_store_open(location, opening, error), opening, error);
}

Store *
store_open_temporary(GError **error)
{
	return migrated(sqlite_store_open(NULL, STORE_CREATE, error), STORE_CREATE, error);
}

bool
store_exists(const char *location)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(Store) store = store_open(location, STORE_EXISTING, &error);

	return store || !error_is(error, ERROR_NO_WAREHOUSE);
}

void
store_close(Store *store)
{
	if (!store)
		return;
	g_free(store->name);
	store->engine->close(store);
}

const char *
store_name(const Store *store)
{
	return store->name;
}

bool
store_take_written(Store *store)
{
	bool written = store->has_written;

	store->has_written = false;
	return written;
}

void
store_interrupt(Store *store)
{
	store->engine->interrupt(store);
}

Transaction *
store_begin(Store *store, TransactionKind kind, GError **error)
{
	/* Counted first, since the engine may run statements of its own in it. */
	if (++store->depth == 1 && !store->engine->begin(store, kind, error)) {
		store->depth = 0;
		return NULL;
	}

	Transaction *transaction = g_new0(Transaction, 1);

	transaction->store = store;
	if (kind != TRANSACTION_READ)
		store->has_written = true;
	return transaction;
}

Transaction *
store_begin_read(Store *store, GError **error)
{
	return store_begin(store, TRANSACTION_READ, error);
}

Transaction *
store_begin_write(Store *store, GError **error)
{
	return store_begin(store, TRANSACTION_WRITE, error);
}

bool
transaction_commit(Transaction *transaction, GError **error)
{
	Store *store = transaction->store;

	if (store->depth == 1 && !store->engine->commit(store, error))
		return false;
	transaction->ended = true;
	store->depth--;
	return true;
}

void
transaction_free(Transaction *transaction)
{
	if (transaction && !transaction->ended && --transaction->store->depth == 0)
		transaction->store->engine->rollback(transaction->store);
	g_free(transaction);
}
