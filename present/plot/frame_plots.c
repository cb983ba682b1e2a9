/* Plots of a number for each frame: its time, the distribution of those, or its calls. */
#include "figure.h"

#include "framehouse/render.h"
#include "framehouse/shown_run.h"
#include "framehouse/stats.h"

#include <inttypes.h>

#define HISTOGRAM_BINS 60

static const struct {
	const char *title, *source;
} clocks[] = {
	[CLOCK_WALL] = { "Frame time",
			 "the output of 'glretrace --pcpu' or '--pframe-times', or a log of every frame" },
	[CLOCK_CPU] = { "CPU time per frame", "the output of 'glretrace --pcpu'" },
	[CLOCK_GPU] = { "GPU time per frame", "the output of 'glretrace --pgpu'" },
};

typedef struct {
	ShownRun run;
	FrameRange frames; /* those to plot, all of which exist */
	bool timed[G_N_ELEMENTS(clocks)];
} PlottedRun;

typedef struct {
	size_t count;
	PlottedRun side[MOST_PLOTTED_RUNS];
} Sides;

static void
sides_release(Sides *sides)
{
	for (size_t i = 0; i < G_N_ELEMENTS(sides->side); i++)
		shown_run_release(&sides->side[i].run);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sides, sides_release)

static bool
open_side(PlottedRun *side, const Selection *selection, const FrameRange *asked, Table *remarks,
	  GError **error)
{
	if (!shown_run_open(selection, &side->run, remarks, error))
		return false;

	g_autoptr(Table) frames = store_query(selection->store, "present/plot/run_plots:clocks",
					      BIND_RUN(&side->run), error);

	if (!frames)
		return false;
	if (!table_integer(frames, 0, "frames"))
		return shown_run_lacks(&side->run, "single frames", clocks[CLOCK_WALL].source,
				       error);

	int64_t last = table_integer(frames, 0, "last_frame");

	side->frames = asked ? *asked : ALL_FRAMES;
	side->frames.last = MIN(side->frames.last, last);
	if (side->frames.first > last)
		return fail(error, ERROR_USAGE, "the frames of %s go from 0 to %" PRId64,
			    side->run.name, last);
	if (!asked && last > 0 && table_integer(frames, 0, "has_startup")) {
		side->frames.first = 1;
		table_note(remarks, "frame 0 is start-up, and is left out; --frames 0- shows it");
	}
	if (table_integer(frames, 0, "impossible"))
		table_warn(remarks, "%s has frames with impossible times, which are left out",
			   side->run.name);
	for (Clock clock = CLOCK_CPU; clock <= CLOCK_WALL; clock++)
		side->timed[clock] = table_integer(frames, 0, clock_name(clock)) > 0;
	return true;
}

static bool
open_sides(Sides *sides, const PlotRequest *request, Table *remarks, GError **error)
{
	for (sides->count = 0; request->selections[sides->count]; sides->count++)
		if (!open_side(&sides->side[sides->count], request->selections[sides->count],
			       request->frames, remarks, error))
			return false;
	return true;
}

/* The first side that has no times on @clock, or NULL. */
static const PlottedRun *
side_without(const Sides *sides, Clock clock)
{
	for (size_t i = 0; i < sides->count; i++)
		if (!sides->side[i].timed[clock])
			return &sides->side[i];
	return NULL;
}

/* Checks the clock asked for, or takes the first that every side has. */
static bool
choose_clock(const Sides *sides, Clock *clock, GError **error)
{
	static const Clock preferred[] = { CLOCK_WALL, CLOCK_CPU, CLOCK_GPU };

	for (size_t i = 0; *clock == CLOCK_EITHER && i < G_N_ELEMENTS(preferred); i++)
		if (!side_without(sides, preferred[i]))
			*clock = preferred[i];
	if (*clock == CLOCK_EITHER)
		*clock = CLOCK_WALL;

	const PlottedRun *lacking = side_without(sides, *clock);
	g_autofree char *times = g_strconcat(clock_name(*clock), " times", NULL);

	return !lacking || shown_run_lacks(&lacking->run, times, clocks[*clock].source, error);
}

static Cursor *
stream_frames(const PlottedRun *side, const char *statement, Clock clock,
	      const GPtrArray *functions, GError **error)
{
	return store_stream(side->run.store, statement,
			    BIND({ "run", integer_value(side->run.id) },
				 { "clock", text_value(clock_name(clock)) },
				 { "first_frame", integer_value(side->frames.first) },
				 { "last_frame", integer_value(side->frames.last) },
				 { "longest_ns", integer_value(LONGEST_CALL_NS) },
				 { "functions", text_list_value(functions) }),
			    error);
}

static bool
add_frame_times(Plot *plot, const PlottedRun *side, Clock clock, GError **error)
{
	Curve *curve = plot_add_curve(plot, side->run.title, MARK_LINE, (int)plot->curves->len);
	g_autoptr(Cursor) cursor =
		stream_frames(side, "present/plot/run_plots:frame_times", clock, NULL, error);

	while (cursor && cursor_next(cursor))
		curve_add(curve, value_real(&cursor->row[0]), value_real(&cursor->row[1]));
	return cursor && cursor_finish(cursor, error);
}

Figure *
plot_frames(const PlotRequest *request, GError **error)
{
	g_autoptr(Figure) figure = figure_new();
	Clock clock = request->clock;
	g_auto(Sides) sides = { 0 };

	if (!open_sides(&sides, request, figure->remarks, error) ||
	    !choose_clock(&sides, &clock, error))
		return NULL;

	Plot *plot = figure_add_plot(figure, clocks[clock].title, (Axis){ "frame", "count" },
				     (Axis){ .unit = "ns", .from_zero = true });

	for (size_t i = 0; i < sides.count; i++)
		if (!add_frame_times(plot, &sides.side[i], clock, error))
			return NULL;
	return g_steal_pointer(&figure);
}

static GArray *
sorted_values(const Curve *curve)
{
	GArray *values = reals_new();

	for (size_t i = 0; i < curve->points->len; i++)
		if (!isnan(point_at(curve->points, i).y))
			reals_add(values, point_at(curve->points, i).y);
	reals_sort(values);
	return values;
}

/* The outline of a histogram from @low to @high, in percent of the frames. */
static void
trace_histogram(Curve *curve, const GArray *sorted, double low, double high)
{
	const double width = fmax(high - low, 1) / HISTOGRAM_BINS;
	size_t counted = 0;

	curve_add(curve, low, 0);
	for (int bin = 1; bin <= HISTOGRAM_BINS; bin++) {
		size_t before = counted;

		while (counted < sorted->len &&
		       (bin == HISTOGRAM_BINS || reals_data(sorted)[counted] < low + bin * width))
			counted++;

		double share = 100 * (double)(counted - before) / MAX(sorted->len, 1);

		curve_add(curve, low + (bin - 1) * width, share);
		curve_add(curve, low + bin * width, share);
	}
	curve_add(curve, low + HISTOGRAM_BINS * width, 0);
}

static void
trace_percentiles(Curve *curve, const GArray *sorted)
{
	for (int permille = 0; permille <= 1000; permille++)
		curve_add(curve, permille / 10.0, quantile_of_sorted(sorted, permille / 1000.0));
}

static char *
name_with_percentiles(const char *name, const GArray *sorted)
{
	g_autofree char *median = readable_quantity(quantile_of_sorted(sorted, 0.5), "ns");
	g_autofree char *p99 = readable_quantity(quantile_of_sorted(sorted, 0.99), "ns");

	return g_strdup_printf("%s (median %s, p99 %s)", name, median, p99);
}

/* One spike squeezes a histogram into a corner, so the percentiles are drawn as well. */
Figure *
plot_distribution(const PlotRequest *request, GError **error)
{
	g_autoptr(Figure) times = plot_frames(request, error);

	if (!times)
		return NULL;

	const Plot *source = times->plots->pdata[0];
	g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	double low = NAN, high = NAN;
	g_autofree char *histogram_title = g_strconcat(source->title, ": share of frames", NULL);
	g_autofree char *percentiles_title = g_strconcat(source->title, ": percentiles", NULL);
	Plot *histogram = figure_add_plot(times, histogram_title, (Axis){ "time of a frame", "ns" },
					  (Axis){ .unit = "%", .from_zero = true });
	Plot *percentiles = figure_add_plot(times, percentiles_title,
					    (Axis){ "frames that take no longer", "%" }, source->y);

	for (size_t i = 0; i < source->curves->len; i++) {
		g_ptr_array_add(values, sorted_values(source->curves->pdata[i]));
		low = fmin(low, quantile_of_sorted(values->pdata[i], 0));
		high = fmax(high, quantile_of_sorted(values->pdata[i], 1));
	}
	if (isnan(low)) {
		fail(error, ERROR_USAGE, "none of those frames has a time");
		return NULL;
	}
	for (size_t i = 0; i < source->curves->len; i++) {
		const Curve *run = source->curves->pdata[i];
		g_autofree char *name = name_with_percentiles(run->name, values->pdata[i]);

		trace_histogram(plot_add_curve(histogram, run->name, MARK_LINE, run->hue),
				values->pdata[i], low, high);
		trace_percentiles(plot_add_curve(percentiles, name, MARK_LINE, run->hue),
				  values->pdata[i]);
	}
	g_ptr_array_remove_index(times->plots, 0);
	return g_steal_pointer(&times);
}

/* Adds the functions of a side that match. */
static bool
match_functions(const PlottedRun *side, const GRegex *pattern, GPtrArray *matching, GError **error)
{
	g_autoptr(Table) functions = store_query(
		side->run.store, "present/plot/run_plots:functions", BIND_RUN(&side->run), error);

	if (!functions)
		return false;
	if (!functions->rows || side->run.pruned)
		return shown_run_lacks_calls(&side->run, error);
	for (size_t row = 0; row < functions->rows; row++)
		if (g_regex_match(pattern, table_text(functions, row, "function"), 0, NULL))
			g_ptr_array_add(matching,
					(char *)intern(table_text(functions, row, "function")));
	return true;
}

static bool
add_calls(Plot *plot, const PlottedRun *side, Clock clock, const GPtrArray *functions,
	  GError **error)
{
	Curve *curve = plot_add_curve(plot, side->run.title, MARK_LINE, (int)plot->curves->len);
	g_autoptr(Cursor) cursor =
		stream_frames(side, "present/plot/run_plots:calls", clock, functions, error);

	for (int64_t frame = side->frames.first; frame <= side->frames.last; frame++)
		curve_add(curve, (double)frame, 0);
	while (cursor && cursor_next(cursor))
		g_array_index(curve->points, Point, cursor->row[0].integer - side->frames.first).y =
			value_real(&cursor->row[1]);
	return cursor && cursor_finish(cursor, error);
}

Figure *
plot_calls(const PlotRequest *request, GError **error)
{
	const char *text = request->functions ? request->functions : "";
	g_autoptr(Figure) figure = figure_new();
	g_autoptr(GPtrArray) functions = g_ptr_array_new();
	g_autoptr(GRegex) pattern = pattern_new(request->functions, error);
	bool counting = request->clock != CLOCK_CPU && request->clock != CLOCK_GPU;
	Clock clock = counting ? CLOCK_WALL : request->clock;
	g_auto(Sides) sides = { 0 };

	if (!pattern || !open_sides(&sides, request, figure->remarks, error) ||
	    (!counting && !choose_clock(&sides, &clock, error)))
		return NULL;
	for (size_t i = 0; i < sides.count; i++)
		if (!match_functions(&sides.side[i], pattern, functions, error))
			return NULL;
	if (!functions->len) {
		fail(error, ERROR_USAGE, "no function matches '%s'; 'framehouse calls' lists them",
		     text);
		return NULL;
	}

	g_autofree char *title = g_strconcat(counting ? "Calls per frame" : clocks[clock].title,
					     *text ? ", of functions matching " : "", text, NULL);
	Plot *plot =
		figure_add_plot(figure, title, (Axis){ "frame", "count" },
				(Axis){ .unit = counting ? "count" : "ns", .from_zero = true });

	for (size_t i = 0; i < sides.count; i++)
		if (!add_calls(plot, &sides.side[i], clock, functions, error))
			return NULL;
	return g_steal_pointer(&figure);
}
