/* The builds in their order, and series over them. */
#include "../select/selecting.h"

#include "framehouse/history.h"

Table *
query_builds(const Selection *selection, GError **error)
{
	Table *builds = selection_query(selection, "query/history/history:builds", NULL, error);

	if (!builds)
		return NULL;
	for (size_t row = 0; row < builds->rows; row++)
		if (table_cell(builds, row, "position")->null)
			table_note(builds, "a build with no position is in no series");
	if (!builds->rows)
		table_note(builds, "there are no such builds yet");
	return builds;
}

static bool
fail_no_series(const Selection *selection, const Table *series, GError **error)
{
	if (series->rows) {
		g_autofree char *metrics = list_values(series, "metric");

		return fail(error, ERROR_USAGE, "no metric matches; there is: %s", metrics);
	}

	g_autoptr(Table) runs = selection_runs(selection, error);

	if (!runs)
		return false;
	return fail(
		error, ERROR_USAGE,
		"those runs are in no series, which takes complete runs of a build that has a place; see 'framehouse builds'");
}

static Table *
read_series(const Selection *selection, GError **error)
{
	g_autoptr(GArray) setups = selection_setups_alone(selection, error);

	if (!setups)
		return NULL;
	return selection_query(selection, "query/history/history:series",
			       BIND({ "setups", integer_list_value(setups) }), error);
}

bool
query_history(const Selection *selection, const HistoryQuestion *question, size_t *omitted,
	      GError **error)
{
	g_autoptr(GRegex) regex = pattern_new(question->pattern, error);

	if (!regex)
		return false;

	g_autoptr(Table) series = read_series(selection, error);
	int64_t visited = 0;

	if (!series)
		return false;
	for (size_t row = 0; row < series->rows; row++) {
		if (!g_regex_match(regex, table_text(series, row, "metric"), 0, NULL))
			continue;
		if (question->limit && visited == question->limit) {
			++*omitted;
			continue;
		}

		g_autoptr(Table) points = store_query(
			selection->store, "query/history/history:points",
			BIND({ "series", *table_cell(series, row, "series_id") }), error);

		if (!points)
			return false;
		/* Until it is fitted, a series may be of builds that have gone. */
		if (points->rows)
			question->visit(series, row, points, question->data);
		visited++;
	}
	return visited || fail_no_series(selection, series, error);
}
