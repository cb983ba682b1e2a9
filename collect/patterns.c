#include "patterns.h"

static GRegex *
compile(const char *expression, GError **error)
{
	GError *cause = NULL;
	GRegex *regex = g_regex_new(expression, G_REGEX_MULTILINE, 0, &cause);

	if (!regex)
		fail_from(error, ERROR_INPUT, cause);
	return regex;
}

bool
metric_pattern_check(const char *expression, GError **error)
{
	g_autoptr(GRegex) regex = compile(expression, error);

	if (!regex)
		return false;
	return g_regex_get_capture_count(regex) == 1 ||
	       fail(error, ERROR_INPUT,
		    "one group is expected, around the number, as in \"Score: (\\\\S+)\"; "
		    "write others as (?:...)");
}

/* What the group matched, for each match in turn. */
static GPtrArray *
find_all(const char *expression, const char *text, GError **error)
{
	g_autoptr(GRegex) regex = compile(expression, NULL);
	g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GMatchInfo) match = NULL;
	GError *cause = NULL;

	for (bool matches = g_regex_match_full(regex, text, -1, 0, 0, &match, &cause); matches;
	     matches = g_match_info_next(match, &cause)) {
		char *group = g_match_info_fetch(match, 1);

		g_ptr_array_add(found, group ? g_strstrip(group) : g_strdup(""));
	}
	if (!cause)
		return g_steal_pointer(&found);
	fail_from(error, ERROR_DEVICE, cause);
	return NULL;
}

/* A benchmark that reports its progress gives its result last. */
static bool
measure(Capture *capture, const MetricPattern *pattern, const char *text, GError **error)
{
	g_autoptr(GPtrArray) found = find_all(pattern->expression, text, error);
	double value;

	if (!found)
		return false;
	if (!found->len)
		return fail(error, ERROR_DEVICE, "nothing in its output matches '%s'",
			    pattern->expression);

	const char *last = found->pdata[found->len - 1];

	if (!parse_real(last, &value))
		return fail(error, ERROR_DEVICE, "'%.40s' is not a number such as 1234.5", last);
	if (found->len > 1)
		capture_diagnose(capture, "several_matches", 1,
				 "the expression for %s matches %u times, and the last is taken",
				 pattern->metric, found->len);
	capture_measure(capture, pattern->metric, value);
	return true;
}

bool
measure_by_patterns(Capture *capture, const GArray *patterns, const GString *output, GError **error)
{
	g_autofree char *text = g_utf8_make_valid(output->str, (gssize)output->len);

	for (size_t i = 0; i < patterns->len; i++) {
		const MetricPattern *pattern = &g_array_index(patterns, MetricPattern, i);

		if (!measure(capture, pattern, text, error)) {
			g_prefix_error(error, "%s: ", pattern->metric);
			return false;
		}
	}
	return true;
}
