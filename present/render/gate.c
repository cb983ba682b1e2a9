/* A check's result as Markdown for a merge request, and as JUnit XML for a CI system. */
#include "framehouse/query.h"
#include "framehouse/render.h"

#define MOST_MARKDOWN_ROWS 50

static bool
has_failed(const char *verdict)
{
	return same_text(verdict, "worse") || same_text(verdict, "failed") ||
	       same_text(verdict, "missing");
}

static char *
cell(const Table *table, size_t row, const char *column)
{
	return readable_cell(table, row, (size_t)table_find_column(table, column));
}

/* A backslash makes any punctuation plain, so a name cannot become a link, a tag or a new cell. */
static void
append_markdown_text(GString *markdown, const char *text)
{
	g_autofree char *safe = printable(text);

	for (const char *c = safe; *c; c++)
		g_string_append_printf(markdown, strchr("\\`*_[]<>|&~#!@$:", *c) ? "\\%c" : "%c",
				       *c);
}

static void
append_remarks(GString *markdown, const GPtrArray *remarks, const char *prefix)
{
	for (size_t i = 0; i < remarks->len; i++) {
		append_markdown_text(g_string_append(markdown, prefix), remarks->pdata[i]);
		g_string_append_c(markdown, '\n');
	}
}

char *
check_as_markdown(const Table *check, CheckOutcome outcome)
{
	static const char *const titles[] = { "passed", "undecided", "failed", "failed" };
	static const char *const columns[] = { "verdict",    "device", "workload", "metric",
					       "base_value", "value",  "percent",  "ratio_low",
					       "ratio_high", "runs" };
	GString *markdown = g_string_new(NULL);
	size_t listed = 0;

	g_string_append_printf(markdown, "### Performance check: %s\n\n", titles[outcome]);
	append_remarks(markdown, check->notes, "- ");
	append_remarks(markdown, check->warnings, "- **Warning:** ");
	for (size_t row = 0; row < check->rows; row++) {
		const char *verdict = table_text(check, row, "verdict");

		if (!verdict || same_text(verdict, "unchanged") || ++listed > MOST_MARKDOWN_ROWS)
			continue;
		if (listed == 1)
			g_string_append(
				markdown,
				"\n| Verdict | Device | Workload | Metric | Baseline | Now | Change | Ratio from | to | Runs |\n"
				"| --- | --- | --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |\n");
		for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
			g_autofree char *text = cell(check, row, columns[i]);

			append_markdown_text(g_string_append(markdown, i ? " | " : "| "), text);
		}
		g_string_append(markdown, " |\n");
	}
	if (listed > MOST_MARKDOWN_ROWS)
		g_string_append_printf(markdown, "\nAnd %zu more.\n", listed - MOST_MARKDOWN_ROWS);
	return g_string_free(markdown, FALSE);
}

static char *
junit_case(const Table *check, size_t row, const char *element)
{
	static const char *const columns[] = { "device",  "workload",	"workload_version",
					       "variant", "mode",	"metric",
					       "verdict", "base_value", "value",
					       "percent" };
	g_auto(GStrv) text = g_new0(char *, G_N_ELEMENTS(columns) + 1);

	for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
		text[i] = cell(check, row, columns[i]);

	g_autofree char *inside =
		element ? g_markup_printf_escaped("<%s message=\"%s: %s to %s (%s)\"/>", element,
						  text[6], text[7], text[8], text[9])
			: g_strdup("");
	g_autofree char *names = g_markup_printf_escaped(
		"classname=\"%s.%s.%s.%s.%s\" name=\"%s\"", text[0], text[1], text[2], text[3],
		text[4], table_text(check, row, "metric") ? text[5] : "runs");

	return g_strdup_printf("  <testcase %s>%s</testcase>\n", names, inside);
}

char *
check_as_junit(const Table *check)
{
	g_autoptr(GString) cases = g_string_new(NULL);
	size_t tests = 0, failures = 0, skipped = 0;

	for (size_t row = 0; row < check->rows; row++) {
		const char *verdict = table_text(check, row, "verdict");
		bool open = same_text(verdict, "inconclusive");
		g_autofree char *one = verdict ? junit_case(check, row,
							    has_failed(verdict) ? "failure"
							    : open		? "skipped"
										: NULL)
					       : NULL;

		tests += verdict != NULL;
		failures += has_failed(verdict);
		skipped += open;
		g_string_append(cases, one ? one : "");
	}
	return g_strdup_printf(
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<testsuite name=\"framehouse check\" tests=\"%zu\" failures=\"%zu\" skipped=\"%zu\">\n%s</testsuite>\n",
		tests, failures, skipped, cases->str);
}
