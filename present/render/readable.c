/* Numbers in the units and with the digits that people read. */
#include "framehouse/render.h"

#include <inttypes.h>

static char *
three_digits(double value, const char *unit)
{
	double size = fabs(value);
	int decimals = 2;

	if (size >= 99.95 || size == 0)
		decimals = 0;
	else if (size >= 9.995)
		decimals = 1;

	if (size != 0 && (size < 0.1 || size >= 1e15))
		return g_strdup_printf("%.3g%s%s", value, *unit ? " " : "", unit);
	return g_strdup_printf("%.*f%s%s", decimals, value, *unit ? " " : "", unit);
}

static char *
scaled(double value, double step, const char *const *units)
{
	if (fabs(value) < step && value == round(value))
		return g_strdup_printf("%.0f %s", value, *units);
	for (; units[1] && fabs(value) >= step - 0.5; units++)
		value /= step;
	return three_digits(value, *units);
}

char *
readable_quantity(double value, const char *unit)
{
	if (isnan(value))
		return g_strdup("-");
	if (same_text(unit, "ns"))
		return scaled(value, 1000, (const char *const[]){ "ns", "µs", "ms", "s", NULL });
	if (same_text(unit, "bytes"))
		return scaled(value, 1024, (const char *const[]){ "B", "KiB", "MiB", "GiB", NULL });
	if (same_text(unit, "%"))
		return g_strdup_printf("%.1f%%", value);
	if (same_text(unit, "count") || !unit || !*unit)
		return g_strdup_printf(
			value == round(value) && fabs(value) < 1e15 ? "%.0f" : "%.6g", value);
	return three_digits(value, unit);
}

char *
readable_change(double percent)
{
	double ratio = 1 + percent / 100;

	if (isnan(percent))
		return g_strdup("-");
	if (ratio >= 9.995)
		return g_strdup_printf("%.*fx", ratio < 99.95, ratio);
	return g_strdup_printf("%+.1f%%", percent);
}

static char *
readable_number(const Table *table, size_t row, const char *column, const Value *cell)
{
	double value = value_real(cell);
	bool in_row_unit = g_str_has_suffix(column, "value") || same_text(column, "difference");

	if (in_row_unit && table_find_column(table, "unit") >= 0)
		return readable_quantity(value, table_text(table, row, "unit"));
	/* A moment needs more digits than a length of time. */
	if (g_str_has_suffix(column, "_at_ns") || g_str_has_suffix(column, "start_ns") ||
	    same_text(column, "time_ns"))
		return g_strdup_printf("%.6f s", value / NS_PER_SECOND);
	if (g_str_has_suffix(column, "_ns"))
		return readable_quantity(value, "ns");
	if (g_str_has_suffix(column, "_bytes"))
		return readable_quantity(value, "bytes");
	if (g_str_has_suffix(column, "_pct"))
		return readable_quantity(value, "%");
	if (g_str_has_suffix(column, "percent"))
		return readable_change(value);
	if (g_str_has_prefix(column, "ratio") || g_str_has_suffix(column, "_ratio"))
		return g_strdup_printf(fabs(value) < 1e4 ? "%.3f" : "%.2g", value);
	if (cell->type == VALUE_INTEGER)
		return g_strdup_printf("%" PRId64, cell->integer);
	return readable_quantity(value, NULL);
}

char *
readable_cell(const Table *table, size_t row, size_t column)
{
	const Value *cell = &table_row(table, row)[column];
	const char *name = table->columns->pdata[column];

	if (cell->null)
		return g_strdup("-");
	if (cell->type == VALUE_TEXT)
		return printable(cell->text);
	if (cell->type == VALUE_BYTES)
		return g_strdup_printf("(%zu bytes)", cell->bytes.size);
	if (same_text(name, "p_value"))
		return value_real(cell) < 0.001 ? g_strdup("<0.001")
						: g_strdup_printf("%.3f", value_real(cell));
	return readable_number(table, row, name, cell);
}
