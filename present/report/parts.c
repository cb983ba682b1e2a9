/* Tables as members of a part, in the form that web/data.js reads. */
#include "report.h"

#include "framehouse/render.h"

#define MOST_ROWS 50
#define CHART_SLOTS 500

Parts
parts_new(void)
{
	return (Parts){ g_string_new(NULL), table_new(NULL),
			g_ptr_array_new_with_free_func(g_free) };
}

void
parts_release(Parts *parts)
{
	if (parts->json)
		g_string_free(parts->json, TRUE);
	table_free(parts->remarks);
	g_ptr_array_unref(parts->shaders);
}

/* A comma, unless an object or an array has just been opened. */
static void
separate(GString *json)
{
	if (!strchr("{[", json->str[json->len - 1]))
		g_string_append_c(json, ',');
}

static void
append_text(GString *json, const char *text)
{
	g_autofree char *safe = readable_lines(text);

	append_json(json, ROW(text_value(safe)));
}

static void
append_cell(GString *json, const Value *cell)
{
	double real = value_real(cell);

	if (value_text(cell))
		append_text(json, cell->text);
	else if (cell->type == VALUE_REAL && isfinite(real))
		g_string_append_printf(
			json, fabs(real) >= 1e6 && fabs(real) < 1e15 ? "%.0f" : "%.7g", real);
	else
		append_json(json, cell);
}

/* Starts a member. */
static void
add_name(Parts *parts, const char *name)
{
	separate(parts->json);
	append_text(parts->json, name);
	g_string_append_c(parts->json, ':');
}

void
part_add_value(Parts *parts, const char *name, Value value)
{
	add_name(parts, name);
	append_cell(parts->json, &value);
}

/* An empty list is left out. */
static void
add_texts(Parts *parts, const char *name, const GPtrArray *texts)
{
	if (!texts->len)
		return;
	add_name(parts, name);
	g_string_append_c(parts->json, '[');
	for (size_t i = 0; i < texts->len; i++) {
		separate(parts->json);
		append_text(parts->json, texts->pdata[i]);
	}
	g_string_append_c(parts->json, ']');
}

/* A text is its place in the column's list of them. The last cell stands for all that follow. */
static void
add_column(Parts *parts, const Table *table, size_t column)
{
	g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) texts = g_ptr_array_new();
	const char *unit = unit_of_column(table, table->columns->pdata[column]);
	GString *json = parts->json;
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
		append_cell(json, text ? ROW(integer_value(GPOINTER_TO_UINT(
						 g_hash_table_lookup(places, text))))
				       : cell);
	}
	g_string_append_c(json, ']');
	add_texts(parts, "texts", texts);
	if (unit)
		part_add_value(parts, "unit", text_value(unit));
	g_string_append_c(json, '}');
}

void
part_add_table(Parts *parts, const char *name, const Table *table)
{
	add_name(parts, name);
	g_string_append_printf(parts->json, "{\"rows\":%zu", table->rows);
	add_texts(parts, "legend", table->legend);
	add_texts(parts, "notes", table->notes);
	add_texts(parts, "warnings", table->warnings);
	if (table->omitted)
		part_add_value(parts, "omitted", integer_value((int64_t)table->omitted));
	if (table->rows) {
		add_texts(parts, "columns", table->columns);
		add_texts(parts, "hidden", table->hidden);
		g_string_append(parts->json, ",\"values\":[");
		for (size_t column = 0; column < table->columns->len; column++)
			add_column(parts, table, column);
		g_string_append_c(parts->json, ']');
	}
	g_string_append_c(parts->json, '}');
}

bool
part_take_table(Parts *parts, const char *name, Table *table)
{
	if (!table)
		return false;
	part_add_table(parts, name, table);
	table_free(table);
	return true;
}

Table *
first_rows(Table *table)
{
	if (!table)
		return NULL;
	table_limit(table, MOST_ROWS);
	if (table->omitted)
		table_note(table, "these are the first %zu of %zu rows", table->rows,
			   table->rows + table->omitted);
	return table;
}

Table *
mention_shaders(Parts *parts, Table *table, size_t rows)
{
	if (!table || table_find_column(table, "shader") < 0)
		return table;
	for (size_t row = 0; row < MIN(table->rows, rows); row++)
		if (table_text(table, row, "shader"))
			g_ptr_array_add(parts->shaders, g_strdup(table_text(table, row, "shader")));
	return table;
}

Table *
thinned_points(Figure *figure)
{
	if (!figure)
		return NULL;
	figure_thin(figure, CHART_SLOTS);

	Table *points = figure_points_and_breaks(figure);

	for (size_t i = 0; i < figure->remarks->warnings->len; i++)
		table_warn(points, "%s", (char *)figure->remarks->warnings->pdata[i]);
	figure_free(figure);
	return points;
}

Table *
table_or_reason(Table *table, GError **cause, GError **error)
{
	if (table)
		return table;
	if (!error_is(*cause, ERROR_USAGE)) {
		g_propagate_error(error, g_steal_pointer(cause));
		return NULL;
	}
	table = table_new(NULL);
	table_note(table, "%s", (*cause)->message);
	g_clear_error(cause);
	return table;
}
