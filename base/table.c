#include "framehouse/table.h"

int64_t
value_integer(const Value *value)
{
	if (!value->null && value->type == VALUE_INTEGER)
		return value->integer;
	return round_to_integer(value_real(value));
}

double
value_real(const Value *value)
{
	if (value->null)
		return NAN;
	if (value->type == VALUE_INTEGER)
		return (double)value->integer;
	return value->type == VALUE_REAL ? value->real : NAN;
}

const char *
value_text(const Value *value)
{
	return !value->null && value->type == VALUE_TEXT ? value->text : NULL;
}

bool
same_value(const Value *a, const Value *b)
{
	if (a->null || b->null || a->type != b->type)
		return a->null && b->null;
	return a->type == VALUE_TEXT ? same_text(a->text, b->text) : a->integer == b->integer;
}

static void
add_words(GPtrArray *list, const char *words)
{
	g_auto(GStrv) split = g_strsplit(words ? words : "", " ", -1);

	for (char **word = split; *word; word++)
		g_ptr_array_add(list, g_strdup(*word));
}

Table *
table_new(const char *columns)
{
	Table *table = g_new0(Table, 1);

	table->columns = g_ptr_array_new_with_free_func(g_free);
	table->cells = g_array_new(FALSE, FALSE, sizeof(Value));
	table->hidden = g_ptr_array_new_with_free_func(g_free);
	table->legend = g_ptr_array_new_with_free_func(g_free);
	table->notes = g_ptr_array_new_with_free_func(g_free);
	table->warnings = g_ptr_array_new_with_free_func(g_free);
	table->texts = g_string_chunk_new(4096);
	add_words(table->columns, columns);
	return table;
}

Table *
table_with_columns(const GPtrArray *names)
{
	Table *table = table_new(NULL);

	for (size_t i = 0; i < names->len; i++)
		g_ptr_array_add(table->columns, g_strdup(names->pdata[i]));
	return table;
}

void
table_free(Table *table)
{
	if (!table)
		return;
	g_ptr_array_unref(table->columns);
	g_array_unref(table->cells);
	g_ptr_array_unref(table->hidden);
	g_ptr_array_unref(table->legend);
	g_ptr_array_unref(table->notes);
	g_ptr_array_unref(table->warnings);
	g_string_chunk_free(table->texts);
	g_free(table);
}

static GArray *
cells_like(const Table *table)
{
	return g_array_sized_new(FALSE, FALSE, sizeof(Value), table->cells->len);
}

void
table_add_column(Table *table, const char *name)
{
	GArray *cells = cells_like(table);
	Value null = text_value(NULL);

	for (size_t row = 0; row < table->rows; row++) {
		g_array_append_vals(cells, table_row(table, row), table->columns->len);
		g_array_append_val(cells, null);
	}
	g_array_unref(table->cells);
	table->cells = cells;
	g_ptr_array_add(table->columns, g_strdup(name));
}

static Value
own(Table *table, Value value)
{
	if (value.null)
		return value;
	if (value.type == VALUE_TEXT)
		value.text = g_string_chunk_insert(table->texts, value.text);
	else if (value.type == VALUE_BYTES && value.bytes.size)
		value.bytes.data = g_string_chunk_insert_len(table->texts, value.bytes.data,
							     (gssize)value.bytes.size);
	return value;
}

void
table_add_row(Table *table, const Value *row)
{
	for (size_t i = 0; i < table->columns->len; i++) {
		Value cell = own(table, row[i]);

		g_array_append_val(table->cells, cell);
	}
	table->rows++;
}

size_t
table_add_empty_row(Table *table)
{
	Value null = text_value(NULL);

	for (size_t i = 0; i < table->columns->len; i++)
		g_array_append_val(table->cells, null);
	return table->rows++;
}

int
table_find_column(const Table *table, const char *name)
{
	guint place;

	return g_ptr_array_find_with_equal_func(table->columns, name, g_str_equal, &place)
		       ? (int)place
		       : -1;
}

static Value *
cell_at(const Table *table, size_t row, const char *column)
{
	int place = table_find_column(table, column);

	if (place < 0 || row >= table->rows)
		g_error("no cell '%s' in row %zu", column, row);
	return &g_array_index(table->cells, Value, row * table->columns->len + (size_t)place);
}

void
table_set(Table *table, size_t row, const char *column, Value value)
{
	*cell_at(table, row, column) = own(table, value);
}

void
table_set_at(Table *table, size_t row, size_t column, Value value)
{
	g_array_index(table->cells, Value, row * table->columns->len + column) = own(table, value);
}

const Value *
table_row(const Table *table, size_t row)
{
	return &g_array_index(table->cells, Value, row * table->columns->len);
}

const Value *
table_cell(const Table *table, size_t row, const char *column)
{
	return cell_at(table, row, column);
}

int64_t
table_integer(const Table *table, size_t row, const char *column)
{
	return value_integer(cell_at(table, row, column));
}

double
table_real(const Table *table, size_t row, const char *column)
{
	return value_real(cell_at(table, row, column));
}

const char *
table_text(const Table *table, size_t row, const char *column)
{
	return value_text(cell_at(table, row, column));
}

GArray *
table_integers(const Table *table, const char *column)
{
	GArray *integers = integers_new();

	for (size_t row = 0; row < table->rows; row++)
		integers_add(integers, table_integer(table, row, column));
	return integers;
}

size_t
table_copy_row(Table *to, const Table *from, size_t row)
{
	size_t added = table_add_empty_row(to);

	for (size_t i = 0; i < from->columns->len; i++)
		if (table_find_column(to, from->columns->pdata[i]) >= 0)
			table_set(to, added, from->columns->pdata[i], table_row(from, row)[i]);
	return added;
}

GPtrArray *
distinct_values(const Table *table, const char *column)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *values = g_ptr_array_new();

	for (size_t row = 0; row < table->rows; row++)
		if (g_hash_table_add(seen, (char *)table_text(table, row, column)))
			g_ptr_array_add(values, (char *)table_text(table, row, column));
	g_ptr_array_sort(values, compare_version_pointers);
	return values;
}

GArray *
reals_of_rows(const Table *table, const GArray *rows, const char *column)
{
	GArray *reals = g_array_sized_new(FALSE, FALSE, sizeof(double), rows->len);

	for (size_t i = 0; i < rows->len; i++) {
		double value = table_real(table, (size_t)integer_at(rows, i), column);

		if (!isnan(value))
			g_array_append_val(reals, value);
	}
	return reals;
}

size_t
table_end_of_group(const Table *table, size_t first, const char *columns)
{
	g_auto(GStrv) names = g_strsplit(columns, " ", -1);
	g_autofree size_t *places = g_new(size_t, g_strv_length(names));
	size_t count = 0;

	for (; names[count]; count++)
		places[count] =
			(size_t)(cell_at(table, first, names[count]) - table_row(table, first));
	for (size_t row = first + 1; row < table->rows; row++)
		for (size_t i = 0; i < count; i++)
			if (!same_value(&table_row(table, row)[places[i]],
					&table_row(table, first)[places[i]]))
				return row;
	return table->rows;
}

typedef struct {
	double key;
	size_t row;
} RankedRow;

static int
compare_ranked(const void *a, const void *b)
{
	double x = ((const RankedRow *)a)->key, y = ((const RankedRow *)b)->key;

	if (isnan(x) || isnan(y))
		return !isnan(y) - !isnan(x);
	return COMPARE(y, x);
}

void
table_rank(Table *table, const double *keys)
{
	g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(RankedRow));
	GArray *cells = cells_like(table);

	for (size_t row = 0; row < table->rows; row++)
		g_array_append_vals(order, &(RankedRow){ keys[row], row }, 1);
	g_array_sort(order, compare_ranked);
	for (size_t i = 0; i < order->len; i++)
		g_array_append_vals(cells, table_row(table, g_array_index(order, RankedRow, i).row),
				    table->columns->len);
	g_array_unref(table->cells);
	table->cells = cells;
}

void
table_rank_by(Table *table, const char *column)
{
	g_autofree double *keys = g_new(double, table->rows);

	for (size_t row = 0; row < table->rows; row++)
		keys[row] = table_real(table, row, column);
	table_rank(table, keys);
}

void
table_limit(Table *table, int64_t rows)
{
	if (rows <= 0 || (size_t)rows >= table->rows)
		return;
	table->omitted += table->rows - (size_t)rows;
	table->rows = (size_t)rows;
	g_array_set_size(table->cells, (guint)(table->rows * table->columns->len));
}

void
table_hide(Table *table, const char *columns)
{
	add_words(table->hidden, columns);
}

bool
table_has_values(const Table *table, const char *column)
{
	for (size_t row = 0; row < table->rows; row++)
		if (!table_cell(table, row, column)->null)
			return true;
	return false;
}

void
table_hide_empty(Table *table)
{
	for (size_t column = 0; table->rows && column < table->columns->len; column++) {
		size_t row = 0;

		while (row < table->rows && table_row(table, row)[column].null)
			row++;
		if (row == table->rows)
			table_hide(table, table->columns->pdata[column]);
	}
}

static bool
is_constant(const Table *table, const char *column)
{
	const char *seen = NULL;

	for (size_t row = 0; row < table->rows; row++) {
		const char *text = table_text(table, row, column);

		if (text && seen && !same_text(text, seen))
			return false;
		seen = text ? text : seen;
	}
	return true;
}

void
table_hide_constant(Table *table, const char *columns)
{
	g_auto(GStrv) names = g_strsplit(columns, " ", -1);

	for (char **name = names; *name; name++)
		if (is_constant(table, *name))
			table_hide(table, *name);
}

static void
add_once(GPtrArray *texts, const char *text)
{
	if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
		g_ptr_array_add(texts, g_strdup(text));
}

void
table_add_legend(Table *table, const char *text)
{
	add_once(table->legend, text);
}

G_GNUC_PRINTF(2, 0)
static void
add_remark(GPtrArray *remarks, const char *format, va_list arguments)
{
	g_autofree char *remark = g_strdup_vprintf(format, arguments);

	add_once(remarks, remark);
}

void
table_note(Table *table, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_remark(table->notes, format, arguments);
	va_end(arguments);
}

void
table_warn(Table *table, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_remark(table->warnings, format, arguments);
	va_end(arguments);
}

void
table_take_remarks(Table *to, const Table *from)
{
	for (size_t i = 0; i < from->notes->len; i++)
		table_note(to, "%s", (char *)from->notes->pdata[i]);
	for (size_t i = 0; i < from->warnings->len; i++)
		table_warn(to, "%s", (char *)from->warnings->pdata[i]);
}
