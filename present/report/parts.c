#include "report.h"

#include "framehouse/render.h"

void
part_open(GString *html, const char *id)
{
	g_string_append_printf(html, "<script type=\"application/json\" id=\"%s\">{", id);
}

void
part_close(GString *html)
{
	g_string_append(html, "}</script>\n");
}

/* A comma, unless an object or an array has just been opened. */
static void
separate(GString *json)
{
	if (!strchr("{[", json->str[json->len - 1]))
		g_string_append_c(json, ',');
}

void
part_add_name(GString *html, const char *name)
{
	separate(html);
	append_json(html, ROW(text_value(name)));
	g_string_append_c(html, ':');
}

static void
add_texts(GString *json, const char *name, const GPtrArray *texts)
{
	part_add_name(json, name);
	g_string_append_c(json, '[');
	for (size_t i = 0; i < texts->len; i++) {
		g_autofree char *safe = printable(texts->pdata[i]);

		separate(json);
		append_json(json, ROW(text_value(safe)));
	}
	g_string_append_c(json, ']');
}

static void
append_number(GString *json, const Value *cell)
{
	double real = value_real(cell);

	if (cell->type == VALUE_REAL && isfinite(real))
		g_string_append_printf(
			json, fabs(real) >= 1e6 && fabs(real) < 1e15 ? "%.0f" : "%.7g", real);
	else
		append_json(json, cell);
}

/* A text is its place in the column's list of them. The last cell stands for all that follow. */
static void
add_column(GString *json, const Table *table, size_t column)
{
	g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) texts = g_ptr_array_new();
	size_t rows = table->rows;

	while (rows > 1 &&
	       same_value(&table_row(table, rows - 1)[column], &table_row(table, rows - 2)[column]))
		rows--;
	separate(json);
	g_string_append(json, "{\"cells\":[");
	for (size_t row = 0; row < rows; row++) {
		const Value *cell = &table_row(table, row)[column];
		char *text = (char *)value_text(cell);

		if (text && !g_hash_table_contains(places, text)) {
			g_hash_table_insert(places, text, GUINT_TO_POINTER(texts->len));
			g_ptr_array_add(texts, text);
		}
		separate(json);
		append_number(json, text ? ROW(integer_value(GPOINTER_TO_UINT(
						   g_hash_table_lookup(places, text))))
					 : cell);
	}
	g_string_append_c(json, ']');
	if (texts->len)
		add_texts(json, "texts", texts);
	g_string_append_c(json, '}');
}

void
part_add_table(GString *html, const char *name, const Table *table)
{
	part_add_name(html, name);
	g_string_append_printf(html, "{\"rows\":%zu", table->rows);
	add_texts(html, "columns", table->columns);
	add_texts(html, "hidden", table->hidden);
	add_texts(html, "notes", table->notes);
	add_texts(html, "warnings", table->warnings);
	g_string_append(html, ",\"values\":[");
	for (size_t column = 0; column < table->columns->len; column++)
		add_column(html, table, column);
	g_string_append(html, "]}");
}

bool
part_take_table(GString *html, const char *name, Table *table)
{
	if (!table)
		return false;
	part_add_table(html, name, table);
	table_free(table);
	return true;
}
