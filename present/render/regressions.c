/* One cause, one line. */
#include "framehouse/layouts.h"

#include <inttypes.h>

#define MOST_NAMED 3

/* All ids, so that they can be given to `triage`. */
static char *
list_ids(const Table *events, size_t first, size_t end)
{
	GString *ids = g_string_new(NULL);

	for (size_t row = first; row < end; row++)
		g_string_append_printf(ids, "%s%" PRId64, row > first ? " " : "",
				       table_integer(events, row, "id"));
	return g_string_free(ids, FALSE);
}

/* NULL if the rows have none. */
static char *
list_names(const Table *events, size_t first, size_t end, const char *column)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	GString *names = g_string_new(NULL);

	for (size_t row = first; row < end; row++) {
		const char *name = table_text(events, row, column);

		if (name && g_hash_table_add(seen, (char *)name) &&
		    g_hash_table_size(seen) <= MOST_NAMED)
			g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
	}
	if (g_hash_table_size(seen) > MOST_NAMED)
		g_string_append_printf(names, " and %u more", g_hash_table_size(seen) - MOST_NAMED);
	return g_string_free(names, names->len == 0);
}

static size_t
largest_change(const Table *events, size_t first, size_t end)
{
	size_t largest = first;

	for (size_t row = first; row < end; row++)
		if (fabs(table_real(events, row, "percent")) >
		    fabs(table_real(events, largest, "percent")))
			largest = row;
	return largest;
}

static void
add_line(Table *lines, const Table *events, size_t first, size_t end)
{
	static const char *const listed[] = { "device", "workload", "workload_version", "variant",
					      "mode" };
	size_t line = table_copy_row(lines, events, largest_change(events, first, end));
	g_autofree char *ids = list_ids(events, first, end);

	table_set(lines, line, "shown_id", *table_cell(lines, line, "id"));
	table_set(lines, line, "id", text_value(ids));
	for (size_t i = 0; i < G_N_ELEMENTS(listed); i++) {
		g_autofree char *names = list_names(events, first, end, listed[i]);

		table_set(lines, line, listed[i], text_value(names));
	}
	if (table_text(lines, line, "evidence"))
		table_note(lines, "%s: all workloads moved together at %s; %s", ids,
			   table_text(lines, line, "build"), table_text(lines, line, "evidence"));
	if (!table_cell(lines, line, "percent")->null)
		table_add_legend(lines, LEGEND_OF_STEPS);
	if (end - first > 1)
		table_note(lines, "a line with several ids shows the largest of their changes");
}

Table *
regressions_by_cause(const Table *events)
{
	Table *lines = table_with_columns(events->columns);
	bool any_better = false;

	table_add_column(lines, "shown_id");

	for (size_t first = 0, end; first < events->rows; first = end) {
		end = table_end_of_group(events, first, "group");
		add_line(lines, events, first, end);
		any_better |= direction_from_name(table_text(events, first, "direction")) ==
			      DIRECTION_BETTER;
	}
	lines->omitted = events->omitted;
	table_take_remarks(lines, events);
	table_hide(
		lines,
		"position builds_between unit base_value value function program shader scope workloads evidence group first_frame shown_id");
	table_hide_constant(lines, "workload_version variant mode branch");
	if (!any_better)
		table_hide(lines, "direction");
	table_hide_empty(lines);
	return lines;
}
