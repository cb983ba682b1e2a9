#include "questions.h"

GRegex *
pattern_new(const char *pattern, GError **error)
{
	GError *cause = NULL;
	GRegex *regex =
		g_regex_new(pattern ? pattern : "", G_REGEX_CASELESS | G_REGEX_RAW, 0, &cause);

	if (!regex)
		fail_from(error, ERROR_USAGE, cause);
	return regex;
}

void
table_take_remarks(Table *to, const Table *from)
{
	for (size_t i = 0; i < from->notes->len; i++)
		table_note(to, "%s", (char *)from->notes->pdata[i]);
	for (size_t i = 0; i < from->warnings->len; i++)
		table_warn(to, "%s", (char *)from->warnings->pdata[i]);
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
