/* What the kernel says in /proc/PID/fdinfo of each DRM file that the workload has open. */
#include "monitor.h"

static void
client_release(void *data)
{
	g_array_unref(((Client *)data)->engines);
	g_array_unref(((Client *)data)->memory);
}

GArray *
clients_new(void)
{
	GArray *clients = g_array_new(FALSE, FALSE, sizeof(Client));

	g_array_set_clear_func(clients, client_release);
	return clients;
}

/* What follows @prefix, or NULL. */
static const char *
after(const char *text, const char *prefix)
{
	return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : NULL;
}

void
begin_client(Snapshot *snapshot)
{
	Client client = { .id = ABSENT,
			  .engines = g_array_new(FALSE, FALSE, sizeof(ClientEngine)),
			  .memory = g_array_new(FALSE, FALSE, sizeof(ClientMemory)) };

	g_array_append_val(snapshot->clients, client);
}

static ClientEngine *
find_engine(const Client *client, const char *name)
{
	for (size_t i = 0; i < client->engines->len; i++)
		if (same_text(g_array_index(client->engines, ClientEngine, i).name, name))
			return &g_array_index(client->engines, ClientEngine, i);
	return NULL;
}

static ClientEngine *
engine_of(Client *client, const char *name)
{
	ClientEngine blank = { intern(name), NAN, NAN, NAN, 1 };

	if (!find_engine(client, name))
		g_array_append_val(client->engines, blank);
	return find_engine(client, name);
}

/* NAN for a unit that is not one of memory. */
static double
bytes_in(const char *unit)
{
	if (!unit)
		return 1;
	if (same_text(unit, "KiB"))
		return 1024;
	return same_text(unit, "MiB") ? 1024 * 1024 : NAN;
}

/* amdgpu calls resident memory "memory", and newer kernels give it under both names. */
static void
read_memory(Client *client, const char *key, double bytes)
{
	g_auto(GStrv) parts = g_regex_split(
		fixed_regex("^drm-(total|shared|resident|purgeable|active|memory)-"), key, 0);

	if (g_strv_length(parts) != 3 || isnan(bytes))
		return;

	ClientMemory memory = { snake_case_name(parts[2]),
				intern(same_text(parts[1], "memory") ? "resident" : parts[1]),
				bytes };

	for (size_t i = 0; i < client->memory->len; i++) {
		const ClientMemory *known = &g_array_index(client->memory, ClientMemory, i);

		if (known->region == memory.region && known->kind == memory.kind)
			return;
	}
	g_array_append_val(client->memory, memory);
}

/* Some prefixes begin with others, so their order matters. */
static void
read_usage(Client *client, const char *key, double value, const char *unit)
{
	const char *engine;

	if ((engine = after(key, "drm-engine-capacity-")))
		engine_of(client, engine)->capacity = value;
	else if ((engine = after(key, "drm-engine-")))
		engine_of(client, engine)->busy_ns = value;
	else if ((engine = after(key, "drm-cycles-")))
		engine_of(client, engine)->busy_cycles = value;
	else if ((engine = after(key, "drm-total-cycles-")))
		engine_of(client, engine)->total_cycles = value;
	else
		read_memory(client, key, value * bytes_in(unit));
}

void
read_fdinfo(Client *client, char **words)
{
	g_autofree char *key = g_strndup(words[0], strcspn(words[0], ":"));
	double value;

	if (same_text(key, "drm-driver"))
		client->driver = intern(words[1]);
	else if (same_text(key, "drm-pdev"))
		client->slot = intern(words[1]);
	else if (same_text(key, "drm-client-id"))
		parse_integer(words[1], &client->id);
	else if (parse_real(words[1], &value))
		read_usage(client, key, value, words[2]);
}

static const Client *
find_client(const Snapshot *snapshot, const Client *wanted)
{
	for (size_t i = 0; i < snapshot->clients->len; i++) {
		const Client *client = &g_array_index(snapshot->clients, Client, i);

		if (client->id == wanted->id && client->slot == wanted->slot &&
		    client->driver == wanted->driver)
			return client;
	}
	return NULL;
}

/* Descriptors are duplicated and inherited. Without an id, that could not be told. */
static void
keep_each_client_once(Snapshot *snapshot)
{
	for (guint i = snapshot->clients->len; i-- > 0;) {
		const Client *client = &g_array_index(snapshot->clients, Client, i);

		if (client->id == ABSENT || !client->driver ||
		    find_client(snapshot, client) != client)
			g_array_remove_index(snapshot->clients, i);
	}
}

/* The kernel allows a busy counter to step back, and wants the higher value kept meanwhile. */
static void
keep_counters_rising(const Snapshot *previous, const Client *client)
{
	for (size_t i = 0; i < client->engines->len; i++) {
		ClientEngine *now = &g_array_index(client->engines, ClientEngine, i);
		const ClientEngine *then = snapshot_engine(previous, client, now->name);

		if (then) {
			now->busy_ns = fmax(now->busy_ns, then->busy_ns);
			now->busy_cycles = fmax(now->busy_cycles, then->busy_cycles);
		}
	}
}

void
settle_clients(GArray *snapshots)
{
	for (size_t i = 0; i < snapshots->len; i++) {
		Snapshot *snapshot = &g_array_index(snapshots, Snapshot, i);

		keep_each_client_once(snapshot);
		for (size_t j = 0; i > 0 && j < snapshot->clients->len; j++)
			keep_counters_rising(snapshot - 1,
					     &g_array_index(snapshot->clients, Client, j));
	}
}

const ClientEngine *
snapshot_engine(const Snapshot *snapshot, const Client *client, const char *engine)
{
	const Client *same = find_client(snapshot, client);

	return same ? find_engine(same, engine) : NULL;
}
