#include "labels.h"

/* Returns what follows the placeholder at @at, or NULL if it is not one. */
static const char *
append_placeholder(GString *regex, const char *at)
{
	size_t length =
		strspn(at + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
	g_autofree char *name = g_strndup(at + 1, length);

	if (at[1 + length] != '}' || !g_ascii_isalpha(*name))
		return NULL;
	g_string_append_printf(regex, "(?<%s>[^/]+)", g_strdelimit(name, "-", '_'));
	return at + length + 2;
}

GRegex *
layout_new(const char *pattern, GError **error)
{
	g_autoptr(GString) regex = g_string_new("^");
	const char *at = pattern;

	while (at && *at) {
		if (*at == '{') {
			at = append_placeholder(regex, at);
		} else if (g_str_has_prefix(at, "**")) {
			g_string_append(regex, at[2] == '/' ? "(?:.*/)?" : ".*");
			at += at[2] == '/' ? 3 : 2;
		} else if (*at == '*') {
			g_string_append(regex, "[^/]*");
			at++;
		} else {
			g_string_append_printf(regex, "\\x%02x", (unsigned char)*at++);
		}
	}
	g_string_append_c(regex, '$');

	GRegex *layout = at ? g_regex_new(regex->str, G_REGEX_RAW, 0, NULL) : NULL;

	if (!layout)
		fail(error, ERROR_USAGE,
		     "bad layout '%s': each placeholder is a name in braces, used once, as in '{workload}/{build}/*'",
		     pattern);
	return layout;
}

bool
layout_apply(const GRegex *layout, const char *relative_name, Capture *capture, GError **error)
{
	g_autoptr(GMatchInfo) match = NULL;

	if (!g_regex_match(layout, relative_name, 0, &match))
		return fail(error, ERROR_INPUT, "%s: the path '%s' does not match the layout",
			    capture->name, relative_name);
	for (const char *group = g_regex_get_pattern(layout); (group = strstr(group, "(?<"));) {
		group += strlen("(?<");

		g_autofree char *name = g_strndup(group, strcspn(group, ">"));
		g_autofree char *value = g_match_info_fetch_named(match, name);
		int label = label_from_name(name);

		if (label >= 0)
			capture->labels.text[label] = intern(value);
		else
			tags_set(&capture->tags, name, value);
	}
	return true;
}

/* The file's name without its folders, its compression suffix and one more. */
static const char *
file_stem(const char *name)
{
	static const char *const compression_suffixes[] = { ".gz", ".bz2", ".xz", ".zst", NULL };
	g_autofree char *stem = g_path_get_basename(name);
	char *suffix = strrchr(stem, '.');

	if (suffix && g_strv_contains(compression_suffixes, suffix)) {
		*suffix = '\0';
		suffix = strrchr(stem, '.');
	}
	if (suffix && suffix > stem)
		*suffix = '\0';
	return intern(same_text(stem, "-") || !*stem ? UNKNOWN : stem);
}

static const char *
with_case(const char *workload, const Capture *capture)
{
	const char *name = tags_get(capture->tags, CASE_TAG);
	const char *suite = tags_get(capture->tags, SUITE_TAG);

	if (!name)
		return workload;
	if (!same_text(workload, name))
		suite = workload;
	return intern_printf("%s/%s", suite ? suite : file_stem(capture->name), name);
}

Run *
run_of_captures(GPtrArray *captures, const IngestOptions *options)
{
	Run *run = run_new();

	g_ptr_array_extend_and_steal(run->captures, captures);

	const Capture *primary = run_primary(run);
	Labels derived = { 0 },
	       defaults = { { UNKNOWN, NULL, UNKNOWN, UNKNOWN, DEFAULT_BRANCH, UNKNOWN } };

	for (size_t i = 0; i < run->captures->len; i++)
		tags_set_all(&run->tags, ((const Capture *)run->captures->pdata[i])->tags);
	tags_set_all(&run->tags, primary->tags);
	tags_set_all(&run->tags, options->tags);
	if (options->build_from)
		derived.text[LABEL_BUILD] = tags_get(run->tags, options->build_from);
	labels_fill(&run->labels, &options->labels);
	labels_fill(&run->labels, &derived);
	labels_fill(&run->labels, &primary->labels);
	run->captured_at = primary->captured_at;
	for (size_t i = 0; i < run->captures->len; i++) {
		const Capture *capture = run->captures->pdata[i];

		labels_fill(&run->labels, &capture->labels);
		run->captured_at = run->captured_at ? run->captured_at : capture->captured_at;
	}
	if (!run->labels.text[LABEL_WORKLOAD])
		defaults.text[LABEL_WORKLOAD] = file_stem(primary->name);
	labels_fill(&run->labels, &defaults);
	run->labels.text[LABEL_WORKLOAD] = with_case(run->labels.text[LABEL_WORKLOAD], primary);
	run->add_to = options->add_to;
	return run;
}
