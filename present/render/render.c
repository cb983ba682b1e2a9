#include "framehouse/render.h"

#include <inttypes.h>

/* A streamed result is aligned so many rows at a time. */
#define PAGE_ROWS 10000

typedef struct {
	RenderFormat format;
	FILE *out;
	GPtrArray *keys; /* for JSON: the columns' names, quoted and made distinct */
	size_t *widths;
	size_t rows_written;
	GString *line;
} Renderer;

/* The fewest digits that give the same double back. */
static void
append_real(GString *text, double value)
{
	static const char *const formats[] = { "%.15g", "%.16g", "%.17g" };
	char digits[G_ASCII_DTOSTR_BUF_SIZE];

	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (g_ascii_strtod(g_ascii_formatd(digits, sizeof(digits), formats[i], value),
				   NULL) == value)
			break;
	g_string_append(text, digits);
}

static void
append_hexadecimal(GString *text, const Value *value)
{
	for (size_t i = 0; i < value->bytes.size; i++)
		g_string_append_printf(text, "%02x", ((const uint8_t *)value->bytes.data)[i]);
}

static void
append_json_text(GString *json, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);

		if (character == '"' || character == '\\')
			g_string_append_printf(json, "\\%c", *at);
		else if (character == '<' || g_unichar_iscntrl(character))
			g_string_append_printf(json, "\\u%04x", character);
		else
			g_string_append_unichar(json, character);
	}
}

void
append_json(GString *json, const Value *value)
{
	if (value->null || (value->type == VALUE_REAL && !isfinite(value->real))) {
		g_string_append(json, "null");
	} else if (value->type == VALUE_INTEGER) {
		g_string_append_printf(json, "%" PRId64, value->integer);
	} else if (value->type == VALUE_REAL) {
		append_real(json, value->real);
	} else {
		g_string_append_c(json, '"');
		if (value->type == VALUE_TEXT)
			append_json_text(json, value->text);
		else
			append_hexadecimal(json, value);
		g_string_append_c(json, '"');
	}
}

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
static void
append_csv_text(GString *line, const char *text)
{
	g_autofree char *safe = printable(text);
	bool quoted = !*safe || strpbrk(safe, "\",;");
	char first = safe[strspn(safe, " ")];

	g_string_append(line, quoted ? "\"" : "");
	g_string_append(line, first && strchr("=+-@", first) ? "'" : "");
	for (const char *c = safe; *c; c++)
		g_string_append_len(line, *c == '"' ? "\"\"" : c, *c == '"' ? 2 : 1);
	g_string_append(line, quoted ? "\"" : "");
}

static void
append_csv(GString *line, const Value *value)
{
	if (value->null)
		return;
	if (value->type == VALUE_TEXT)
		append_csv_text(line, value->text);
	else if (value->type == VALUE_BYTES)
		append_hexadecimal(line, value);
	else if (value->type == VALUE_REAL)
		append_real(line, value->real);
	else
		append_json(line, value);
}

static void
write_line(Renderer *renderer, const char *end)
{
	g_string_append(renderer->line, end);
	(void)fwrite(renderer->line->str, 1, renderer->line->len, renderer->out);
	g_string_truncate(renderer->line, 0);
}

static void
add_key(GPtrArray *keys, const char *column)
{
	for (int repeat = 1;; repeat++) {
		g_autofree char *name =
			repeat > 1 ? g_strdup_printf("%s_%d", column, repeat) : g_strdup(column);
		g_autoptr(GString) key = g_string_new(NULL);

		append_json(key, ROW(text_value(name)));
		if (!g_ptr_array_find_with_equal_func(keys, key->str, g_str_equal, NULL)) {
			g_ptr_array_add(keys, g_strdup(key->str));
			return;
		}
	}
}

static Renderer
renderer_start(const GPtrArray *columns, RenderFormat format, FILE *out)
{
	Renderer renderer = { format,
			      out,
			      g_ptr_array_new_with_free_func(g_free),
			      g_new0(size_t, columns->len),
			      0,
			      g_string_new(NULL) };

	for (size_t i = 0; i < columns->len; i++) {
		add_key(renderer.keys, columns->pdata[i]);
		if (format == RENDER_CSV) {
			append_csv_text(renderer.line, columns->pdata[i]);
			write_line(&renderer, i + 1 < columns->len ? "," : "\n");
		}
	}
	return renderer;
}

/* A result that failed halfway is left unclosed, so that no parser takes it for whole. */
static void
renderer_finish(Renderer *renderer, bool whole)
{
	if (renderer->format == RENDER_JSON && whole)
		write_line(renderer, renderer->rows_written ? "\n]\n" : "[]\n");
	g_ptr_array_unref(renderer->keys);
	g_free(renderer->widths);
	g_string_free(renderer->line, TRUE);
}

static void
write_record(Renderer *renderer, const Value *row)
{
	bool json = renderer->format == RENDER_JSON;

	if (json)
		g_string_append(renderer->line, renderer->rows_written ? ",\n{" : "[\n{");
	for (size_t i = 0; i < renderer->keys->len; i++) {
		if (i > 0)
			g_string_append(renderer->line, json ? ", " : ",");
		if (json) {
			g_string_append(renderer->line, renderer->keys->pdata[i]);
			g_string_append(renderer->line, ": ");
			append_json(renderer->line, &row[i]);
		} else {
			append_csv(renderer->line, &row[i]);
		}
	}
	write_line(renderer, json ? "}" : "\n");
	renderer->rows_written++;
}

static size_t
display_width(const char *text)
{
	size_t width = 0;

	for (; *text; text = g_utf8_next_char(text)) {
		gunichar character = g_utf8_get_char(text);

		if (g_unichar_iswide(character))
			width += 2;
		else if (!g_unichar_iszerowidth(character))
			width++;
	}
	return width;
}

/* Each cell shows its unit, so the heading drops it. */
static char *
heading_of(const char *column)
{
	char *heading = printable(column);

	if (g_str_has_suffix(heading, "_ns"))
		heading[strlen(heading) - strlen("_ns")] = '\0';
	return heading;
}

static bool
holds_numbers(const Table *table, size_t column)
{
	for (size_t row = 0; row < table->rows; row++)
		if (value_text(&table_row(table, row)[column]))
			return false;
	return true;
}

static void
write_aligned(Renderer *renderer, const Table *table)
{
	const size_t columns = table->columns->len;
	g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
	g_autofree bool *on_right = g_new(bool, columns);

	for (size_t column = 0; column < columns; column++) {
		on_right[column] = holds_numbers(table, column);
		if (!renderer->rows_written)
			g_ptr_array_add(cells, heading_of(table->columns->pdata[column]));
	}
	for (size_t cell = 0; cell < table->rows * columns; cell++)
		g_ptr_array_add(cells, readable_cell(table, cell / columns, cell % columns));
	for (size_t cell = 0; cell < cells->len; cell++)
		renderer->widths[cell % columns] =
			MAX(renderer->widths[cell % columns], display_width(cells->pdata[cell]));
	for (size_t cell = 0; cell < cells->len; cell++) {
		size_t column = cell % columns;
		int padding = (int)(renderer->widths[column] - display_width(cells->pdata[cell]));

		if (!g_ptr_array_find_with_equal_func(table->hidden, table->columns->pdata[column],
						      g_str_equal, NULL))
			g_string_append_printf(
				renderer->line, "%*s%s%*s  ", on_right[column] ? padding : 0, "",
				(char *)cells->pdata[cell], on_right[column] ? 0 : padding, "");
		if (column + 1 == columns) {
			g_string_truncate(renderer->line, strlen(g_strchomp(renderer->line->str)));
			write_line(renderer, "\n");
		}
	}
	renderer->rows_written += table->rows;
}

void
render_table(const Table *table, RenderFormat format, FILE *out)
{
	Renderer renderer = renderer_start(table->columns, format, out);

	if (format == RENDER_ALIGNED)
		write_aligned(&renderer, table);
	else
		for (size_t row = 0; row < table->rows; row++)
			write_record(&renderer, table_row(table, row));
	renderer_finish(&renderer, true);
}

/* Returns whether there may be more. */
static bool
write_page(Renderer *renderer, Cursor *cursor)
{
	g_autoptr(Table) page = table_with_columns(cursor->columns);

	while (page->rows < PAGE_ROWS && cursor_next(cursor))
		table_add_row(page, cursor->row);
	if (!cursor->error)
		write_aligned(renderer, page);
	return page->rows == PAGE_ROWS;
}

bool
render_cursor(Cursor *cursor, RenderFormat format, FILE *out, GError **error)
{
	Renderer renderer = renderer_start(cursor->columns, format, out);

	if (format == RENDER_ALIGNED) {
		while (write_page(&renderer, cursor))
			continue;
	} else {
		while (cursor_next(cursor))
			write_record(&renderer, cursor->row);
	}
	renderer_finish(&renderer, !cursor->error);
	return cursor_finish(cursor, error);
}
