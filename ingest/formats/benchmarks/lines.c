#include "lines.h"

GStrv
line_fields(const char *text, const char *pattern)
{
	g_autofree char *in_any_case = g_strconcat("(?i)", pattern, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (!g_regex_match(fixed_regex(in_any_case), text, 0, &match))
		return NULL;
	return g_match_info_fetch_all(match);
}
