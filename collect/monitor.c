/*
 * The first reading is taken before the workload starts and the last after it has ended. They
 * bound the counters, such as CPU time and energy. For a level, such as a clock, they would show an
 * idle device: there each reading in between stands for the interval that it ends, and the last of
 * them for the remainder too.
 */
#include "monitor.h"

typedef enum {
	SENSOR_LEVEL,	/* times the second value, if there is one */
	SENSOR_COUNTER, /* its rate is wanted; it wraps at the second value */
} SensorType;

typedef struct {
	const char *name, *metric;
	SensorType type;
	double scale;
} SensorKind;

static const SensorKind kinds[] = {
	{ "gpu_mhz", "gpu_freq_mhz", SENSOR_LEVEL, 1 },
	{ "gpu_hz", "gpu_freq_mhz", SENSOR_LEVEL, 1e-6 },
	{ "gpu_requested_mhz", "gpu_freq_requested_mhz", SENSOR_LEVEL, 1 },
	{ "gpu_busy", "gpu_busy_pct", SENSOR_LEVEL, 1 },
	{ "gpu_temp", "gpu_temp_c", SENSOR_LEVEL, 1e-3 },
	{ "gpu_power", "gpu_power_w", SENSOR_LEVEL, 1e-6 },
	{ "battery_power", "battery_power_w", SENSOR_LEVEL, 1e-6 },
	{ "battery_current", "battery_power_w", SENSOR_LEVEL, 1e-12 },
	{ "rc6", "rc6_pct", SENSOR_COUNTER, 0.1 },
	{ "package", "package_power_w", SENSOR_COUNTER, 1e-6 },
};

/* The first columns of the "cpu" line of /proc/stat. */
enum {
	CPU_USER,
	CPU_NICE,
	CPU_SYSTEM,
	CPU_IDLE,
	CPU_IOWAIT,
	CPU_IRQ,
	CPU_SOFTIRQ,
	CPU_STEAL,
	CPU_COLUMNS,
};

typedef struct {
	const SensorKind *kind;
	const char *source;
	double value, second;
} SensorValue;

typedef struct {
	int64_t time_ns;
	double ticks[CPU_COLUMNS]; /* all 0 if they were not read */
	GArray *values;
} Snapshot;

typedef struct {
	Capture *capture;
	const Capture *better;
	int64_t start_ns, duration_ns;
} Period;

static void
snapshot_release(void *data)
{
	g_array_unref(((Snapshot *)data)->values);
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
read_line(GArray *snapshots, char *line)
{
	g_auto(GStrv) words = g_regex_split_simple(" +", g_strstrip(line), G_REGEX_RAW, 0);
	Snapshot *last =
		snapshots->len ? &g_array_index(snapshots, Snapshot, snapshots->len - 1) : NULL;
	int64_t time_ns;

	if (g_strv_length(words) < 2)
		return;
	if (same_text(words[0], "time") && parse_duration(words[1], NS_PER_SECOND, &time_ns) &&
	    time_ns >= 0) {
		Snapshot next = { time_ns,
				  .values = g_array_new(FALSE, FALSE, sizeof(SensorValue)) };

		/* The clock ticks every 10 ms, so the last two readings can coincide. */
		if (last && time_ns <= last->time_ns)
			g_array_set_size(snapshots, snapshots->len - 1);
		g_array_append_val(snapshots, next);
	} else if (last && same_text(words[0], "cpu")) {
		for (size_t i = 0; i < CPU_COLUMNS && words[i + 1]; i++)
			parse_real(words[i + 1], &last->ticks[i]);
	} else if (last) {
		read_value(last, words);
	}
}

static void
add_sample(const Period *interval, const char *metric, const char *source, double value)
{
	bool measured =
		interval->better &&
		!isnan(capture_measurement(interval->better, intern_printf("monitor.%s", metric)));

	if (isfinite(value) && !measured)
		capture_add_sample(interval->capture,
				   &(Sample){ intern(metric), intern(source), interval->start_ns,
					      interval->duration_ns, value });
}

static void
add_cpu_load(const Period *interval, const Snapshot *from, const Snapshot *to)
{
	double spent[CPU_COLUMNS], total = 0;

	/* The time in I/O wait is known to step back. */
	for (size_t i = 0; i < CPU_COLUMNS; i++)
		total += spent[i] = fmax(to->ticks[i] - from->ticks[i], 0);
	if (total <= 0 || from->ticks[CPU_IDLE] <= 0)
		return;

	double user = 100 * (spent[CPU_USER] + spent[CPU_NICE]) / total;
	double system = 100 * (spent[CPU_SYSTEM] + spent[CPU_IRQ] + spent[CPU_SOFTIRQ]) / total;

	add_sample(interval, "cpu_user_pct", "", user);
	add_sample(interval, "cpu_system_pct", "", system);
	add_sample(interval, "cpu_busy_pct", "", user + system);
}

/* NAN where a counter stepped back and does not say where it wraps. */
static double
increase(const Snapshot *from, const SensorValue *now)
{
	for (size_t i = 0; i < from->values->len; i++) {
		const SensorValue *then = &g_array_index(from->values, SensorValue, i);

		if (then->kind == now->kind && then->source == now->source)
			return now->value - then->value +
			       (now->value < then->value ? now->second : 0);
	}
	return NAN;
}

static void
add_rates(const Period *interval, const Snapshot *from, const Snapshot *to)
{
	for (size_t i = 0; i < to->values->len; i++) {
		const SensorValue *now = &g_array_index(to->values, SensorValue, i);
		double rate = increase(from, now) * now->kind->scale * NS_PER_SECOND /
			      (double)interval->duration_ns;

		/* The clock is coarser than the counter. */
		if (rate > 100 && g_str_has_suffix(now->kind->metric, "_pct"))
			rate = 100;
		if (now->kind->type == SENSOR_COUNTER)
			add_sample(interval, now->kind->metric, now->source, rate);
	}
}

static void
add_levels(const Period *interval, const Snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->values->len; i++) {
		const SensorValue *now = &g_array_index(snapshot->values, SensorValue, i);
		double level =
			now->value * (isnan(now->second) ? 1 : now->second) * now->kind->scale;

		/* Some batteries count what they give as negative. */
		if (now->kind->type == SENSOR_LEVEL)
			add_sample(interval, now->kind->metric, now->source,
				   g_str_has_suffix(now->kind->metric, "_w") ? fabs(level) : level);
	}
}

Capture *
monitor_capture(const char *readings, const Capture *better)
{
	g_autoptr(Capture) capture = capture_new("device-monitor", RANK_MONITOR, "monitor");
	g_autoptr(GArray) snapshots = g_array_new(FALSE, FALSE, sizeof(Snapshot));
	g_auto(GStrv) lines = g_strsplit(readings, "\n", -1);

	g_array_set_clear_func(snapshots, snapshot_release);
	for (char **line = lines; *line; line++)
		read_line(snapshots, *line);
	for (size_t i = 1; i < snapshots->len; i++) {
		const Snapshot *first = &g_array_index(snapshots, Snapshot, 0), *to = first + i,
			       *from = to - 1;
		Period interval = { capture, better, from->time_ns - first->time_ns,
				    to->time_ns - from->time_ns };

		if (interval.duration_ns <= 0)
			continue;
		add_cpu_load(&interval, from, to);
		add_rates(&interval, from, to);
		if (snapshots->len > 2)
			add_levels(&interval, i + 1 < snapshots->len ? to : from);
		capture->span_ns = to->time_ns - first->time_ns;
	}
	return capture->sample_means && capture_finish(capture, NULL) ? g_steal_pointer(&capture)
								      : NULL;
}
