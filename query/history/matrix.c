/* The state of one build, or of each line's newest, on every device and workload. */
#include "../select/selecting.h"
#include "lines.h"

#include "framehouse/history.h"

#define COLUMNS                                                                                    \
	"device workload branch build state runs failed_runs event_id metric percent setup_id build_id"

static Table *
cells_at(Store *store, const Table *builds, size_t row, const GArray *setups, GError **error)
{
	return store_query(
		store, "query/history/matrix:cells",
		BIND({ "build", *table_cell(builds, row, "build_id") },
		     { "setups", integer_list_value(setups) },
		     { "branch", *table_cell(builds, row, "branch") },
		     { "position", integer_value(table_integer(builds, row, "position")) }),
		error);
}

static Table *
cells_of_line(Store *store, const Table *lines, size_t first, size_t end, const GArray *setups,
	      GError **error)
{
	g_autoptr(GPtrArray) devices = g_ptr_array_new();

	for (size_t row = first; row < end; row++)
		g_ptr_array_add(devices, (char *)table_text(lines, row, "device"));

	g_autoptr(Table) theirs = store_query(store, "query/history/matrix:setups_of_devices",
					      BIND({ "setups", integer_list_value(setups) },
						   { "devices", text_list_value(devices) }),
					      error);
	g_autoptr(GArray) ids = theirs ? table_integers(theirs, "id") : NULL;

	return ids ? cells_at(store, lines, first, ids, error) : NULL;
}

static int
compare_cells(const void *a, const void *b, void *cells)
{
	size_t one = (size_t) * (const int64_t *)a, other = (size_t) * (const int64_t *)b;
	int order =
		strcmp(table_text(cells, one, "workload"), table_text(cells, other, "workload"));

	return order ? order
		     : strcmp(table_text(cells, one, "device"), table_text(cells, other, "device"));
}

static Table *
by_workload(const Table *cells)
{
	g_autoptr(GArray) rows = integers_new();
	Table *sorted = table_new(COLUMNS);

	for (size_t row = 0; row < cells->rows; row++)
		integers_add(rows, (int64_t)row);
	g_array_sort_with_data(rows, compare_cells, (Table *)cells);
	for (size_t i = 0; i < rows->len; i++)
		table_add_row(sorted, table_row(cells, (size_t)integer_at(rows, i)));
	table_take_remarks(sorted, cells);
	return sorted;
}

static Table *
newest_cells(Store *store, const char *branch, const GArray *setups, GError **error)
{
	g_autoptr(Table) lines = find_lines(store, branch, error);
	g_autoptr(Table) all = table_new(COLUMNS);

	if (!lines)
		return NULL;
	for (size_t first = 0, end; first < lines->rows; first = end) {
		end = table_end_of_group(lines, first, "build_id");
		if (!same_text(table_text(lines, first, "branch"), branch))
			continue;

		g_autoptr(Table) cells = cells_of_line(store, lines, first, end, setups, error);

		if (!cells)
			return NULL;
		if (end - first == lines->rows)
			return g_steal_pointer(&cells);

		g_autofree char *devices = list_values(cells, "device");

		for (size_t row = 0; row < cells->rows; row++)
			table_add_row(all, table_row(cells, row));
		if (cells->rows)
			table_note(all, "build %s on %s for %s", table_text(lines, first, "build"),
				   branch, devices);
	}
	return by_workload(all);
}

Table *
query_matrix(const Selection *selection, GError **error)
{
	g_autoptr(Table) build = selection_one_build(selection, error);

	if (!build)
		return NULL;

	g_autoptr(GArray) setups = selection_setups(selection, error);

	if (!setups)
		return NULL;

	const char *branch = table_text(build, 0, "branch");
	g_autoptr(Table) matrix = selection->values[LABEL_BUILD]
					  ? cells_at(selection->store, build, 0, setups, error)
					  : newest_cells(selection->store, branch, setups, error);

	if (!matrix)
		return NULL;
	if (!matrix->rows) {
		fail_no_match(selection, error);
		return NULL;
	}
	if (!matrix->notes->len)
		table_note(matrix, "build %s on %s", table_text(matrix, 0, "build"), branch);
	return g_steal_pointer(&matrix);
}
