/* The builds in their order, and series over them. */
#include "../compare/pairing.h"

#include <inttypes.h>

#define SPARKLINE_BUILDS 40
#define BAR_WIDTH 24

Table *
query_builds(const Selection *selection, GError **error)
{
	Table *builds = store_query(
		selection->store, "query/history/history:builds",
		BIND({ "branch", text_value(selection->labels.text[LABEL_BRANCH]) }), error);

	if (!builds)
		return NULL;
	for (size_t row = 0; row < builds->rows; row++)
		if (table_cell(builds, row, "position")->null)
			table_note(builds, "a build with no position is in no series");
	if (!builds->rows)
		table_note(builds, "there are no such builds yet");
	table_hide_empty(builds);
	return builds;
}

static char *
sparkline(const Table *points)
{
	static const char *const heights[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	size_t first = points->rows > SPARKLINE_BUILDS ? points->rows - SPARKLINE_BUILDS : 0;
	double low = INFINITY, high = -INFINITY;
	GString *line = g_string_new(NULL);

	for (size_t row = first; row < points->rows; row++) {
		low = fmin(low, table_real(points, row, "value"));
		high = fmax(high, table_real(points, row, "value"));
	}
	for (size_t row = first; row < points->rows; row++)
		g_string_append(line,
				heights[lround(7 * fmin(fmax((table_real(points, row, "value") -
							      low) / (high - low),
							     0),
							1))]);
	return g_string_free(line, FALSE);
}

static char *
list_steps(const Table *points)
{
	GString *steps = g_string_new(NULL);

	for (size_t row = 0; row < points->rows; row++) {
		if (!table_text(points, row, "direction"))
			continue;
		g_string_append_printf(steps, "%s%s %s", steps->len ? ", " : "",
				       table_text(points, row, "build"),
				       table_text(points, row, "direction"));
		if (!table_cell(points, row, "step_percent")->null)
			g_string_append_printf(steps, " %+.1f%%",
					       table_real(points, row, "step_percent"));
	}
	return g_string_free(steps, !steps->len);
}

static void
add_series(Table *table, const Table *series, size_t which, const Table *points)
{
	g_autofree char *line = sparkline(points), *steps = list_steps(points);
	size_t row = table_copy_row(table, series, which);

	table_set(table, row, "builds", integer_value((int64_t)points->rows));
	table_set(table, row, "build", *table_cell(points, points->rows - 1, "build"));
	table_set(table, row, "value", *table_cell(points, points->rows - 1, "value"));
	table_set(table, row, "sparkline", text_value(line));
	table_set(table, row, "steps", text_value(steps));
}

static void
add_builds(Table *table, const Table *series, size_t which, const Table *points)
{
	double high = 0;

	for (size_t point = 0; point < points->rows; point++)
		high = fmax(high, table_real(points, point, "value"));
	for (size_t point = 0; point < points->rows; point++) {
		size_t row = table_copy_row(table, series, which);
		g_autoptr(GString) bar = g_string_new(NULL);

		for (size_t i = 0; i < points->columns->len; i++)
			table_set(table, row, points->columns->pdata[i],
				  table_row(points, point)[i]);
		for (long i = lround(BAR_WIDTH *
				     fmin(fmax(table_real(points, point, "value") / high, 0), 1));
		     i > 0; i--)
			g_string_append(bar, "▇");
		table_set(table, row, "bar", text_value(bar->str));
	}
}

static bool
fail_no_series(const Selection *selection, const Table *series, GError **error)
{
	g_autofree char *metrics = list_values(series, "metric");
	g_autoptr(Table) runs = series->rows ? NULL : selection_runs(selection, error);

	if (series->rows)
		return fail(error, ERROR_USAGE, "no metric matches; there is: %s", metrics);
	return runs &&
	       fail(error, ERROR_USAGE,
		    "those runs are in no series, which takes complete runs of a build that has a place; see 'framehouse builds'");
}

Table *
query_history(const Selection *selection, const char *pattern, bool by_build, int64_t limit,
	      GError **error)
{
	g_autoptr(GRegex) regex = pattern_new(pattern, error);
	g_autoptr(GArray) setups = regex ? selection_setups_alone(selection, error) : NULL;
	g_autoptr(Table) series =
		setups ? store_query(selection->store, "query/history/history:series",
				     BIND({ "setups", integer_list_value(setups) },
					  { "branch",
					    text_value(selection->labels.text[LABEL_BRANCH]) }),
				     error)
		       : NULL;
	g_autoptr(Table) table = table_new(
		by_build ? SETUP_COLUMNS
			" branch metric unit position build runs value bar step_percent direction event_id"
			 : SETUP_COLUMNS " branch metric unit builds build value sparkline steps");
	int64_t matched = 0;

	for (size_t row = 0; series && row < series->rows; row++) {
		if (!g_regex_match(regex, table_text(series, row, "metric"), 0, NULL) ||
		    (++matched > limit && limit))
			continue;

		g_autoptr(Table) points =
			store_query(selection->store, "query/history/history:points",
				    BIND({ "series", *table_cell(series, row, "id") }), error);

		if (!points)
			return NULL;
		(by_build ? add_builds : add_series)(table, series, row, points);
	}
	if (!series || (!matched && !fail_no_series(selection, series, error)))
		return NULL;
	if (limit && matched > limit)
		table_note(table,
			   "the first %" PRId64 " of %" PRId64 " series; --limit 0 shows all",
			   limit, matched);
	table_hide(table, by_build ? "unit position" : "unit");
	table_hide_constant(table,
			    by_build ? SETUP_COLUMNS " branch metric" : SETUP_COLUMNS " branch");
	table_hide_empty(table);
	return g_steal_pointer(&table);
}
