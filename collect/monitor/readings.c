/* The lines that device/monitor.sh prints. */
#include "monitor.h"

static const SensorKind kinds[] = {
	{ "gpu_mhz", "gpu_freq_mhz", SENSOR_LEVEL, 1 },
	{ "gpu_hz", "gpu_freq_mhz", SENSOR_LEVEL, 1e-6 },
	{ "gpu_requested_mhz", "gpu_freq_requested_mhz", SENSOR_LEVEL, 1 },
	{ "gpu_busy", "gpu_busy_pct", SENSOR_LEVEL, 1 },
	{ "gpu_temp", "gpu_temp_c", SENSOR_LEVEL, 1e-3 },
	{ "gpu_power", "gpu_power_w", SENSOR_LEVEL, 1e-6 },
	{ "gpu_energy", "gpu_power_w", SENSOR_COUNTER, 1e-6 },
	{ "gpu_asleep", NULL, SENSOR_COUNTER, 0.1 },
	{ "battery_power", "battery_power_w", SENSOR_LEVEL, 1e-6 },
	{ "battery_current", "battery_power_w", SENSOR_LEVEL, 1e-12 },
	{ "rc6", "rc6_pct", SENSOR_COUNTER, 0.1 },
	{ "package", "package_power_w", SENSOR_COUNTER, 1e-6 },
	{ "apu_power", "package_power_w", SENSOR_LEVEL, 1e-6 },
};

static void
snapshot_release(void *data)
{
	g_array_unref(((Snapshot *)data)->values);
	g_array_unref(((Snapshot *)data)->clients);
}

static void
client_release(void *data)
{
	g_array_unref(((Client *)data)->engines);
	g_array_unref(((Client *)data)->memory);
}

static Snapshot
snapshot_at(int64_t time_ns)
{
	Snapshot snapshot = { time_ns, .values = g_array_new(FALSE, FALSE, sizeof(SensorValue)),
			      .clients = g_array_new(FALSE, FALSE, sizeof(Client)) };

	g_array_set_clear_func(snapshot.clients, client_release);
	return snapshot;
}

/* What follows @prefix, or NULL. */
static const char *
after(const char *text, const char *prefix)
{
	return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : NULL;
}

static void
read_value(Snapshot *snapshot, char **words)
{
	SensorValue value = { .second = NAN };

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (same_text(words[0], kinds[i].name))
			value.kind = &kinds[i];
	if (!value.kind || g_strv_length(words) < 3 || !parse_real(words[2], &value.value) ||
	    (words[3] && !parse_real(words[3], &value.second)))
		return;
	value.source = intern(same_text(words[1], "-") ? "" : words[1]);
	g_array_append_val(snapshot->values, value);
}

static void
read_gpu(GArray *gpus, char **words)
{
	const char *const *traits = (const char *const *)words + 2;
	Gpu gpu = {
		.card = intern(words[1]),
		.is_primary = g_strv_contains(traits, "primary"),
		.is_i915 = g_strv_contains(traits, "i915"),
		.has_hwmon = g_strv_contains(traits, "hwmon"),
	};

	for (; *traits && !gpu.slot; traits++)
		gpu.slot = intern(after(*traits, "slot="));
	for (size_t i = 0; i < gpus->len; i++)
		if (g_array_index(gpus, Gpu, i).card == gpu.card)
			return;
	g_array_append_val(gpus, gpu);
}

static void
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

static void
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

static void
read_line(Readings *readings, char *line)
{
	g_auto(GStrv) words = g_regex_split(fixed_regex("\\h+"), g_strstrip(line), 0);
	GArray *snapshots = readings->snapshots;
	Snapshot *last =
		snapshots->len ? &g_array_index(snapshots, Snapshot, snapshots->len - 1) : NULL;
	int64_t time_ns;

	if (g_strv_length(words) < 2)
		return;
	if (same_text(words[0], "gpu")) {
		read_gpu(readings->gpus, words);
	} else if (same_text(words[0], "time") &&
		   parse_duration(words[1], NS_PER_SECOND, &time_ns) && time_ns >= 0) {
		Snapshot next = snapshot_at(time_ns);

		/* The clock ticks every 10 ms, so the last two readings can coincide. */
		if (last && time_ns <= last->time_ns)
			g_array_set_size(snapshots, snapshots->len - 1);
		g_array_append_val(snapshots, next);
	} else if (last && same_text(words[0], "cpu")) {
		for (size_t i = 0; i < CPU_COLUMNS && words[i + 1]; i++)
			parse_real(words[i + 1], &last->ticks[i]);
	} else if (last && same_text(words[0], "client")) {
		begin_client(last);
	} else if (last && last->clients->len && g_str_has_prefix(words[0], "drm-")) {
		read_fdinfo(&g_array_index(last->clients, Client, last->clients->len - 1), words);
	} else if (last) {
		read_value(last, words);
	}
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

static void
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

Readings
readings_parse(const char *text)
{
	Readings readings = { g_array_new(FALSE, FALSE, sizeof(Snapshot)),
			      g_array_new(FALSE, FALSE, sizeof(Gpu)) };
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	g_array_set_clear_func(readings.snapshots, snapshot_release);
	for (char **line = lines; *line; line++)
		read_line(&readings, *line);
	settle_clients(readings.snapshots);
	return readings;
}

void
readings_release(Readings *readings)
{
	g_array_unref(readings->snapshots);
	g_array_unref(readings->gpus);
}

const SensorValue *
snapshot_value(const Snapshot *snapshot, const char *kind, const char *source)
{
	for (size_t i = 0; i < snapshot->values->len; i++) {
		const SensorValue *reading = &g_array_index(snapshot->values, SensorValue, i);

		if (reading->source == source && same_text(reading->kind->name, kind))
			return reading;
	}
	return NULL;
}

double
sensor_level(const SensorValue *reading)
{
	double factor = isnan(reading->second) ? 1 : reading->second;

	return reading->value * factor * reading->kind->scale;
}

double
sensor_rate(const Snapshot *from, const Snapshot *to, const char *kind, const char *source)
{
	const SensorValue *then = snapshot_value(from, kind, source);
	const SensorValue *now = snapshot_value(to, kind, source);

	if (!then || !now || to->time_ns <= from->time_ns)
		return NAN;

	double increase = now->value - then->value;

	if (increase < 0)
		increase += now->second;
	return increase * now->kind->scale * NS_PER_SECOND / (double)(to->time_ns - from->time_ns);
}

const ClientEngine *
snapshot_engine(const Snapshot *snapshot, const Client *client, const char *engine)
{
	const Client *same = find_client(snapshot, client);

	return same ? find_engine(same, engine) : NULL;
}
