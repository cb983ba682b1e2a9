/* Changes, one line for each event, with what is most to blame. */
#include "../compare/explain.h"

#include <inttypes.h>

#define MOST_BETWEEN_NAMED 4

static Selection *
select_build(Store *store, const Table *events, size_t row, const char *column)
{
	Selection *selection = selection_new(store);

	selection->labels = labels_of_row(events, row);
	selection->labels.text[LABEL_BUILD] = intern(table_text(events, row, column));
	selection->mode = intern(table_text(events, row, "mode"));
	return selection;
}

/* A change in start-up alone is blamed on start-up; any other on whatever changed most clearly. */
static size_t
most_to_blame(const Table *culprits, const char *metric)
{
	for (size_t row = 0; g_str_has_prefix(metric, "startup") && row < culprits->rows; row++)
		if (same_text(table_text(culprits, row, "phase"), "start-up"))
			return row;
	return 0;
}

static char *
describe_culprit(const Table *culprits, size_t row)
{
	const char *function = table_text(culprits, row, "function"),
		   *process = table_text(culprits, row, "process");
	const char *phase = table_text(culprits, row, "phase"),
		   *cause = table_text(culprits, row, "cause");

	if (!function)
		return g_strdup_printf("%s on %s: %s", process ? process : "an unknown process",
				       table_text(culprits, row, "engine"), cause);
	return g_strdup_printf(
		"%s, program %" PRId64 ": %s (%s%s%s)", function,
		table_integer(culprits, row, "program"), cause, table_text(culprits, row, "clock"),
		same_text(phase, "steady") ? "" : " ", same_text(phase, "steady") ? "" : phase);
}

static bool
add_culprit(Store *store, Table *events, size_t row, GError **error)
{
	if (same_text(table_text(events, row, "mode"), "result"))
		return true;

	g_autoptr(Selection) good = select_build(store, events, row, "previous_build"),
			     bad = select_build(store, events, row, "build");
	g_autoptr(Pairing) pairing = pairing_new(good, bad, events, error);

	if (!pairing || !pairing->pairs->len)
		return pairing != NULL;

	g_autoptr(Table) culprits =
		explain_pair(&g_array_index(pairing->pairs, Pair, 0), CLOCK_EITHER, NULL, error);

	if (culprits && culprits->rows) {
		size_t top = most_to_blame(culprits, table_text(events, row, "metric"));
		g_autofree char *culprit = describe_culprit(culprits, top);

		table_set(events, row, "culprit", text_value(culprit));
		table_set(events, row, "function", *table_cell(culprits, top, "function"));
		table_set(events, row, "program", *table_cell(culprits, top, "program"));
	}
	return culprits != NULL;
}

static bool
add_builds_between(Store *store, Table *events, size_t row, GError **error)
{
	if (table_integer(events, row, "builds_between") <= 0)
		return true;

	g_autoptr(Table) builds =
		store_query(store, "query/history/regressions:between",
			    BIND({ "branch", *table_cell(events, row, "branch") },
				 { "position", *table_cell(events, row, "position") },
				 { "count", *table_cell(events, row, "builds_between") }),
			    error);
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t i = 0; builds && i < builds->rows; i++) {
		if (builds->rows <= MOST_BETWEEN_NAMED || i == 0 || i + 1 == builds->rows)
			g_string_append_printf(names, "%s%s", i ? " " : "",
					       table_text(builds, i, "build"));
		else if (i == 1)
			g_string_append_printf(names, " (%zu more)", builds->rows - 2);
	}
	table_set(events, row, "between", text_value(names->str));
	return builds != NULL;
}

/* The changes come by event, the clearest first. */
static void
add_events(Table *events, const Table *changes, const char *build)
{
	for (size_t first = 0, end = 0; first < changes->rows; first = end) {
		while (end < changes->rows &&
		       table_integer(changes, end, "id") == table_integer(changes, first, "id"))
			end++;
		if (!build || same_text(build, table_text(changes, first, "build")))
			table_set(events, table_copy_row(events, changes, first), "metrics",
				  integer_value((int64_t)(end - first)));
	}
}

static Table *
read_changes(const Selection *selection, bool all, GError **error)
{
	Parameter names[LABEL_COUNT + 3] = { [LABEL_COUNT] = { "mode",
							       text_value(selection->mode) },
					     { "all", integer_value(all) } };

	for (int label = 0; label < LABEL_COUNT; label++)
		names[label] = (Parameter){ label_names[label],
					    text_value(selection->labels.text[label]) };
	return store_query(selection->store, "query/history/regressions:changes", names, error);
}

Table *
query_regressions(const Selection *selection, bool all, int64_t limit, GError **error)
{
	g_autoptr(GArray) setups = selection_setups_alone(selection, error);
	g_autoptr(Table) changes = setups ? read_changes(selection, all, error) : NULL;
	g_autoptr(Table) events = table_new(
		"id " SETUP_COLUMNS
		" branch previous_build between build position builds_between metric unit "
		"base_value value percent direction metrics state undone_by culprit function program note bug");

	if (!changes)
		return NULL;
	add_events(events, changes, selection->labels.text[LABEL_BUILD]);
	table_rank_by(events, "position");
	table_limit(events, limit);
	for (size_t row = 0; row < events->rows; row++)
		if (!add_builds_between(selection->store, events, row, error) ||
		    !add_culprit(selection->store, events, row, error))
			return NULL;
	if (!events->rows)
		table_note(events, all ? "no changes" : "no open regressions");
	table_hide(events, "position builds_between unit base_value value function program");
	table_hide(events, all ? NULL : "direction");
	table_hide_constant(events, "workload_version variant mode branch");
	table_hide_empty(events);
	return g_steal_pointer(&events);
}
