/* A shader for people: its sources as they are written, and a table for each other section. */
#include "framehouse/layouts.h"
#include "framehouse/render.h"

static void
write_sources(const Table *shader, size_t first, size_t end, FILE *out)
{
	for (size_t row = first; row < end; row++) {
		const char *source = table_text(shader, row, "source");
		g_autofree char *trimmed = g_strchomp(
			g_strdup(source ? source : "// The trace does not have its source."));
		g_autofree char *safe = readable_lines(trimmed);

		(void)fprintf(out, "%s// %s shader %s\n%s\n", row > first ? "\n" : "",
			      table_text(shader, row, "stage"), table_text(shader, row, "shader"),
			      safe);
	}
}

/* A column for each statistic, and a row for each build and stage. */
static Table *
statistics_as_grid(const Table *shader, size_t first, size_t end)
{
	Table *grid = table_new("device workload workload_version variant branch stage build");

	for (size_t start = first, next; start < end; start = next) {
		size_t row = table_copy_row(grid, shader, start);

		next = table_end_of_group(
			shader, start,
			"device workload workload_version variant branch stage build");
		for (size_t each = start; each < next; each++) {
			const char *metric = table_text(shader, each, "metric");

			if (table_find_column(grid, metric) < 0)
				table_add_column(grid, metric);
			table_set(grid, row, metric, *table_cell(shader, each, "value"));
		}
	}
	table_hide_constant(grid, "workload workload_version variant branch");
	return grid;
}

static Table *
rows_of(const Table *shader, size_t first, size_t end)
{
	Table *rows = table_with_columns(shader->columns);

	for (size_t row = first; row < end; row++)
		table_copy_row(rows, shader, row);
	table_hide(rows, "section");
	table_hide_constant(rows, "workload_version variant mode branch");
	if (!table_cell(rows, 0, "runs")->null)
		table_hide(rows, "shader");
	table_hide_empty(rows);
	return rows;
}

Table *
layout_shader_section(const Table *shader, size_t first, size_t end)
{
	if (same_text(table_text(shader, first, "section"), "statistics"))
		return statistics_as_grid(shader, first, end);
	return rows_of(shader, first, end);
}

void
render_shader(const Table *shader, FILE *out)
{
	for (size_t first = 0, end; first < shader->rows; first = end) {
		const char *section = table_text(shader, first, "section");

		end = table_end_of_group(shader, first, "section");
		if (first)
			(void)fputc('\n', out);
		if (same_text(section, "source")) {
			write_sources(shader, first, end, out);
			continue;
		}

		g_autoptr(Table) rows = layout_shader_section(shader, first, end);

		render_table(rows, RENDER_ALIGNED, out);
	}
}
