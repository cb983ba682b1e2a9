/* What a report holds of one run, and of two builds compared. */

#include "../plot/figure.h"
#include "report.h"

#include "framehouse/layouts.h"
#include "framehouse/run_layouts.h"

#include <inttypes.h>

#define MOST_ROWS 50
#define MOST_SHADERS 100
#define MOST_CULPRITS 20
#define CHART_SLOTS 500

Table *
table_or_reason(Table *table, GError **cause, GError **error)
{
	if (table)
		return table;
	if (!error_is(*cause, ERROR_USAGE)) {
		g_propagate_error(error, g_steal_pointer(cause));
		return NULL;
	}
	table = table_new(NULL);
	table_note(table, "%s", (*cause)->message);
	g_clear_error(cause);
	return table;
}

static Table *
first_rows(Table *table)
{
	if (!table)
		return NULL;
	table_limit(table, MOST_ROWS);
	if (table->omitted)
		table_note(table, "the report holds %zu of %zu rows", table->rows,
			   table->rows + table->omitted);
	return table;
}

/* Frees @figure. NULL stays NULL. */
static Table *
thinned_points(Figure *figure)
{
	if (!figure)
		return NULL;
	figure_thin(figure, CHART_SLOTS);

	Table *points = figure_points_and_breaks(figure);

	for (size_t i = 0; i < figure->remarks->warnings->len; i++)
		table_warn(points, "%s", (char *)figure->remarks->warnings->pdata[i]);
	figure_free(figure);
	return points;
}

static bool
add_figure(GString *html, const char *name, Figure *(*plot)(const PlotRequest *, GError **),
	   const Selection *run, GError **error)
{
	GError *cause = NULL;
	Table *points = thinned_points(plot(&(PlotRequest){ .selections = { run } }, &cause));

	return part_take_table(html, name, table_or_reason(points, &cause, error));
}

static bool
holds(const Table *contents, const char *what)
{
	return contents->rows && table_integer(contents, 0, what) > 0;
}

/* Samples and requests may be on a shard. If that is down, the page and @remarks say so. */
static bool
add_detail(GString *html, const Selection *run, bool has_timeline, Table *remarks, GError **error)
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
		part_add_table(html, "missing", missing);
		table_warn(remarks, "the samples and requests of some runs are left out: %s",
			   obstacle);
		return true;
	}
	if (samples && !add_figure(html, "samples", plot_samples, run, error))
		return false;
	return !has_timeline || add_timeline(html, run->store, run->run, error);
}

bool
add_run(GString *html, RunBatch *batch, size_t row, Table *remarks, GError **error)
{
	static const CallsQuestion costliest = { .by = BY_PAIR,
						 .frames = { 0, INT64_MAX },
						 .statistic = "total" };

	if (!run_batch_reach(batch, row, error))
		return false;

	const Selection run = { .store = batch->store,
				.run = table_integer(batch->runs, row, "id") };
	g_autoptr(Table) contents = run_batch_contents(batch, run.run);
	g_autofree char *name = g_strdup_printf("run-%" PRId64, run.run);

	part_open(html, name);
	part_take_table(html, "facts", run_batch_facts(batch, run.run));
	if (holds(contents, "calls") &&
	    !part_take_table(html, "calls",
			     first_rows(layout_calls(query_calls(&run, &costliest, error),
						     costliest.clock))))
		return false;
	if (holds(contents, "work_items") &&
	    !part_take_table(html, "costliest_work",
			     first_rows(layout_work(query_work(
				     &run, &(WorkQuestion){ .frames = ALL_FRAMES }, error)))))
		return false;
	if (holds(contents, "frames") && !add_figure(html, "frames", plot_frames, &run, error))
		return false;
	if (holds(contents, "traces") &&
	    !part_take_table(html, "engines",
			     store_query(run.store, "present/report/report:engines",
					 BIND({ "run", integer_value(run.run) }), error)))
		return false;

	bool has_timeline = holds(contents, "traces") || holds(contents, "work_items");

	if (contents->rows && !add_detail(html, &run, has_timeline, remarks, error))
		return false;
	part_close(html);
	return true;
}

static int
compare_points(const void *a, const void *b)
{
	return (((const Point *)a)->x > ((const Point *)b)->x) -
	       (((const Point *)a)->x < ((const Point *)b)->x);
}

/* A plot for each clock in a breakdown by frame, without the frame of start-up. */
static Figure *
plot_breakdown(const Table *frames, Selection *const *sides, bool has_startup)
{
	static const char *const clocks[][3] = {
		{ "base_cpu_ns", "cpu_ns", "CPU time per frame" },
		{ "base_gpu_ns", "gpu_ns", "GPU time per frame" },
		{ "base_duration_ns", "duration_ns", "Frame time" },
	};
	Figure *figure = figure_new();

	for (size_t clock = 0; clock < G_N_ELEMENTS(clocks); clock++) {
		Plot *plot = figure_add_plot(figure, clocks[clock][2], (Axis){ .unit = "count" },
					     (Axis){ .unit = "ns" });

		for (int side = 0; side < 2; side++) {
			Curve *curve = plot_add_curve(plot, sides[side]->text, MARK_LINE, side);

			for (size_t row = 0; row < frames->rows; row++)
				if (table_integer(frames, row, "frame") >= has_startup)
					curve_add(curve, table_real(frames, row, "frame"),
						  table_real(frames, row, clocks[clock][side]));
			g_array_sort(curve->points, compare_points);
		}
	}
	return figure;
}

/* The comparison of the measurements has the warnings about the two sides. */
static Table *
without_warnings(Table *table)
{
	if (table)
		g_ptr_array_set_size(table->warnings, 0);
	return first_rows(table);
}

static bool
add_culprits(GString *html, Selection *const *sides, GError **error)
{
	const ExplainQuestion question = { .limit = MOST_CULPRITS };
	Table *culprits = layout_explanation(query_explain(sides[0], sides[1], &question, error));

	return part_take_table(html, "culprits", without_warnings(culprits));
}

static bool
add_breakdowns(GString *html, Selection *const *sides, const Table *contents, GError **error)
{
	static const char *const names[] = { "functions", "programs", "frames", "shaders",
					     "labels" };
	bool has_startup = holds(contents, "has_startup");
	Breakdown last = holds(contents, "work_items") ? BREAKDOWN_LABEL : BREAKDOWN_SHADER;

	for (Breakdown by = BREAKDOWN_FUNCTION; by <= last; by++) {
		Table *table = layout_breakdown(
			query_breakdown(sides[0], sides[1], by, CLOCK_EITHER, NULL, error));

		if (table && by == BREAKDOWN_SHADER)
			table_limit(table, MOST_SHADERS);
		if (table && by == BREAKDOWN_FRAME)
			part_take_table(html, "curves",
					thinned_points(plot_breakdown(table, sides, has_startup)));
		if (!part_take_table(html, names[by], without_warnings(table)))
			return false;
	}
	return true;
}

static bool
add_metrics(GString *html, ComparisonBatch *batch, BuildPair pair, Selection *const *sides,
	    GError **error)
{
	g_autoptr(Comparison) comparison =
		comparison_batch_compare(batch, pair, sides[0], sides[1], error);

	return comparison &&
	       part_take_table(html, "metrics", layout_comparison(comparison_table(comparison)));
}

bool
add_comparison(GString *html, PairBatch *batch, size_t row, GError **error)
{
	if (!pair_batch_reach(batch, row, error))
		return false;

	g_autoptr(Selection) other = selection_of_row(batch->store, batch->pairs, row),
			     base = selection_copy(other);
	Selection *const sides[] = { base, other };
	BuildPair pair = build_pair_of_row(batch->pairs, row);
	g_autoptr(Table) contents = pair_batch_contents(batch, pair);
	g_autofree char *id = g_strdup_printf("compare-%" PRId64 "-%" PRId64 "-%" PRId64,
					      pair.setup, pair.base_build, pair.build);

	selection_set(base, LABEL_BUILD, table_text(batch->pairs, row, "base_build"));
	base->text = selection_value(base, LABEL_BUILD);
	part_open(html, id);
	if (!add_metrics(html, batch->comparisons, pair, sides, error))
		return false;

	bool has_parts = holds(contents, "frames") || holds(contents, "work_items");

	if ((has_parts || holds(contents, "traces")) && !add_culprits(html, sides, error))
		return false;
	if (has_parts && !add_breakdowns(html, sides, contents, error))
		return false;
	part_close(html);
	return true;
}
