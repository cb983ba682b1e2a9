/* The values of a command's options. */
#include "command.h"

const char *const *
option_texts(const Invocation *call, const char *name)
{
	static const char *const none[] = { NULL };
	const char *const *values = g_hash_table_lookup(call->options, name);

	return values ? values : none;
}

const char *
option_text(const Invocation *call, const char *name)
{
	const char *last = NULL;

	for (const char *const *value = option_texts(call, name); *value; value++)
		last = *value;
	return last;
}

bool
option_given(const Invocation *call, const char *name)
{
	return g_hash_table_contains(call->options, name);
}

bool
option_count(const Invocation *call, const char *name, int64_t *value, GError **error)
{
	const char *text = option_text(call, name);

	return !text || (parse_integer(text, value) && *value >= 0) ||
	       fail(error, ERROR_USAGE, "--%s takes a whole number, not '%s'", name, text);
}

bool
option_duration(const Invocation *call, const char *name, int64_t bare_unit_ns, int64_t *value,
		GError **error)
{
	const char *text = option_text(call, name);

	return !text || parse_duration(text, bare_unit_ns, value) ||
	       fail(error, ERROR_USAGE, "--%s takes a time such as 250us, 16.7ms or 2s, not '%s'",
		    name, text);
}

bool
option_frames(const Invocation *call, const char *name, FrameRange *value, GError **error)
{
	const char *text = option_text(call, name);

	return !text || frame_range_parse(text, value, error);
}

static const Option *
find_option(const Option *options, const char *name)
{
	for (; options && options->name; options++)
		if (same_text(options->name, name))
			return options;
	return NULL;
}

bool
option_choice(const Invocation *call, const char *name, int *value, GError **error)
{
	const char *text = option_text(call, name);
	const Option *option = find_option(global_options, name);

	if (!text)
		return true;
	if (!option)
		option = find_option(call->command->options, name);

	g_auto(GStrv) choices = g_strsplit(option->argument, "|", -1);

	for (int i = 0; choices[i]; i++) {
		if (g_ascii_strcasecmp(text, choices[i]) == 0) {
			*value = i;
			return true;
		}
	}
	return fail(error, ERROR_USAGE, "--%s takes %s, not '%s'", name, option->argument, text);
}

Labels
option_labels(const Invocation *call)
{
	Labels labels;

	for (int label = 0; label < LABEL_COUNT; label++) {
		g_autofree char *name = g_strdelimit(g_strdup(label_names[label]), "_", '-');

		labels.text[label] = intern(option_text(call, name));
	}
	return labels;
}

bool
option_tags(const Invocation *call, GArray **tags, GError **error)
{
	for (const char *const *tag = option_texts(call, "tag"); *tag; tag++) {
		g_auto(GStrv) parts = g_strsplit(*tag, "=", 2);

		if (!is_selector(*tag) || !parts[1] || !*parts[1])
			return fail(
				error, ERROR_USAGE,
				"--tag takes KEY=VALUE, with letters, digits and _.- in the key, not '%s'",
				*tag);
		if (label_from_name(parts[0]) >= 0 || same_text(parts[0], "mode") ||
		    same_text(parts[0], "status"))
			return fail(error, ERROR_USAGE,
				    "'%s' is a column of every run, and cannot be a tag", parts[0]);
		tags_set(tags, parts[0], parts[1]);
	}
	return true;
}

bool
option_branch_start(const Invocation *call, const char **start, GError **error)
{
	*start = option_text(call, "from");
	return !*start || option_given(call, "branch") ||
	       fail(error, ERROR_USAGE, "--from needs --branch, to say which branch starts there");
}

const Option *
option_taking_value(const Option *options, const char *word)
{
	if (word[0] != '-' || !word[1])
		return NULL;
	for (; options && options->name; options++) {
		bool by_name = word[1] == '-' && same_text(word + 2, options->name);
		bool by_letter = word[1] == options->letter && !word[2];

		if (options->argument && (by_name || by_letter))
			return options;
	}
	return NULL;
}
