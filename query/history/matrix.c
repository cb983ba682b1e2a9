/* The state of one build on every device and workload. */
#include "../questions.h"

#include <inttypes.h>

/* What ran in so many builds before is expected to run again. */
#define EXPECTING_BUILDS 5

static const char *
cell_key(const Table *table, size_t row)
{
	return intern_printf("%s\n%s", table_text(table, row, "device"),
			     table_text(table, row, "workload"));
}

static Table *
combine(const Table *cells, const Table *regressions, const Table *builds, size_t chosen)
{
	Table *matrix = table_new(
		"device workload branch build state runs failed_runs event_id metric percent");
	g_autoptr(GHashTable) clearest = g_hash_table_new(NULL, NULL);

	for (size_t row = 0; row < regressions->rows; row++)
		g_hash_table_insert(clearest, (char *)cell_key(regressions, row),
				    GSIZE_TO_POINTER(row + 1));
	for (size_t row = 0; row < cells->rows; row++) {
		size_t regression =
			GPOINTER_TO_SIZE(g_hash_table_lookup(clearest, cell_key(cells, row)));
		const char *state = regression ? "regressed" : "ok";

		if (!table_integer(cells, row, "runs"))
			state = table_integer(cells, row, "failed_runs") ? "failed" : "missing";
		table_copy_row(matrix, regression ? regressions : cells,
			       regression ? regression - 1 : row);
		table_set(matrix, row, "runs", *table_cell(cells, row, "runs"));
		table_set(matrix, row, "failed_runs", *table_cell(cells, row, "failed_runs"));
		table_set(matrix, row, "branch", *table_cell(builds, chosen, "branch"));
		table_set(matrix, row, "build", *table_cell(builds, chosen, "build"));
		table_set(matrix, row, "state", text_value(state));
	}
	table_note(matrix, "build %s on %s", table_text(builds, chosen, "build"),
		   table_text(builds, chosen, "branch"));
	return matrix;
}

Table *
query_matrix(const Selection *selection, GError **error)
{
	size_t chosen = 0;
	g_autoptr(Table) builds = selection_branch_builds(selection, &chosen, error);
	g_autoptr(GArray) setups = builds ? selection_setups(selection, error) : NULL;
	g_autoptr(GArray) recent = integers_new();

	if (!setups)
		return NULL;
	for (size_t row = chosen > EXPECTING_BUILDS ? chosen - EXPECTING_BUILDS : 0; row <= chosen;
	     row++)
		if (row == chosen || !table_cell(builds, row, "position")->null)
			integers_add(recent, table_integer(builds, row, "id"));

	const Parameter *which = BIND(
		{ "build", *table_cell(builds, chosen, "id") },
		{ "builds", integer_list_value(recent) }, { "setups", integer_list_value(setups) },
		{ "branch", *table_cell(builds, chosen, "branch") },
		{ "position", integer_value(table_integer(builds, chosen, "position")) });
	g_autoptr(Table) cells =
		store_query(selection->store, "query/history/matrix:cells", which, error);
	g_autoptr(Table) regressions =
		cells ? store_query(selection->store, "query/history/matrix:regressions", which,
				    error)
		      : NULL;

	return regressions && (cells->rows || fail_no_match(selection, error))
		       ? combine(cells, regressions, builds, chosen)
		       : NULL;
}

static char *
cell_text(const Table *matrix, size_t row)
{
	GString *text = g_string_new(table_text(matrix, row, "state"));

	if (same_text(text->str, "regressed") && !table_cell(matrix, row, "percent")->null)
		g_string_append_printf(text, " %+.1f%%", table_real(matrix, row, "percent"));
	if (table_integer(matrix, row, "runs") && table_integer(matrix, row, "failed_runs"))
		g_string_append_printf(text, ", %" PRId64 " failed",
				       table_integer(matrix, row, "failed_runs"));
	return g_string_free(text, FALSE);
}

Table *
matrix_as_grid(const Table *matrix)
{
	/* The space keeps a device called "workload" apart. */
	Table *grid = table_new(NULL);
	g_autoptr(GPtrArray) devices = distinct_values(matrix, "device");

	table_add_column(grid, "workload ");
	for (size_t i = 0; i < devices->len; i++)
		table_add_column(grid, devices->pdata[i]);
	for (size_t row = 0; row < matrix->rows; row++) {
		g_autofree char *text = cell_text(matrix, row);

		if (!row || !same_text(table_text(matrix, row, "workload"),
				       table_text(matrix, row - 1, "workload")))
			table_set(grid, table_add_empty_row(grid), "workload ",
				  *table_cell(matrix, row, "workload"));
		table_set(grid, grid->rows - 1, table_text(matrix, row, "device"),
			  text_value(text));
	}
	table_take_remarks(grid, matrix);
	return grid;
}
