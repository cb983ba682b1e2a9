#include "channel.h"

/* Takes a series for @channel and returns NULL, or returns the channel that has it. */
static LogChannel *
claim(GHashTable *taken, LogChannel *channel, const char *metric, const char *source)
{
	if (!metric)
		return NULL;

	g_autofree char *series = g_strconcat(metric, "\r", source, NULL);
	LogChannel *holder = g_hash_table_lookup(taken, series);

	if (!holder)
		g_hash_table_insert(taken, g_steal_pointer(&series), channel);
	return holder;
}

/*
 * Gives the source that a matching title names, or ""; NULL if it does not match.
 * "CPU Load" and "Process ID" are what a person makes of cpu_load and ProcessID.
 */
static char *
match_title(const GRegex *regex, const char *title)
{
	static const char *const joints[] = { " ", "_", "" };
	g_auto(GStrv) words = g_strsplit_set(title, " _", -1);

	for (size_t i = 0; i < G_N_ELEMENTS(joints); i++) {
		g_autofree char *spelling = g_strjoinv(joints[i], words);
		g_autoptr(GMatchInfo) match = NULL;

		if (g_regex_match(regex, spelling, 0, &match)) {
			g_autofree char *group = g_match_info_fetch(match, 1);

			return g_ascii_strdown(group ? group : "", -1);
		}
	}
	return NULL;
}

static void
apply_rule(LogChannel *channels, int count, const ChannelRule *rule, GHashTable *taken)
{
	g_autofree char *pattern = g_strdup_printf("^(?:%s)$", rule->pattern);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);

	for (LogChannel *channel = channels; channel < channels + count; channel++) {
		g_autofree char *source =
			channel->source ? NULL : match_title(regex, channel->title);

		if (!source)
			continue;
		channel->spare_for = claim(taken, channel, rule->metric, source);
		channel->flags = rule->flags;
		if (channel->spare_for)
			continue;
		channel->metric = intern(rule->metric);
		channel->source = intern(source);
		channel->scale = rule->scale > 0 ? rule->scale : 1;
	}
}

/* "memory.free [MiB]" becomes memory_free_bytes. */
static void
name_after_title(LogChannel *channel, int place, GHashTable *taken)
{
	static const struct {
		const char *ending, *unit;
		double scale;
	} conversions[] = {
		{ "_us", "_ns", MICROSECONDS },
		{ "_ms", "_ns", MILLISECONDS },
		{ "_mib", "_bytes", MEBIBYTES },
		{ "_gib", "_bytes", GIBIBYTES },
	};
	const char *name = snake_case_name(channel->title);

	channel->source = intern("");
	channel->scale = 1;
	channel->flags |= CHANNEL_UNKNOWN;
	for (size_t i = 0; i < G_N_ELEMENTS(conversions); i++) {
		if (g_str_has_suffix(name, conversions[i].ending)) {
			int stem = (int)(strlen(name) - strlen(conversions[i].ending));

			name = intern_printf("%.*s%s", stem, name, conversions[i].unit);
			channel->scale = conversions[i].scale;
		}
	}
	if (!*name || claim(taken, channel, name, ""))
		name = intern_printf("column_%d%s%s", place + 1, *name ? "_" : "", name);
	channel->metric = name;
}

void
channels_map(LogChannel *channels, int count, const ChannelRule *rules)
{
	g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (const ChannelRule *rule = rules; rule->pattern; rule++)
		apply_rule(channels, count, rule, taken);
	for (int i = 0; i < count; i++)
		if (!channels[i].source)
			name_after_title(&channels[i], i, taken);
}

/* FrameView has a column of power for each vendor, and nvidia-smi several, most of them empty. */
static void
take_over(LogChannel *spare)
{
	LogChannel *empty = g_steal_pointer(&spare->spare_for);

	if (empty->had_number || !empty->metric || empty->scale != 1 || spare->scale != 1)
		return;
	spare->metric = empty->metric;
	spare->source = empty->source;
	spare->flags = empty->flags;
	empty->metric = snake_case_name(empty->title);
	empty->had_number = true; /* so that no second spare takes its new name */
}

void
channels_use_spares(LogChannel *channels, int count)
{
	for (LogChannel *channel = channels; channel < channels + count; channel++)
		if (channel->spare_for && channel->had_nonzero)
			take_over(channel);
}
