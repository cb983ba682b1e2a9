/* Adding, reaching and listing shards. */
#include "postgres_store.h"

#include "framehouse/shards.h"

#include <inttypes.h>

#define DEFAULT_RUNS_IN_RANGE 100
#define MAX_RUNS_IN_RANGE 1000000

/* The list is asked for when a shard is in trouble, and follows 'shards pause'. */
#define SECONDS_TO_LIST_A_SHARD "5"

static bool
check_engine(const Store *store, GError **error)
{
	return same_text(store->engine->name, "postgres") ||
	       fail(error, ERROR_USAGE, "%s is a file; only a warehouse on PostgreSQL has shards",
		    store->name);
}

static Table *
query_addresses(Store *store, GError **error)
{
	return check_engine(store, error)
		       ? store_query(store, "schema/store/postgres/shards:addresses", NULL, error)
		       : NULL;
}

static Table *
query_identity(Store *store, GError **error)
{
	g_autoptr(Table) identity =
		store_query(store, "schema/store/postgres/shards:identity", NULL, error);

	if (identity && identity->rows != 1) {
		fail(error, ERROR_STORE, "%s: the table 'warehouse' is damaged", store->name);
		return NULL;
	}
	return g_steal_pointer(&identity);
}

static bool
find_shard(const Table *addresses, const char *name, size_t *row, GError **error)
{
	for (*row = 0; *row < addresses->rows; ++*row)
		if (same_text(table_text(addresses, *row, "name"), name))
			return true;
	return fail(error, ERROR_USAGE, "there is no such shard; 'framehouse shards' lists them");
}

/* The same role logs in as on the coordinator, in the same way; @timeout may be NULL. */
static Store *
open_shard(Store *coordinator, const Table *addresses, size_t row, const char *timeout,
	   GError **error)
{
	static const char *const address_keys[] = { "host", "port", "dbname" };
	const char *name = table_text(addresses, row, "name");
	g_autoptr(GArray) settings = postgres_credentials(coordinator);

	for (size_t i = 0; i < G_N_ELEMENTS(address_keys); i++)
		tags_set(&settings, address_keys[i], table_text(addresses, row, address_keys[i]));
	tags_set(&settings, "connect_timeout", timeout);

	g_autoptr(Store) shard = postgres_connect(settings, name, error);
	g_autoptr(Table) identity = shard ? query_identity(shard, error) : NULL;

	if (!identity)
		return NULL;
	if (!same_text(table_text(identity, 0, "id"), table_text(addresses, row, "warehouse")) ||
	    !same_text(table_text(identity, 0, "shard"), name)) {
		fail(error, ERROR_STORE, "%s is some other database; it is left untouched",
		     shard->name);
		return NULL;
	}
	return store_migrate(shard, STORE_EXISTING, error) ? g_steal_pointer(&shard) : NULL;
}

static Store *
reach_shard(Store *coordinator, const char *name, const char *timeout, GError **error)
{
	if (!check_engine(coordinator, error))
		return NULL;

	GHashTable *connected = ((PostgresStore *)coordinator)->shards;
	Store *shard = g_hash_table_lookup(connected, intern(name));

	if (shard && (shard->depth > 0 || PQstatus(connection_of(shard)) == CONNECTION_OK))
		return shard;

	g_autoptr(Table) addresses = query_addresses(coordinator, error);
	size_t row;

	if (!addresses || !find_shard(addresses, name, &row, error))
		return NULL;
	shard = open_shard(coordinator, addresses, row, timeout, error);
	g_hash_table_insert(connected, (char *)intern(name), shard);
	return shard;
}

Store *
postgres_shard(Store *coordinator, const char *name, GError **error)
{
	return reach_shard(coordinator, name, NULL, error);
}

/*
 * The shards go first, so a coordinator never asks for a column that they lack. A paused one may be
 * gone for good; if not, it catches up when it is resumed.
 */
bool
postgres_migrate_shards(Store *coordinator, GError **error)
{
	g_autoptr(Table) addresses = query_addresses(coordinator, error);

	if (!addresses)
		return false;
	for (size_t row = 0; row < addresses->rows; row++) {
		const char *name = table_text(addresses, row, "name");

		if (table_integer(addresses, row, "paused")) {
			postgres_shard(coordinator, name, NULL);
		} else if (!postgres_shard(coordinator, name, error)) {
			g_prefix_error(error, "cannot upgrade the warehouse: ");
			return false;
		}
	}
	return true;
}

GPtrArray *
shards_names(Store *store, GError **error)
{
	g_autoptr(Table) addresses = query_addresses(store, error);
	GPtrArray *names = addresses ? g_ptr_array_new() : NULL;

	for (size_t row = 0; addresses && row < addresses->rows; row++)
		g_ptr_array_add(names, (char *)intern(table_text(addresses, row, "name")));
	return names;
}

static bool
check_new_shard(Store *store, const Table *identity, const char *name, int64_t *runs_in_range,
		GError **error)
{
	g_autoptr(Table) addresses = query_addresses(store, error);
	int64_t fixed = table_integer(identity, 0, "runs_in_range");
	size_t row;

	if (!addresses)
		return false;
	if (!g_regex_match_simple("^[a-z0-9][a-z0-9_-]{0,39}\\z", name, G_REGEX_RAW, 0))
		return fail(error, ERROR_USAGE,
			    "a shard's name is up to 40 small letters, digits, '-' and '_'");
	if (find_shard(addresses, name, &row, NULL))
		return fail(error, ERROR_USAGE, "there is a shard \"%s\" already", name);
	if (*runs_in_range > MAX_RUNS_IN_RANGE)
		return fail(error, ERROR_USAGE, "--range is at most %d runs", MAX_RUNS_IN_RANGE);
	if (fixed != ABSENT && *runs_in_range && *runs_in_range != fixed)
		return fail(error, ERROR_USAGE, "the first shard fixed a range at %" PRId64 " runs",
			    fixed);
	if (!*runs_in_range)
		*runs_in_range = fixed == ABSENT ? DEFAULT_RUNS_IN_RANGE : fixed;
	return table_integer(identity, 0, "superuser") ||
	       fail(error, ERROR_STORE,
		    "%s: only a superuser can set up postgres_fdw, and so add a shard",
		    store->name);
}

/* Returns the shard's transaction, which is still to be committed. */
static Transaction *
claim(Store *shard, const Parameter *about, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(shard, error);
	int64_t claimed;

	if (!transaction || !store_query_integer(shard, "schema/store/postgres/shards:claim", about,
						 &claimed, error))
		return NULL;
	if (claimed != ABSENT)
		return g_steal_pointer(&transaction);
	fail(error, ERROR_STORE, "%s is in use; a shard needs an empty database", shard->name);
	return NULL;
}

static bool
enrol(Store *store, Store *shard, const char *name, const Table *ours, int64_t runs_in_range,
      GError **error)
{
	PGconn *connection = connection_of(shard);
	g_autoptr(GArray) credentials = postgres_credentials(shard);
	g_autoptr(Table) theirs = query_identity(shard, error);

	if (!theirs)
		return false;
	/* Both transactions would wait for the same lock. */
	if (same_text(table_text(theirs, 0, "id"), table_text(ours, 0, "id")) &&
	    !table_text(theirs, 0, "shard"))
		return fail(error, ERROR_USAGE, "%s is the coordinator itself", shard->name);

	const Parameter *about =
		BIND({ "name", text_value(name) }, { "warehouse", *table_cell(ours, 0, "id") },
		     { "host", text_value(PQhost(connection)) },
		     { "port", text_value(PQport(connection)) },
		     { "dbname", text_value(PQdb(connection)) },
		     { "user", text_value(PQuser(connection)) },
		     { "sslmode", text_value(tags_get(credentials, "sslmode")) },
		     { "schema_name", *table_cell(theirs, 0, "schema_name") },
		     { "runs_in_range", integer_value(runs_in_range) });
	g_autoptr(Transaction) claiming = claim(shard, about, error);
	g_autoptr(Transaction) transaction = claiming ? store_begin_write(store, error) : NULL;

	if (!transaction)
		return false;
	/* Like detail, the claim is committed just before the coordinator's, or not at all. */
	g_ptr_array_add(((PostgresStore *)store)->loading, g_steal_pointer(&claiming));
	return postgres_run_generated(store, "schema/store/postgres/shards:create_server", about,
				      error) &&
	       store_execute(store, "schema/store/postgres/shards:add", about, error) &&
	       store_execute(store, "schema/store/postgres/shards:leave_closed_ranges", NULL,
			     error) &&
	       transaction_commit(transaction, error);
}

bool
shards_add(Store *store, const char *name, const char *uri, int64_t runs_in_range, GError **error)
{
	g_autoptr(Table) identity =
		check_engine(store, error) ? query_identity(store, error) : NULL;

	if (!identity || !check_new_shard(store, identity, name, &runs_in_range, error))
		return false;

	g_autoptr(GArray) settings = postgres_parse_uri(uri, error);
	g_autoptr(Store) shard = settings ? postgres_connect(settings, name, error) : NULL;

	return shard && store_migrate(shard, STORE_CREATE, error) &&
	       enrol(store, shard, name, identity, runs_in_range, error);
}

bool
shards_pause(Store *store, const char *name, bool paused, GError **error)
{
	g_autoptr(Table) addresses = query_addresses(store, error);
	size_t row;

	if (!addresses || !find_shard(addresses, name, &row, error) ||
	    (!paused && !postgres_shard(store, name, error)))
		return false;

	g_autoptr(Transaction) transaction = store_begin_write(store, error);

	return transaction &&
	       store_execute(
		       store, "schema/store/postgres/shards:set_paused",
		       BIND({ "name", text_value(name) }, { "paused", integer_value(paused) }),
		       error) &&
	       store_execute(store, "schema/store/postgres/shards:leave_closed_ranges", NULL,
			     error) &&
	       transaction_commit(transaction, error);
}

/* @name is NULL for the coordinator. */
static bool
list_server(Store *store, const char *name, const char *address, bool paused, Table *list,
	    GError **error)
{
	g_autoptr(GError) trouble = NULL;
	Store *server = name ? reach_shard(store, name, SECONDS_TO_LIST_A_SHARD, &trouble) : store;
	g_autoptr(Table) contents = store_query(store, "schema/store/postgres/shards:contents",
						BIND({ "name", text_value(name) }), error);
	const char *state = paused ? "paused" : "up";
	int64_t size = ABSENT;

	if (!contents)
		return false;
	if (!server || !store_query_integer(server, "schema/store/postgres/shards:size", NULL,
					    &size, &trouble)) {
		table_warn(list, "%s", trouble->message);
		state = paused ? "paused, down" : "down";
	}
	table_add_row(list, ROW(text_value(name ? name : "(coordinator)"), text_value(address),
				text_value(state), *table_cell(contents, 0, "ranges"),
				*table_cell(contents, 0, "runs"), integer_value(size)));
	return true;
}

Table *
shards_list(Store *store, GError **error)
{
	g_autoptr(Table) addresses = query_addresses(store, error);
	g_autoptr(Table) list = table_new("shard address state ranges runs size_bytes");

	if (!addresses || !list_server(store, NULL, store->name, false, list, error))
		return NULL;
	for (size_t row = 0; row < addresses->rows; row++) {
		g_autofree char *address = g_strdup_printf(
			"postgresql://%s:%s/%s", table_text(addresses, row, "host"),
			table_text(addresses, row, "port"), table_text(addresses, row, "dbname"));

		if (!list_server(store, table_text(addresses, row, "name"), address,
				 table_integer(addresses, row, "paused"), list, error))
			return NULL;
	}
	return g_steal_pointer(&list);
}
