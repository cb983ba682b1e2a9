#include "lines.h"

static void
replace_by_shorter(Line *line, const char *pattern, const char *replacement)
{
	g_autofree char *plain = g_regex_replace_literal(fixed_regex(pattern), line->text, -1, 0,
							 replacement, 0, NULL);

	if (plain)
		line->length = g_strlcpy(line->text, plain, line->length + 1);
}

bool
next_plain_line(Input *input, Line *line)
{
	if (!input_next_line(input, line))
		return false;
	replace_by_shorter(line, "\\e\\[[\\d;]*[mK]", "");
	replace_by_shorter(line, "\\xc2\\xa0", " ");
	return true;
}

GStrv
line_fields(const char *text, const char *pattern)
{
	g_autofree char *in_any_case = g_strconcat("(?i)", pattern, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (!g_regex_match(fixed_regex(in_any_case), text, 0, &match))
		return NULL;
	return g_match_info_fetch_all(match);
}
