/* What a report holds of one run, and of one of its frames. */
#include "report.h"

#include "framehouse/kernel_query.h"
#include "framehouse/run_layouts.h"

static bool
add_figure(Parts *parts, const char *name, Figure *(*plot)(const PlotRequest *, GError **),
	   const Selection *run, GError **error)
{
	GError *cause = NULL;
	Table *points = thinned_points(plot(&(PlotRequest){ .selections = { run } }, &cause));

	return part_take_table(parts, name, table_or_reason(points, &cause, error));
}

static bool
add_answer(Parts *parts, const char *name, Table *answer)
{
	return part_take_table(parts, name,
			       mention_shaders(parts, first_rows(answer), LEADING_ROWS));
}

static bool
add_calls(Parts *parts, const Selection *run, GError **error)
{
	const CallsQuestion question = { .by = BY_PAIR,
					 .frames = ALL_FRAMES,
					 .statistic = "total" };

	return add_answer(parts, "calls",
			  layout_calls(query_calls(run, &question, error), question.clock));
}

static bool
add_work(Parts *parts, const char *name, const Selection *run, WorkGrouping by, GError **error)
{
	const WorkQuestion question = { .by = by, .frames = ALL_FRAMES };

	return add_answer(parts, name, layout_work(query_work(run, &question, error)));
}

static bool
add_frames(Parts *parts, const Selection *run, GError **error)
{
	return add_figure(parts, "frames", plot_frames, run, error) &&
	       part_take_table(parts, "slowest_frames",
			       layout_filled_columns(store_query(
				       run->store, "present/report/run_part:slowest_frames",
				       BIND({ "run", integer_value(run->run) }), error)));
}

static bool
add_usage(Parts *parts, const char *name, const Selection *run, UsageGrouping grouping,
	  GError **error)
{
	const EngineQuestion whole = { grouping, { ABSENT }, { ABSENT }, (const char *[]){ NULL } };
	g_autoptr(GArray) windows = g_array_new(FALSE, FALSE, sizeof(TimeRange));
	Table *usage = query_engines(run, &whole, windows, error);

	return add_answer(parts, name, layout_engines(usage, windows, false));
}

/* Samples and requests may be on a shard. If that is down, the page and the remarks say so. */
static bool
add_detail(Parts *parts, const Selection *run, bool has_timeline, GError **error)
{
	const char *obstacle;
	int64_t samples;

	if (!store_count_samples(run->store, run->run, &samples, error))
		return false;
	if (!samples && !has_timeline)
		return true;
	if (!store_reach_detail(run->store, run->run, &obstacle, error))
		return false;
	if (obstacle) {
		g_autoptr(Table) missing = table_new(NULL);

		table_warn(missing, "this run's samples and requests are left out: %s", obstacle);
		part_add_table(parts, "missing", missing);
		table_warn(parts->remarks, "the samples and requests of some runs are left out: %s",
			   obstacle);
		return true;
	}
	if (samples && !add_figure(parts, "samples", plot_samples, run, error))
		return false;
	return !has_timeline || add_timeline(parts, run->store, run->run, error);
}

bool
add_run(Parts *parts, RunBatch *batch, size_t row, GError **error)
{
	if (!run_batch_reach(batch, row, error))
		return false;

	const Selection run = { .store = batch->store,
				.run = table_integer(batch->runs, row, "id") };
	g_autoptr(Table) contents = run_batch_contents(batch, run.run);
	bool has_work = holds(contents, "work_items"), has_trace = holds(contents, "traces");

	part_add_value(parts, "setup", *table_cell(batch->runs, row, "setup_id"));
	part_take_table(parts, "facts", run_batch_facts(batch, run.run));
	if (holds(contents, "calls") && !add_calls(parts, &run, error))
		return false;
	if (has_work && !(add_work(parts, "work", &run, WORK_BY_PAIR, error) &&
			  add_work(parts, "passes", &run, WORK_BY_LABEL, error)))
		return false;
	if (holds(contents, "frames") && !add_frames(parts, &run, error))
		return false;
	if (has_trace && !(add_usage(parts, "engines", &run, GROUP_BY_ENGINE, error) &&
			   add_usage(parts, "processes", &run, GROUP_BY_PROCESS, error)))
		return false;
	return !contents->rows || add_detail(parts, &run, has_trace || has_work, error);
}

/* By their time or, beside a base, by how far that grew; on whichever clock that is more. */
static void
rank_calls(Table *calls, bool has_base)
{
	g_autofree double *sizes = g_new(double, calls->rows);

	for (size_t row = 0; row < calls->rows; row++) {
		double cpu_ns = table_real(calls, row, "cpu_ns"),
		       gpu_ns = table_real(calls, row, "gpu_ns");

		if (has_base) {
			cpu_ns -= fmax(table_real(calls, row, "base_cpu_ns"), 0);
			gpu_ns -= fmax(table_real(calls, row, "base_gpu_ns"), 0);
		}
		sizes[row] = fmax(cpu_ns, gpu_ns);
	}
	table_rank(calls, sizes);
}

static Table *
calls_of_frame(const Selection *run, FrameRange frames, int64_t base_run, GError **error)
{
	const Selection base = { .store = run->store, .run = base_run };
	const FrameQuestion question = { .frames = frames };
	Table *calls = base_run ? query_frame(&base, run, &question, error)
				: query_frame(run, NULL, &question, error);

	if (!calls)
		return NULL;
	rank_calls(calls, base_run);
	table_hide(calls, "frame");
	return layout_filled_columns(calls);
}

bool
add_frame(Parts *parts, const Selection *run, int64_t frame, int64_t base, GError **error)
{
	g_autoptr(GArray) alone = integers_of_one(run->run);
	g_autoptr(Table) contents = read_run_contents(run->store, alone, error);

	if (!contents)
		return false;

	const WorkQuestion question = { .by = WORK_BY_ITEM, .frames = { frame, frame } };
	GError *cause = NULL;
	Table *costliest = holds(contents, "work_items")
				   ? layout_work(query_work(run, &question, &cause))
				   : calls_of_frame(run, question.frames, base, &cause);

	return add_answer(parts, "costliest", table_or_reason(costliest, &cause, error));
}
