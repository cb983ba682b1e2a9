/*
 * Numbers in the units and with the digits that people read. The rules are a table, so that the
 * report's scripts can follow them too.
 */
#include "framehouse/render.h"

#include <inttypes.h>

/* Kinds of number that are written like a unit of their own. */
#define CHANGE ":change"
#define RATIO ":ratio"
#define P_VALUE ":p_value"
#define MOMENT ":moment"
#define OTHER_UNIT ":other"
/* Stands for the unit in a row's column "unit". */
#define ROW_UNIT ":row"

typedef enum {
	FOR_ALL,
	FOR_WHOLE,
	FOR_NEGATIVE,
} Condition;

/* Prints (value + offset) / divisor, for values whose size is below a bound. */
typedef struct {
	const char *unit;
	Condition condition;
	double below;
	const char *format;
	double divisor, offset;
} Notation;

/* clang-format off */
#define THREE_DIGITS(unit, name, size, most)                  \
	{ unit, FOR_ALL, 0.1 * (size), "%.3g" name, size },   \
	{ unit, FOR_ALL, 9.995 * (size), "%.2f" name, size }, \
	{ unit, FOR_ALL, 99.95 * (size), "%.1f" name, size }, \
	{ unit, FOR_ALL, (most) * (size), "%.0f" name, size }
/* clang-format on */

/* The first that fits is used. */
static const Notation notations[] = {
	{ "ns", FOR_WHOLE, 1000, "%.0f ns", 1 },
	THREE_DIGITS("ns", " ns", 1, 999.5),
	THREE_DIGITS("ns", " µs", 1e3, 999.5),
	THREE_DIGITS("ns", " ms", 1e6, 999.5),
	THREE_DIGITS("ns", " s", 1e9, 1e15),
	{ "ns", FOR_ALL, INFINITY, "%.3g s", 1e9 },

	{ "bytes", FOR_WHOLE, 1024, "%.0f B", 1 },
	THREE_DIGITS("bytes", " B", 1, 1023.5),
	THREE_DIGITS("bytes", " KiB", 1 << 10, 1023.5),
	THREE_DIGITS("bytes", " MiB", 1 << 20, 1023.5),
	THREE_DIGITS("bytes", " GiB", 1 << 30, 1e15),
	{ "bytes", FOR_ALL, INFINITY, "%.3g GiB", 1 << 30 },

	{ "%", FOR_ALL, INFINITY, "%.1f%%", 1 },

	{ "count", FOR_WHOLE, 1e15, "%.0f", 1 },
	{ "count", FOR_ALL, INFINITY, "%.6g", 1 },

	{ CHANGE, FOR_NEGATIVE, INFINITY, "%+.1f%%", 1 },
	{ CHANGE, FOR_ALL, 899.5, "%+.1f%%", 1 },
	{ CHANGE, FOR_ALL, 9895, "%.1fx", 100, 100 },
	{ CHANGE, FOR_ALL, INFINITY, "%.0fx", 100, 100 },

	{ RATIO, FOR_ALL, 1e4, "%.3f", 1 },
	{ RATIO, FOR_ALL, INFINITY, "%.2g", 1 },

	{ P_VALUE, FOR_ALL, 0.001, "<0.001", 1 },
	{ P_VALUE, FOR_ALL, INFINITY, "%.3f", 1 },

	/* A moment needs more digits than a length of time. */
	{ MOMENT, FOR_ALL, INFINITY, "%.6f s", 1e9 },

	/* The unit's name follows these. */
	THREE_DIGITS(OTHER_UNIT, "", 1, 1e15),
	{ OTHER_UNIT, FOR_ALL, INFINITY, "%.3g", 1 },
};

static bool
fits(const Notation *notation, double value)
{
	if (notation->condition == FOR_WHOLE && value != round(value))
		return false;
	if (notation->condition == FOR_NEGATIVE && value >= 0)
		return false;
	return fabs(value) < notation->below || isinf(notation->below);
}

/* NULL if the unit has no notation. */
static char *
in_notation(double value, const char *unit)
{
	for (size_t i = 0; i < G_N_ELEMENTS(notations); i++) {
		const Notation *notation = &notations[i];

		if (same_text(notation->unit, unit) && fits(notation, value))
			return g_strdup_printf(notation->format,
					       (value + notation->offset) / notation->divisor);
	}
	return NULL;
}

char *
readable_quantity(double value, const char *unit)
{
	if (isnan(value))
		return g_strdup("-");

	char *text = in_notation(value, unit && *unit ? unit : "count");

	if (text)
		return text;

	g_autofree char *number = in_notation(value, OTHER_UNIT);

	return g_strdup_printf("%s %s", number, unit);
}

char *
readable_change(double percent)
{
	return readable_quantity(percent, CHANGE);
}

Table *
readable_notations(void)
{
	Table *table = table_new("unit only_whole only_negative below format divisor offset");

	for (size_t i = 0; i < G_N_ELEMENTS(notations); i++) {
		const Notation *notation = &notations[i];

		table_add_row(table,
			      ROW(text_value(notation->unit),
				  integer_value(notation->condition == FOR_WHOLE),
				  integer_value(notation->condition == FOR_NEGATIVE),
				  real_value(notation->below), text_value(notation->format),
				  real_value(notation->divisor), real_value(notation->offset)));
	}
	return table;
}

const char *
unit_of_column(const Table *table, const char *column)
{
	bool in_row_unit = g_str_has_suffix(column, "value") || same_text(column, "difference");

	if (same_text(column, "p_value"))
		return P_VALUE;
	if (in_row_unit && table_find_column(table, "unit") >= 0)
		return ROW_UNIT;
	if (g_str_has_suffix(column, "_at_ns") || g_str_has_suffix(column, "start_ns") ||
	    same_text(column, "time_ns"))
		return MOMENT;
	if (g_str_has_suffix(column, "_ns"))
		return "ns";
	if (g_str_has_suffix(column, "_bytes"))
		return "bytes";
	if (g_str_has_suffix(column, "_pct"))
		return "%";
	if (g_str_has_suffix(column, "percent"))
		return CHANGE;
	if (g_str_has_prefix(column, "ratio") || g_str_has_suffix(column, "_ratio"))
		return RATIO;
	return NULL;
}

char *
readable_cell(const Table *table, size_t row, size_t column)
{
	const Value *cell = &table_row(table, row)[column];

	if (cell->null)
		return g_strdup("-");
	if (cell->type == VALUE_TEXT)
		return printable(cell->text);
	if (cell->type == VALUE_BYTES)
		return g_strdup_printf("(%zu bytes)", cell->bytes.size);

	const char *unit = unit_of_column(table, table->columns->pdata[column]);

	if (same_text(unit, ROW_UNIT))
		unit = table_text(table, row, "unit");
	else if (!unit && cell->type == VALUE_INTEGER)
		return g_strdup_printf("%" PRId64, cell->integer);
	return readable_quantity(value_real(cell), unit);
}

char *
readable_lines(const char *text)
{
	GString *lines = g_string_new(NULL);

	while (*text) {
		size_t length = strcspn(text, "\t\n");
		g_autofree char *piece = g_strndup(text, length), *safe = printable(piece);

		g_string_append(lines, safe);
		text += length;
		if (*text)
			g_string_append_c(lines, *text++);
	}
	return g_string_free(lines, FALSE);
}
