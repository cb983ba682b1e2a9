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

static Snapshot
snapshot_at(int64_t time_ns)
{
	return (Snapshot){ time_ns, .values = g_array_new(FALSE, FALSE, sizeof(SensorValue)),
			   .clients = clients_new() };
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

	for (; *traits; traits++)
		if (g_str_has_prefix(*traits, "slot="))
			gpu.slot = intern(*traits + strlen("slot="));
	for (size_t i = 0; i < gpus->len; i++)
		if (g_array_index(gpus, Gpu, i).card == gpu.card)
			return;
	g_array_append_val(gpus, gpu);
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
