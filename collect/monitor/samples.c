/*
 * The first reading is taken before the workload starts and the last after it has ended. They
 * bound the counters, such as CPU time and energy. For a level, such as a clock, they would show an
 * idle device: there each reading in between stands for the interval that it ends, and the last of
 * them for the remainder too.
 */
#include "monitor.h"

typedef struct {
	Capture *capture;
	const Readings *readings;
	const Capture *better;
	const char *working_gpu;
	int64_t start_ns, duration_ns;
} Period;

/* A figure of one GPU, added up over the workload's clients. The texts are interned. */
typedef struct {
	const char *metric, *card, *part;
	double value;
} Total;

static void
add_sample_of_part(const Period *interval, const char *metric, const char *card, const char *part,
		   double value)
{
	if (card == interval->working_gpu)
		card = "";

	const char *source = intern_printf("%s%s%s", card, *card && *part ? "." : "", part);
	const char *mean = intern_printf("monitor.%s%s%s", source, *source ? "." : "", metric);
	bool measured = interval->better && !isnan(capture_measurement(interval->better, mean));

	if (isfinite(value) && !measured)
		capture_add_sample(interval->capture,
				   &(Sample){ intern(metric), source, interval->start_ns,
					      interval->duration_ns, value });
}

static void
add_sample(const Period *interval, const char *metric, const char *source, double value)
{
	add_sample_of_part(interval, metric, source, "", value);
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

static void
add_rates(const Period *interval, const Snapshot *from, const Snapshot *to)
{
	for (size_t i = 0; i < to->values->len; i++) {
		const SensorValue *now = &g_array_index(to->values, SensorValue, i);

		if (now->kind->type != SENSOR_COUNTER || !now->kind->metric)
			continue;

		double rate = sensor_rate(from, to, now->kind->name, now->source);

		/* The clock is coarser than the counter. */
		if (rate > 100 && g_str_has_suffix(now->kind->metric, "_pct"))
			rate = 100;
		add_sample(interval, now->kind->metric, now->source, rate);
	}
}

static void
add_levels(const Period *interval, const Snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->values->len; i++) {
		const SensorValue *now = &g_array_index(snapshot->values, SensorValue, i);
		double level = sensor_level(now);

		/* Some batteries count what they give as negative. */
		if (now->kind->type == SENSOR_LEVEL)
			add_sample(interval, now->kind->metric, now->source,
				   g_str_has_suffix(now->kind->metric, "_w") ? fabs(level) : level);
	}
}

static double *
total_of(GArray *totals, const char *metric, const char *card, const char *part)
{
	Total blank = { intern(metric), card, intern(part) };

	for (size_t i = 0; i < totals->len; i++) {
		Total *total = &g_array_index(totals, Total, i);

		if (total->metric == blank.metric && total->card == card &&
		    total->part == blank.part)
			return &total->value;
	}
	g_array_append_val(totals, blank);
	return &g_array_index(totals, Total, totals->len - 1).value;
}

/* i915's engines get the names that they have in every other capture. */
static const char *
engine_name(const Client *client, const ClientEngine *engine)
{
	static const Tag i915_names[] = {
		{ "render", "rcs" },	     { "copy", "bcs" },	   { "video", "vcs" },
		{ "video-enhance", "vecs" }, { "compute", "ccs" },
	};

	for (size_t i = 0; same_text(client->driver, "i915") && i < G_N_ELEMENTS(i915_names); i++)
		if (same_text(engine->name, i915_names[i].key))
			return i915_names[i].value;
	return engine->name;
}

static double
busy_pct(const ClientEngine *then, const ClientEngine *now, int64_t elapsed_ns)
{
	double share = (now->busy_ns - then->busy_ns) / (double)elapsed_ns;

	if (isnan(share))
		share = (now->busy_cycles - then->busy_cycles) /
			(now->total_cycles - then->total_cycles);
	return 100 * share / now->capacity;
}

static void
total_engines(GArray *totals, const Period *interval, const Snapshot *from, const Client *client)
{
	const char *card = card_of_client(interval->readings, client);

	for (size_t i = 0; i < client->engines->len; i++) {
		const ClientEngine *now = &g_array_index(client->engines, ClientEngine, i);
		const ClientEngine *then = snapshot_engine(from, client, now->name);
		double busy = then ? busy_pct(then, now, interval->duration_ns) : NAN;

		if (isfinite(busy) && busy >= 0)
			*total_of(totals, "engine_busy_pct", card, engine_name(client, now)) +=
				busy;
	}
}

/* A GPU without a sensor for its load is as busy as its busiest engine. */
static void
add_engine_loads(const Period *interval, const Snapshot *from, const Snapshot *to)
{
	g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(Total));

	for (size_t i = 0; i < to->clients->len; i++)
		total_engines(totals, interval, from, &g_array_index(to->clients, Client, i));
	for (size_t i = 0, engines = totals->len; i < engines; i++) {
		const Total engine = g_array_index(totals, Total, i);

		if (!snapshot_value(to, "gpu_busy", engine.card)) {
			double *busiest = total_of(totals, "gpu_busy_pct", engine.card, "");

			*busiest = fmax(*busiest, engine.value);
		}
	}

	/* The clock is coarser than the counters, and some count a job only when it ends. */
	for (size_t i = 0; i < totals->len; i++) {
		const Total *total = &g_array_index(totals, Total, i);

		add_sample_of_part(interval, total->metric, total->card, total->part,
				   fmin(total->value, 100));
	}
}

/* What is resident is in use. Not every driver tells that from the total. */
static const char *
kind_in_use(const Client *client)
{
	for (size_t i = 0; i < client->memory->len; i++)
		if (same_text(g_array_index(client->memory, ClientMemory, i).kind, "resident"))
			return "resident";
	return "total";
}

static void
total_memory(GArray *totals, const char *card, const Client *client)
{
	const char *in_use = kind_in_use(client);

	for (size_t i = 0; i < client->memory->len; i++) {
		const ClientMemory *memory = &g_array_index(client->memory, ClientMemory, i);
		const char *metric =
			intern_printf("client_%s_%s_bytes", memory->region, memory->kind);

		*total_of(totals, metric, card, "") += memory->bytes;
		if (same_text(memory->kind, in_use))
			*total_of(totals, "gpu_memory_used_bytes", card, "") += memory->bytes;
	}
}

static void
add_memory(const Period *interval, const Snapshot *snapshot)
{
	g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(Total));

	for (size_t i = 0; i < snapshot->clients->len; i++) {
		const Client *client = &g_array_index(snapshot->clients, Client, i);

		total_memory(totals, card_of_client(interval->readings, client), client);
	}
	for (size_t i = 0; i < totals->len; i++) {
		const Total *total = &g_array_index(totals, Total, i);

		add_sample(interval, total->metric, total->card, total->value);
	}
}

Capture *
monitor_capture(const Readings *readings, const Capture *better)
{
	g_autoptr(Capture) capture = capture_new("device-monitor", RANK_MONITOR, "monitor");
	const GArray *snapshots = readings->snapshots;
	const char *working = working_gpu(readings);

	if (readings->gpus->len > 1 && working)
		tags_set(&capture->tags, "working_gpu", working);
	else if (readings->gpus->len > 1)
		capture_diagnose(
			capture, "unknown_gpu", 1,
			"it is unclear which GPU did the work, so the samples of each have "
			"its card as their source");
	for (size_t i = 1; i < snapshots->len; i++) {
		const Snapshot *first = &g_array_index(snapshots, Snapshot, 0), *to = first + i,
			       *from = to - 1;
		Period interval = { capture,
				    readings,
				    better,
				    working,
				    from->time_ns - first->time_ns,
				    to->time_ns - from->time_ns };

		if (interval.duration_ns <= 0)
			continue;
		add_cpu_load(&interval, from, to);
		add_rates(&interval, from, to);
		add_engine_loads(&interval, from, to);
		if (snapshots->len > 2) {
			const Snapshot *while_running = i + 1 < snapshots->len ? to : from;

			add_levels(&interval, while_running);
			add_memory(&interval, while_running);
		}
		capture->span_ns = to->time_ns - first->time_ns;
	}
	if (!capture_records(capture, &sample_records) || !capture_finish(capture, NULL))
		return NULL;
	return g_steal_pointer(&capture);
}
