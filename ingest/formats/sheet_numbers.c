/* The numbers in a table's cells. */
#include "sheet.h"

bool
is_absent_text(const char *text)
{
	static const char *const words[] = {
		"",	"-",	"na",	"n/a", "#n/a", "nan",		"-nan",
		"null", "none", "-inf", "inf", "err!", "not supported", "unknown error",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (g_ascii_strcasecmp(text, words[i]) == 0)
			return true;
	/* nvidia-smi gives a reason in brackets; intel_gpu_top crosses out what is too wide. */
	return (text[0] == '[' && g_str_has_suffix(text, "]")) || !text[strspn(text, "X")];
}

bool
shows_decimal_comma(const Sheet *sheet, const char *rows)
{
	static const char number[] = "-?(0,\\d+|\\d{4,},\\d+|\\d+,(\\d\\d?|\\d{4,}))(e[-+]?\\d+)?";
	const char *edge = "(^|$|[;\t\" ])";

	/* Where commas also separate the cells, only quotes or spaces show a number's extent. */
	if (sheet->separator == ',')
		edge = sheet->spaced ? "($|\"|,? )" : "\"";

	g_autofree char *pattern = g_strconcat(edge, number, edge, NULL);

	return head_matches(rows, pattern);
}

/* Returns their end. They may overflow, which their number shows. */
static const char *
append_digits(const char *at, uint64_t *digits)
{
	for (; *at >= '0' && *at <= '9'; at++)
		*digits = *digits * 10 + (uint64_t)(*at - '0');
	return at;
}

/*
 * Nearly every cell is a short decimal. Its digits and a power of ten are both exact in a double,
 * so their quotient is what strtod() would give, in a fifth of the time.
 */
static bool
parse_short_decimal(const char *text, char mark, double *value)
{
	static const double powers[] = { 1,    1e1,  1e2,  1e3,	 1e4,  1e5,  1e6,  1e7,	 1e8, 1e9,
					 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18 };
	uint64_t digits = 0;
	const char *first = text + (*text == '-'), *point = append_digits(first, &digits);
	const bool has_mark = *point == mark;
	const char *end = has_mark ? append_digits(point + 1, &digits) : point;

	if (*end || end - first == has_mark || end - first > (ptrdiff_t)G_N_ELEMENTS(powers) ||
	    digits > UINT64_C(1) << 53)
		return false;
	*value = (double)(int64_t)digits;
	if (has_mark)
		*value /= powers[end - point - 1];
	*value = *text == '-' ? -*value : *value;
	return true;
}

/* A copy of the cell, without the "W" of "21.76 W" if its title ends in "[W]". */
static char *
without_unit(const Sheet *sheet, int column)
{
	const char *text = sheet_text(sheet, column);
	const char *bracket = strrchr(sheet_title(sheet, column), '[');
	size_t length = strlen(text), unit = bracket ? strcspn(bracket + 1, "]") : 0;

	if (unit && unit < length && !g_ascii_strncasecmp(text + length - unit, bracket + 1, unit))
		length -= unit;
	return g_strchomp(g_strndup(text, length));
}

bool
sheet_is_number(const Sheet *sheet, int column)
{
	if (g_ascii_isalpha(*sheet_text(sheet, column)))
		return false;

	g_autofree char *text = without_unit(sheet, column);
	double value;

	return parse_real(g_strdelimit(text, ",", '.'), &value);
}

/* As in 1,234, which is either a little over one or over a thousand. */
static bool
may_mark_thousands(const char *text)
{
	const char *digits = text + (*text == '-' || *text == '+');
	size_t before = strspn(digits, "0123456789");

	return before >= 1 && before <= 3 && *digits != '0' && digits[before] == ',' &&
	       strspn(digits + before + 1, "0123456789") == 3 && !digits[before + 4];
}

/* Returns why the cell is no number, or NULL. */
static const char *
parse_any_number(Sheet *sheet, int column, double *value)
{
	g_autofree char *text = without_unit(sheet, column);
	bool has_comma = strchr(text, ','), has_point = strchr(text, '.');

	if (has_comma && !sheet->decimal_comma && may_mark_thousands(text))
		return "is ambiguous, since its comma may mark decimals or thousands; save the file with decimal points";
	if (!parse_real(g_strdelimit(text, ",", '.'), value))
		return strchr(text, '.') != strrchr(text, '.') &&
				       !text[strspn(text, "-.0123456789")]
			       ? "has thousands marks; save the file without them"
			       : "is not a number";
	if (has_point && sheet->decimal_comma)
		return "has a point where other numbers have a decimal comma; save the file with one decimal mark and no thousands marks";
	sheet->decimal_comma |= has_comma;
	return NULL;
}

bool
sheet_number(Sheet *sheet, int column, double *value, GError **error)
{
	const char *text = sheet_text(sheet, column);

	if (parse_short_decimal(text, sheet->decimal_comma ? ',' : '.', value))
		return true;
	*value = NAN;

	const char *fault = is_absent_text(text) ? NULL : parse_any_number(sheet, column, value);

	return !fault || input_fail(sheet->input, error, "'%.40s' in column '%.40s' %s", text,
				    sheet_title(sheet, column), fault);
}
