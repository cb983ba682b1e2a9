#include "lines.h"

#include <inttypes.h>

bool
read_count(const Sheet *sheet, int column, int64_t *count, GError **error)
{
	const char *text = sheet_text(sheet, column), *end = scan_count(text, count);

	if (end && !*end)
		return true;

	bool is_formatted = end && !end[strspn(end, "0123456789.,' eE+")];

	return input_fail(sheet->input, error, "'%.40s' in column '%.40s' is not a whole number%s",
			  text, sheet_title(sheet, column),
			  is_formatted ? "; save it with all its digits and no other marks" : "");
}

bool
is_message_row(const Sheet *sheet)
{
	int64_t count;
	const char *end = scan_count(sheet_text(sheet, 0), &count);

	if (end && !*end)
		return false;
	for (int column = 0; column < sheet->width; column++)
		if (sheet_is_number(sheet, column))
			return false;
	return true;
}

void
note_other_line(Capture *capture, const Input *input, const char *text)
{
	capture_diagnose(capture, "other_lines", 1,
			 "lines that are no timings were skipped, such as line %" PRId64 ": %.80s",
			 input_line_number(input), text);
}

void
note_cut(Capture *capture, const Input *input)
{
	capture_degrade(capture, STATUS_INCOMPLETE, "the file is cut off on line %" PRId64,
			input_line_number(input));
}
