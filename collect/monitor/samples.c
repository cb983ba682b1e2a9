/*
 * The first reading is taken before the workload starts and the last after it has ended. They
 * bound the counters, such as CPU time and energy. For a level, such as a clock, they would show an
 * idle device: there each reading in between stands for the interval that it ends, and the last of
 * them for the remainder too.
 */
#include "monitor.h"

void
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
