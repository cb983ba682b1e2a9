/* What a report holds of two builds compared. */
#include "../plot/figure.h"
#include "report.h"

#include "framehouse/layouts.h"

#define MOST_CULPRITS 20

static int
compare_points(const void *a, const void *b)
{
	return COMPARE(((const Point *)a)->x, ((const Point *)b)->x);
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
		if (!table_has_values(frames, clocks[clock][1]))
			continue;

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
add_culprits(Parts *parts, Selection *const *sides, GError **error)
{
	const ExplainQuestion question = { .limit = MOST_CULPRITS };
	Table *culprits = layout_explanation(query_explain(sides[0], sides[1], &question, error));

	return part_take_table(parts, "culprits",
			       mention_shaders(parts, without_warnings(culprits), LEADING_ROWS));
}

static bool
add_breakdowns(Parts *parts, Selection *const *sides, const Table *contents, GError **error)
{
	static const char *const names[] = { "functions", "programs", "frames", "shaders",
					     "labels" };
	bool has_startup = holds(contents, "has_startup");
	Breakdown last = holds(contents, "work_items") ? BREAKDOWN_LABEL : BREAKDOWN_SHADER;

	for (Breakdown by = BREAKDOWN_FUNCTION; by <= last; by++) {
		Table *table = layout_breakdown(
			query_breakdown(sides[0], sides[1], by, CLOCK_EITHER, NULL, error));

		if (table && by == BREAKDOWN_FRAME)
			part_take_table(parts, "curves",
					thinned_points(plot_breakdown(table, sides, has_startup)));
		if (!part_take_table(parts, names[by], without_warnings(table)))
			return false;
	}
	return true;
}

static bool
add_metrics(Parts *parts, ComparisonBatch *batch, BuildPair pair, Selection *const *sides,
	    GError **error)
{
	g_autoptr(Comparison) comparison =
		comparison_batch_compare(batch, pair, sides[0], sides[1], error);

	return comparison &&
	       part_take_table(parts, "metrics", layout_comparison(comparison_table(comparison)));
}

bool
add_comparison(Parts *parts, PairBatch *batch, size_t row, GError **error)
{
	if (!pair_batch_reach(batch, row, error))
		return false;

	g_autoptr(Selection) other = selection_of_row(batch->store, batch->pairs, row),
			     base = selection_copy(other);
	Selection *const sides[] = { base, other };
	BuildPair pair = build_pair_of_row(batch->pairs, row);
	g_autoptr(Table) contents = pair_batch_contents(batch, pair);

	selection_set(base, LABEL_BRANCH, table_text(batch->pairs, row, "base_branch"));
	selection_set(base, LABEL_BUILD, table_text(batch->pairs, row, "base_build"));
	base->text = selection_value(base, LABEL_BUILD);
	if (!add_metrics(parts, batch->comparisons, pair, sides, error))
		return false;
	/* A side may have lost its runs, if a writer has yet to fit the series. */
	if (!comparison_batch_has(batch->comparisons, pair))
		return true;

	bool has_parts = holds(contents, "frames") || holds(contents, "work_items");

	if ((has_parts || holds(contents, "traces")) && !add_culprits(parts, sides, error))
		return false;
	return !has_parts || add_breakdowns(parts, sides, contents, error);
}
