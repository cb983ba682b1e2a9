/* The header and the call lines of glretrace's classic profile, in any form. */
#include "glretrace.h"

static const struct {
	const char *name;
	CallField field;
} standard_columns[] = {
	{ "no", CALL_NO },
	{ "gpu_start", CALL_GPU_START },
	{ "gpu_dura", CALL_GPU },
	{ "cpu_start", CALL_CPU_START },
	{ "cpu_dura", CALL_CPU },
	{ "vsize_start", CALL_VSIZE_START },
	{ "vsize_dura", CALL_VSIZE_CHANGE },
	{ "rss_start", CALL_RSS_START },
	{ "rss_dura", CALL_RSS_CHANGE },
	{ "pixels", CALL_PIXELS },
	{ "program", CALL_PROGRAM },
	{ "name", CALL_FUNCTION },
};

bool
classic_parse_header(ClassicColumns *columns, Input *input, char *header, GError **error)
{
	const CallFields needed = CALL_BIT(CALL_NO) | CALL_BIT(CALL_FUNCTION);
	char *words[MAX_PROFILE_COLUMNS + 1];
	size_t count = split_words(header, "# \t", words, MAX_PROFILE_COLUMNS);
	CallFields seen = 0;

	if (count > MAX_PROFILE_COLUMNS)
		return input_fail(input, error, "more than %d columns, which is the limit",
				  MAX_PROFILE_COLUMNS);
	columns->count = count - 1;
	columns->standard = columns->count == G_N_ELEMENTS(standard_columns);
	for (size_t i = 0; i < columns->count; i++) {
		size_t known = 0;

		while (known < G_N_ELEMENTS(standard_columns) &&
		       g_ascii_strcasecmp(words[i + 1], standard_columns[known].name) != 0)
			known++;
		columns->standard &= known == i;
		columns->fields[i] = known < G_N_ELEMENTS(standard_columns)
					     ? (int)standard_columns[known].field
					     : -1;
		if (columns->fields[i] < 0)
			continue;
		if (seen & CALL_BIT(columns->fields[i]))
			return input_fail(input, error, "the header names the column '%s' twice",
					  words[i + 1]);
		seen |= CALL_BIT(columns->fields[i]);
	}
	return (seen & needed) == needed ||
	       input_fail(input, error, "the header lacks the column 'no' or 'name'");
}

bool
classic_parse_call(const ClassicColumns *columns, Input *input, char *line, Capture *capture,
		   ClassicTraits *traits, GError **error)
{
	CallWriter *writer = capture_call_writer(capture);
	char *words[MAX_PROFILE_COLUMNS + 1];
	size_t count = split_words(line, " \t", words, MAX_PROFILE_COLUMNS);
	Call call = { .field[CALL_FRAME] = capture->frame_count };

	if (count != columns->count + 1)
		return input_fail(input, error, "the call has %zu columns, and the header %zu",
				  count - 1, columns->count);
	for (size_t i = 0; i < columns->count; i++) {
		int field = columns->fields[i];

		if (field < 0) {
			capture_diagnose(
				capture, "unknown_column", 1,
				"values in a column that glretrace does not write are left out");
		} else if (field < CALL_FIRST_MEASURED) {
			if (!parse_call_identity(input, writer, (CallField)field, words[i + 1],
						 &call, error))
				return false;
		} else if (!parse_integer(words[i + 1], &call.field[field])) {
			return input_fail(input, error, "'%s' is not a whole number", words[i + 1]);
		}
	}
	classic_interpret_call(&call, traits);
	call_writer_add(writer, &call);
	return true;
}
