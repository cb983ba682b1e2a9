/* Monitors' samples over time: a plot for each metric, with a curve for each source and run. */
#include "figure.h"

#include "framehouse/shown_run.h"

/* What is plotted when no metric is named, as far as a run has it. */
#define USUAL_METRICS                                                                              \
	"^(fps|(gpu|engine|cpu)_busy_pct|gpu_freq(_requested)?_mhz|gpu_power_w|gpu_temp_c)$"

typedef struct {
	ShownRun run;
	Table *series; /* metric, source, first_ns */
	double origin_ns;
} Sampled;

static void
sampled_release(Sampled *sampled)
{
	shown_run_release(&sampled->run);
	table_free(sampled->series);
}

static bool
open_sampled(Sampled *sampled, const Selection *selection, GPtrArray *metrics, Table *remarks,
	     GError **error)
{
	if (!shown_run_open(selection, &sampled->run, remarks, error))
		return false;
	sampled->series = store_query(selection->store, "present/plot/run_plots:sampled",
				      BIND_RUN(&sampled->run), error);
	if (!sampled->series)
		return false;
	sampled->origin_ns = NAN;
	for (size_t row = 0; row < sampled->series->rows; row++) {
		const char *metric = intern(table_text(sampled->series, row, "metric"));

		sampled->origin_ns =
			fmin(sampled->origin_ns, table_real(sampled->series, row, "first_ns"));
		if (!g_ptr_array_find(metrics, metric, NULL))
			g_ptr_array_add(metrics, (char *)metric);
	}
	return sampled->series->rows ||
	       shown_run_lacks(&sampled->run, "samples",
			       "a log of MangoHud, intel_gpu_top or another monitor", error);
}

/* A sample holds for its duration, so the curve is a staircase, broken at each gap. */
static bool
add_samples(Curve *curve, const Sampled *sampled, size_t row, GError **error)
{
	g_autoptr(Cursor) cursor =
		store_stream(sampled->run.store, "present/plot/run_plots:samples",
			     BIND({ "run", integer_value(sampled->run.id) },
				  { "metric", *table_cell(sampled->series, row, "metric") },
				  { "source", *table_cell(sampled->series, row, "source") }),
			     error);
	Point end = { NAN, NAN };

	while (cursor && cursor_next(cursor)) {
		Point start = { value_real(&cursor->row[0]) - sampled->origin_ns,
				value_real(&cursor->row[1]) };

		if (curve->points->len)
			curve_add(curve, fmin(end.x, start.x), end.y);
		if (start.x - end.x > SHORTEST_GAP_NS)
			curve_add(curve, (end.x + start.x) / 2, NAN);
		curve_add(curve, start.x, start.y);
		end = (Point){ start.x + value_real(&cursor->row[2]), start.y };
	}
	if (!isnan(end.x))
		curve_add(curve, end.x, end.y);
	return cursor && cursor_finish(cursor, error);
}

/* A curve has one hue in every plot: the place of its name among @names. */
static int
hue_of(GPtrArray *names, const char *name)
{
	guint place = names->len;

	if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, &place))
		g_ptr_array_add(names, g_strdup(name));
	return (int)place;
}

static bool
add_metric(Figure *figure, const GArray *runs, GPtrArray *names, const char *metric, GError **error)
{
	Plot *plot =
		figure_add_plot(figure, metric, (Axis){ "time since the first sample", "ns" },
				(Axis){ .unit = metric_from_name(metric).unit, .from_zero = true });

	for (size_t i = 0; i < runs->len; i++) {
		const Sampled *sampled = &g_array_index(runs, Sampled, i);

		for (size_t row = 0; row < sampled->series->rows; row++) {
			const char *source = table_text(sampled->series, row, "source");
			g_autofree char *name =
				*source ? g_strdup_printf("%s (%s)", source, sampled->run.name)
					: g_strdup(sampled->run.title);

			if (same_text(table_text(sampled->series, row, "metric"), metric) &&
			    !add_samples(plot_add_curve(plot, name, MARK_LINE, hue_of(names, name)),
					 sampled, row, error))
				return false;
		}
	}
	return true;
}

static bool
choose_metrics(const char *asked, const GPtrArray *known, GPtrArray *chosen, Table *remarks,
	       GError **error)
{
	g_autoptr(GRegex) pattern = pattern_new(asked ? asked : USUAL_METRICS, error);
	g_autoptr(GString) others = g_string_new(NULL);

	if (!pattern)
		return false;
	for (size_t i = 0; i < known->len; i++)
		if (chosen->len < MOST_PLOTS && g_regex_match(pattern, known->pdata[i], 0, NULL))
			g_ptr_array_add(chosen, known->pdata[i]);
		else
			g_string_append_printf(others, "%s%s", others->len ? ", " : "",
					       (char *)known->pdata[i]);
	if (!chosen->len && !asked)
		return choose_metrics("", known, chosen, remarks, error);
	if (others->len && (!asked || chosen->len == MOST_PLOTS))
		table_note(remarks, "--metric also takes: %s", others->str);
	return chosen->len ||
	       fail(error, ERROR_USAGE, "no metric matches '%s'; there is: %s", asked, others->str);
}

Figure *
plot_samples(const PlotRequest *request, GError **error)
{
	g_autoptr(Figure) figure = figure_new();
	g_autoptr(GArray) runs = g_array_new(FALSE, TRUE, sizeof(Sampled));
	g_autoptr(GPtrArray) known = g_ptr_array_new();
	g_autoptr(GPtrArray) chosen = g_ptr_array_new();
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

	g_array_set_clear_func(runs, (GDestroyNotify)sampled_release);
	for (guint i = 0; request->selections[i]; i++) {
		g_array_set_size(runs, i + 1);
		if (!open_sampled(&g_array_index(runs, Sampled, i), request->selections[i], known,
				  figure->remarks, error))
			return NULL;
	}
	if (!choose_metrics(request->metrics, known, chosen, figure->remarks, error))
		return NULL;
	for (size_t i = 0; i < chosen->len; i++)
		if (!add_metric(figure, runs, names, chosen->pdata[i], error))
			return NULL;
	return g_steal_pointer(&figure);
}
