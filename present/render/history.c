/* Series and the matrix as text. */
#include "framehouse/layouts.h"
#include "framehouse/render.h"

#include <inttypes.h>

#define SPARKLINE_BUILDS 40
#define BAR_WIDTH 24

/* From 0 to @most. */
static long
height_of(double value, double whole, long most)
{
	return lround((double)most * fmin(fmax(value / whole, 0), 1));
}

static void
append_change(GString *text, double percent)
{
	g_autofree char *change = readable_change(percent);

	if (!isnan(percent))
		g_string_append_printf(text, " %s", change);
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
		g_string_append(
			line,
			heights[height_of(table_real(points, row, "value") - low, high - low, 7)]);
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
		append_change(steps, table_real(points, row, "step_percent"));
	}
	return g_string_free(steps, !steps->len);
}

/* The values are shown from the point @first on, and the steps of all. */
static void
label_figures(Table *table, const Table *points, size_t first)
{
	for (size_t point = first; point < points->rows; point++)
		if (table_integer(points, point, "runs") > 1)
			table_add_legend(table, LEGEND_OF_MEDIANS);
	for (size_t point = 0; point < points->rows; point++)
		if (!table_cell(points, point, "step_percent")->null)
			table_add_legend(table, LEGEND_OF_STEPS);
}

static void
add_series(const Table *series, size_t which, const Table *points, void *table)
{
	g_autofree char *line = sparkline(points), *steps = list_steps(points);
	size_t row = table_copy_row(table, series, which);

	table_set(table, row, "builds", integer_value((int64_t)points->rows));
	table_set(table, row, "build", *table_cell(points, points->rows - 1, "build"));
	table_set(table, row, "value", *table_cell(points, points->rows - 1, "value"));
	table_set(table, row, "sparkline", text_value(line));
	table_set(table, row, "steps", text_value(steps));
	label_figures(table, points, points->rows - 1);
}

static void
add_builds(const Table *series, size_t which, const Table *points, void *table)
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
		for (long i = height_of(table_real(points, point, "value"), high, BAR_WIDTH); i > 0;
		     i--)
			g_string_append(bar, "▇");
		table_set(table, row, "bar", text_value(bar->str));
	}
	label_figures(table, points, 0);
}

Table *
history_table(const Selection *selection, const char *pattern, bool by_build, int64_t limit,
	      GError **error)
{
	g_autoptr(Table) table = table_new(
		by_build ? SETUP_COLUMNS
			" branch metric unit position build runs value bar step_percent direction event_id"
			 : SETUP_COLUMNS " branch metric unit builds build value sparkline steps");
	const HistoryQuestion question = { pattern, limit, by_build ? add_builds : add_series,
					   table };

	if (!query_history(selection, &question, &table->omitted, error))
		return NULL;
	table_hide(table, by_build ? "unit position" : "unit");
	table_hide_constant(table,
			    by_build ? SETUP_COLUMNS " branch metric" : SETUP_COLUMNS " branch");
	table_hide_empty(table);
	return g_steal_pointer(&table);
}

static char *
cell_text(const Table *matrix, size_t row)
{
	GString *text = g_string_new(table_text(matrix, row, "state"));

	if (same_text(text->str, "regressed"))
		append_change(text, table_real(matrix, row, "percent"));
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
