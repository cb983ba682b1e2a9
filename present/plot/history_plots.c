/* A metric over builds, with its repetitions and steps. */
#include "figure.h"

#include "framehouse/render.h"

static void
add_steps(Plot *plot, const Table *builds)
{
	Curve *levels = NULL;
	double level = NAN;

	for (size_t row = 0; row < builds->rows; row++) {
		const char *direction = table_text(builds, row, "direction");
		double before = table_real(builds, row, "old_level"),
		       x = fmax((double)row - 0.5, 0);

		if (!direction)
			continue;
		if (!levels) {
			levels = plot_add_curve(plot, "level", MARK_LEVEL, 0);
			curve_add(levels, 0, level = before);
		}
		curve_add(levels, x, level);
		curve_add(levels, x, level = table_real(builds, row, "new_level"));

		g_autofree char *size =
			before == 0 ? g_strdup("from 0")
				    : readable_change(table_real(builds, row, "percent"));
		g_autofree char *text = g_strdup_printf(
			"%s: %s, %s", table_text(builds, row, "build"), size, direction);

		plot_add_marker(plot, x, text, same_text(direction, "worse"));
	}
	if (levels)
		curve_add(levels, (double)builds->rows - 1, level);
}

static char *
series_title(const Table *series, size_t row)
{
	static const char *const parts[] = { "workload_version", "variant", "mode", "branch" };
	GString *title = g_string_new(NULL);

	g_string_printf(title, "%s of %s on %s", table_text(series, row, "metric"),
			table_text(series, row, "workload"), table_text(series, row, "device"));
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		const char *part = table_text(series, row, parts[i]);

		if (!same_text(part, UNKNOWN) && !same_text(part, DEFAULT_BRANCH))
			g_string_append_printf(title, ", %s", part);
	}
	return g_string_free(title, FALSE);
}

static bool
add_series(Figure *figure, Store *store, const Table *series, size_t row, GError **error)
{
	const Parameter *which = BIND({ "series", *table_cell(series, row, "series_id") });
	g_autoptr(Table) builds =
		store_query(store, "present/plot/history_plots:builds", which, error);
	g_autoptr(Table) runs =
		builds ? store_query(store, "present/plot/history_plots:repetitions", which, error)
		       : NULL;

	if (!runs)
		return false;

	g_autofree char *title = series_title(series, row);
	Plot *plot = figure_add_plot(figure, title, (Axis){ "build", "count" },
				     (Axis){ .unit = table_text(series, row, "unit") });
	Curve *repetitions = plot_add_curve(plot, "repetition", MARK_DOTS, 0);
	Curve *medians = plot_add_curve(plot, "median", MARK_LINE, 0);

	for (size_t build = 0, run = 0; build < builds->rows; build++) {
		plot_add_x_name(plot, table_text(builds, build, "build"));
		curve_add(medians, (double)build, table_real(builds, build, "value"));
		for (; run < runs->rows && table_integer(runs, run, "build_id") ==
						   table_integer(builds, build, "build_id");
		     run++)
			curve_add(repetitions, (double)build, table_real(runs, run, "value"));
	}
	add_steps(plot, builds);
	return true;
}

static Table *
series_of(const Selection *selection, GError **error)
{
	g_autoptr(Table) runs = selection_runs(selection, error);

	if (!runs)
		return NULL;

	g_autoptr(GArray) setups = table_integers(runs, "setup_id");
	g_autoptr(Table) series =
		selection_query(selection, "present/plot/history_plots:series",
				BIND({ "setups", integer_list_value(setups) }), error);

	if (series && !series->rows) {
		fail(error, ERROR_USAGE,
		     "no complete run has a build with a place, so there is no history; ingest with --build NAME");
		return NULL;
	}
	return g_steal_pointer(&series);
}

Figure *
plot_history(const PlotRequest *request, GError **error)
{
	const Selection *selection = request->selections[0];
	g_autoptr(Figure) figure = figure_new();
	g_autoptr(GRegex) pattern = pattern_new(request->metrics, error);
	g_autoptr(Table) series = pattern ? series_of(selection, error) : NULL;
	g_autoptr(GHashTable) setups = g_hash_table_new(NULL, NULL);
	size_t matching = 0;

	if (!series)
		return NULL;
	for (size_t row = 0; row < series->rows; row++) {
		bool first_of_setup = g_hash_table_add(
			setups, GSIZE_TO_POINTER(table_integer(series, row, "setup_id")));
		bool wanted =
			request->metrics
				? g_regex_match(pattern, table_text(series, row, "metric"), 0, NULL)
				: first_of_setup;

		if (wanted && ++matching <= MOST_PLOTS &&
		    !add_series(figure, selection->store, series, row, error))
			return NULL;
	}
	if (!matching) {
		fail(error, ERROR_USAGE, "no metric matches '%s'; 'framehouse history' lists them",
		     request->metrics);
		return NULL;
	}
	if (matching > MOST_PLOTS)
		table_note(
			figure->remarks,
			"these are %d of %zu series, the clearest steps first; a selector or --metric picks others",
			MOST_PLOTS, matching);
	else if (!request->metrics && series->rows > matching)
		table_note(
			figure->remarks,
			"each setup shows the metric with its clearest step; --metric picks others");
	return g_steal_pointer(&figure);
}
