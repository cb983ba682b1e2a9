/* The table of `fossilize-replay --enable-pipeline-stats`: a row for each stage of each pipeline.
 */
#include "../sheet.h"
#include "statistics.h"

#define HASH_DIGITS 16

typedef struct {
	int database, hash, executable;
	int slots[MAX_COLUMNS]; /* NO_SLOT for the columns that are no statistics */
} Columns;

static bool
is_header(const Sheet *sheet)
{
	return sheet_has(sheet, "Pipeline hash") && sheet_has(sheet, "Executable name");
}

static bool
map_columns(StatisticsReader *reader, const Sheet *sheet, Columns *columns, GError **error)
{
	int type = sheet_column(sheet, "Pipeline type");

	columns->database = sheet_column(sheet, "Database");
	columns->hash = sheet_column(sheet, "Pipeline hash");
	columns->executable = sheet_column(sheet, "Executable name");
	for (int i = 0; i < sheet_columns(sheet); i++) {
		columns->slots[i] = NO_SLOT;
		if (i != type && i != columns->database && i != columns->executable &&
		    !statistics_slot(reader, sheet_title(sheet, i), &columns->slots[i], error))
			return false;
	}
	return true;
}

static bool
read_row(StatisticsReader *reader, Sheet *sheet, const Columns *columns, GError **error)
{
	g_autofree char *hash = g_ascii_strdown(sheet_text(sheet, columns->hash), -1);

	if (!sheet_check_width(sheet, error))
		return false;
	if (strlen(hash) != HASH_DIGITS || strspn(hash, "0123456789abcdef") != HASH_DIGITS)
		return input_fail(
			reader->input, error,
			"'%s' is no pipeline hash of %d digits; a spreadsheet may have taken it for a "
			"number, or this is a header with other columns",
			hash, HASH_DIGITS);
	if (!statistics_start_shader(reader, hash, sheet_text(sheet, columns->executable),
				     sheet_text(sheet, columns->database), error))
		return false;
	for (int i = 0; i < sheet_columns(sheet); i++) {
		double value;

		if (columns->slots[i] == NO_SLOT)
			continue;
		if (!sheet_number(sheet, i, &value, error))
			return false;
		if (fabs(value) > LARGEST_STATISTIC)
			return input_fail(reader->input, error, "%s is too large",
					  sheet_title(sheet, i));
		if (!isnan(value))
			shader_set_put(reader->set, (size_t)columns->slots[i], value);
	}
	return statistics_end_shader(reader, error);
}

static bool
read_fossilize(Reading *reading, GError **error)
{
	g_autoptr(Sheet) sheet = sheet_open(reading->input, is_header, error);
	g_auto(StatisticsReader) reader = statistics_reader_new(reading->input);
	const char *cut = NULL;
	Columns columns = { 0 };

	if (!sheet || !map_columns(&reader, sheet, &columns, error))
		return false;
	while (sheet_next_row(sheet)) {
		if (!sheet->ended && sheet->width < sheet_columns(sheet))
			cut = "its last row is cut off";
		else if (!read_row(&reader, sheet, &columns, error))
			return false;
	}
	return sheet_check(sheet, error) &&
	       statistics_finish(&reader, reading, "fossilize", cut, error);
}

static bool
recognise_fossilize(const char *head, G_GNUC_UNUSED size_t size)
{
	return sheet_recognise(head, is_header);
}

const Format fossilize_format = { "Fossilize table", recognise_fossilize, read_fossilize };
