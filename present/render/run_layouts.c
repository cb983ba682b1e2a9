#include "framehouse/run_layouts.h"

#include "framehouse/render.h"
#include "framehouse/request.h"

#include <inttypes.h>

Table *
layout_filled_columns(Table *table)
{
	if (table)
		table_hide_empty(table);
	return table;
}

Table *
layout_calls(Table *calls, Clock ranked_by)
{
	if (!calls)
		return NULL;
	table_hide(calls,
		   "cpu_min_ns cpu_stddev_ns cpu_p99_ns gpu_min_ns gpu_stddev_ns gpu_p99_ns");
	if (ranked_by == CLOCK_GPU ||
	    (ranked_by == CLOCK_EITHER && !table_has_values(calls, "cpu_pct")))
		table_hide(calls, "cpu_mean_ns cpu_median_ns cpu_max_ns");
	else
		table_hide(calls, "gpu_mean_ns gpu_median_ns gpu_max_ns");
	return layout_filled_columns(calls);
}

Table *
layout_work(Table *work)
{
	if (work && table_find_column(work, "queue") >= 0) {
		table_hide(work, "start_ns");
		table_hide_constant(work, "queue");
	}
	return layout_filled_columns(work);
}

Table *
layout_frames(Table *frames)
{
	if (frames)
		table_hide_constant(frames, "stream");
	return layout_filled_columns(frames);
}

/* The edges are written as --from and --to take them. */
static void
note_window(Table *engines, TimeRange window)
{
	g_autofree char *length =
		readable_quantity((double)(window.end_ns - window.start_ns), "ns");

	table_note(engines, "window: %s, from @%.6f to @%.6f", length,
		   (double)window.start_ns / NS_PER_SECOND, (double)window.end_ns / NS_PER_SECOND);
}

Table *
layout_engines(Table *engines, const GArray *windows, bool latency)
{
	if (!engines)
		return NULL;
	for (size_t i = 0; i < windows->len; i++)
		note_window(engines, g_array_index(windows, TimeRange, i));
	table_hide(engines, "busy_ns wait_ns scope window_start_ns window_ns");
	if (latency)
		table_hide(engines, "batches batch_ns busy_pct idle_pct runnable_pct queued_pct "
				    "wait_pct submit_ns execute_ns save_ns preemptions");
	else
		table_hide(
			engines,
			"queue_latency_ns queue_p50_ns queue_p90_ns queue_p99_ns latency_p90_ns");
	table_hide_constant(engines, "capture");
	return layout_filled_columns(engines);
}

static bool
has_sources(const Table *samples)
{
	for (size_t row = 0; row < samples->rows; row++)
		if (*table_text(samples, row, "source"))
			return true;
	return false;
}

static void
note_energy(Table *samples, const Table *energy)
{
	for (size_t row = 0; row < energy->rows; row++) {
		g_autofree char *joules = readable_quantity(table_real(energy, row, "value"), "J");

		table_note(samples, "%s over the whole run: %s", table_text(energy, row, "metric"),
			   joules);
	}
}

static void
note_why_empty(Table *samples, const SampleFacts *facts)
{
	int64_t id = facts->run;

	if (facts->series)
		table_note(samples,
			   "none of the %d series of run %" PRId64
			   " has such samples; 'framehouse samples %" PRId64 "' lists them",
			   facts->series, id, id);
	else if (facts->pruned)
		table_note(samples,
			   "run %" PRId64 " was pruned, which keeps only the means of its samples",
			   id);
	else
		table_note(samples,
			   "run %" PRId64 " has no samples; 'framehouse ingest --run %" PRId64
			   " LOG' adds a monitor's",
			   id, id);
}

Table *
layout_samples(Table *samples, const SampleFacts *facts)
{
	if (!samples)
		return NULL;
	if (facts->untimed)
		table_warn(samples,
			   "%" PRId64 " sample%s without a time cannot be placed in the window; "
			   "ingest their log with --period",
			   facts->untimed, plural(facts->untimed));
	if (samples->rows)
		note_energy(samples, facts->energy);
	else
		note_why_empty(samples, facts);
	table_hide(samples, has_sources(samples) ? "unit" : "unit source");
	table_hide_constant(samples, "capture_id");
	return layout_filled_columns(samples);
}
