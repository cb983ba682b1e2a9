#include "framehouse/mode.h"

static const struct {
	ModeFlag flag;
	const char *word;
} words[] = {
	{ MODE_EVERY_CALL, "pcalls" },
	{ MODE_EVERY_DRAW, "pdrawcalls" },
	{ MODE_FILTERED, "filtered" },
	{ MODE_LOOPED, "looped" },
	{ MODE_RESULT, "result" },
	{ MODE_PICTURES, PICTURE_MODE },
	{ MODE_STATISTICS, STATISTICS_MODE },
};

ModeFlags
mode_flags(const char *mode)
{
	g_auto(GStrv) parts = g_strsplit(mode, "+", -1);
	ModeFlags flags = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (g_strv_contains((const char *const *)parts, words[i].word))
			flags |= words[i].flag;
	return flags;
}

const char *
mode_with(const char *mode, ModeFlags flags)
{
	g_autoptr(GString) longer = g_string_new(mode);
	ModeFlags lacking = flags & ~mode_flags(mode);

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (lacking & words[i].flag)
			g_string_append_printf(longer, "+%s", words[i].word);
	return intern(longer->str);
}

bool
mode_lists_all_calls(const char *mode)
{
	ModeFlags flags = mode_flags(mode);

	if (flags & MODE_FILTERED)
		return false;
	return (flags & MODE_EVERY_CALL) || !(flags & MODE_EVERY_DRAW);
}
