/*
 * A check's result for people, as Markdown for a merge request, and as JUnit XML for a CI system.
 */
#include "framehouse/layouts.h"
#include "framehouse/pictures.h"
#include "framehouse/render.h"

#include <inttypes.h>

#define MOST_MARKDOWN_ROWS 50

static const char *const outcome_names[] = {
	[CHECK_PASSED] = "passed",
	[CHECK_UNDECIDED] = "undecided",
	[CHECK_INCOMPLETE] = "failed",
	[CHECK_REGRESSED] = "failed",
};

static bool
fails(const Compared *row)
{
	return row->verdict >= VERDICT_WORSE;
}

static bool
is_finding(const Compared *row)
{
	return row->verdict >= VERDICT_BETTER || row->doubt;
}

/* What is worse says more than what is missing. */
static const Compared *
worst_row(const Comparison *check)
{
	for (size_t i = 0; i < check->rows->len; i++)
		if (compared_at(check, i)->verdict == VERDICT_WORSE)
			return compared_at(check, i);
	return compared_at(check, 0);
}

static char *
describe_change(const Compared *row)
{
	g_autofree char *change = readable_change(row->difference.percent);

	if (!row->culprit.function)
		return g_strdup_printf("%s %s", row->metric,
				       isnan(row->difference.percent) ? "rose from 0" : change);

	g_autofree char *culprit = describe_culprit(
		&row->culprit, cause_of_change(row->culprit.phase, row->difference.amount));

	return g_strdup_printf("%s %s", culprit, change);
}

static void
append_finding(GString *line, const Compared *row)
{
	const char *workload = row->labels.text[LABEL_WORKLOAD],
		   *device = row->labels.text[LABEL_DEVICE];

	if (row->verdict == VERDICT_FAILED) {
		g_string_append_printf(line, "%s on %s did not run to its end", workload, device);
	} else if (row->verdict == VERDICT_MISSING) {
		g_string_append_printf(line, "%s on %s lacks %s", workload, device,
				       row->metric ? row->metric : "runs");
	} else if (row->first_frame != ABSENT) {
		g_autofree char *change = describe_picture_change(row->first_frame);

		g_string_append_printf(line, "%s on %s: %s", workload, device, change);
	} else if (row->doubt == DOUBT_DEVICE_SHIFT) {
		g_string_append_printf(
			line, "all workloads on %s are worse, which may be the machine", device);
	} else {
		g_autofree char *change = describe_change(row);

		g_string_append_printf(line, "%s on %s %s worse: %s", workload, device,
				       row->doubt ? "may be" : "is", change);
	}
}

char *
check_headline(const Comparison *check)
{
	CheckOutcome outcome = check_outcome(check);
	const Compared *row = worst_row(check);
	GString *line = g_string_new(NULL);

	g_string_printf(line, "%s %s: ", row->labels.text[LABEL_BUILD], outcome_names[outcome]);
	if (outcome == CHECK_PASSED)
		g_string_append_printf(line, "nothing is suspicious in %u comparison%s",
				       check->rows->len, plural(check->rows->len));
	else
		append_finding(line, row);
	return g_string_free(line, FALSE);
}

Table *
check_findings(const Comparison *check)
{
	Table *table = check_table(check, is_finding);

	for (size_t row = 0; row < table->rows; row++)
		if (table_integer(table, row, "runs") > 1 && !table_text(table, row, "function"))
			table_note(table,
				   "a total's value is the geometric mean of the build's runs");
	table_hide(
		table,
		"unit ratio ratio_low ratio_high difference base_runs noise detectable_pct function program shader clock phase base_affected_value affected_value");
	table_hide_constant(table, SETUP_COLUMNS " base_build build");
	table_hide_empty(table);
	return table;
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

/* The view of the report that says most about a row. */
static char *
view_of(const Compared *row)
{
	if (row->event)
		return g_strdup_printf("step?event=%" PRId64, row->event);
	if (row->base_build_id)
		return g_strdup_printf("compare?setup=%" PRId64 "&base=%" PRId64 "&build=%" PRId64,
				       row->setup, row->base_build_id, row->build_id);
	return g_strdup_printf("overview?build=%" PRId64, row->build_id);
}

/* What would end a link or a cell is escaped. */
static void
append_link(GString *markdown, const char *text, const char *server, const Compared *row)
{
	g_autofree char *base = g_uri_escape_string(server, ":/[]%@+,=", false);
	g_autofree char *view = view_of(row);

	g_string_append_printf(markdown, "[%s](%s%s#%s)", text, base,
			       g_str_has_suffix(base, "/") ? "" : "/", view);
}

static void
append_verdict(GString *markdown, const Compared *row, const char *server)
{
	g_autofree char *verdict =
		row->doubt ? g_strdup_printf("suspicious (%s)", doubt_name(row->doubt))
			   : g_strdup(verdict_name(row->verdict));

	g_string_append(markdown, "| ");
	if (server)
		append_link(markdown, verdict, server, row);
	else
		g_string_append(markdown, verdict);
}

static void
append_figures(GString *markdown, const Table *findings, size_t row)
{
	static const char *const columns[] = { "device", "workload", "metric", "base_value",
					       "value",	 "percent",  "runs" };

	for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
		g_autofree char *text = cell(findings, row, columns[i]);

		append_markdown_text(g_string_append(markdown, " | "), text);
	}
	g_string_append(markdown, " |\n");
}

char *
check_as_markdown(const Comparison *check, const char *server)
{
	g_autoptr(Table) findings = check_table(check, is_finding);
	g_autofree char *headline = check_headline(check);
	GString *markdown = g_string_new(NULL);

	g_string_append_printf(markdown, "### Performance check: %s\n\n",
			       outcome_names[check_outcome(check)]);
	append_markdown_text(markdown, headline);
	g_string_append(markdown, "\n\n");
	table_limit(findings, MOST_MARKDOWN_ROWS);
	if (findings->rows)
		g_string_append(
			markdown,
			"| Verdict | Device | Workload | Metric | Baseline | Now | Change | Runs |\n"
			"| --- | --- | --- | --- | ---: | ---: | ---: | ---: |\n");
	for (size_t i = 0, row = 0; row < findings->rows; i++) {
		if (!is_finding(compared_at(check, i)))
			continue;
		append_verdict(markdown, compared_at(check, i), server);
		append_figures(markdown, findings, row++);
	}
	if (findings->omitted)
		g_string_append_printf(markdown, "\nAnd %zu more.\n", findings->omitted);
	if (findings->rows)
		g_string_append_c(markdown, '\n');
	append_remarks(markdown, findings->notes, "- ");
	append_remarks(markdown, findings->warnings, "- **Warning:** ");
	return g_string_free(markdown, FALSE);
}

static char *
junit_outcome(const Compared *row)
{
	if (!fails(row) && !row->doubt)
		return g_strdup("");
	if (row->first_frame != ABSENT) {
		g_autofree char *picture = describe_picture_change(row->first_frame);

		return g_strdup_printf("<failure message=\"%s\"/>", picture);
	}

	g_autofree char *before = readable_quantity(row->base_value, row->unit),
			*after = readable_quantity(row->value, row->unit);
	g_autofree char *change = readable_change(row->difference.percent);

	return g_markup_printf_escaped("<%s message=\"%s: %s to %s (%s)\"/>",
				       fails(row) ? "failure" : "skipped",
				       verdict_name(row->verdict), before, after, change);
}

static void
append_junit_case(GString *cases, const Compared *row)
{
	const char *const *labels = row->labels.text;
	g_autofree char *setup =
		g_strjoin(".", labels[LABEL_DEVICE], labels[LABEL_WORKLOAD],
			  labels[LABEL_WORKLOAD_VERSION], labels[LABEL_VARIANT], row->mode, NULL);
	g_autofree char *class = printable(setup),
			*name = printable(row->metric ? row->metric : "runs");
	g_autofree char *names =
		g_markup_printf_escaped("classname=\"%s\" name=\"%s\"", class, name);
	g_autofree char *outcome = junit_outcome(row);

	g_string_append_printf(cases, "  <testcase %s>%s</testcase>\n", names, outcome);
}

char *
check_as_junit(const Comparison *check)
{
	g_autoptr(GString) cases = g_string_new(NULL);
	size_t tests = 0, failures = 0, skipped = 0;

	for (size_t i = 0; i < check->rows->len; i++) {
		const Compared *row = compared_at(check, i);

		if (row->verdict == VERDICT_NONE)
			continue;
		append_junit_case(cases, row);
		tests++;
		failures += fails(row);
		skipped += row->doubt != DOUBT_NONE;
	}
	return g_strdup_printf(
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<testsuite name=\"framehouse check\" tests=\"%zu\" failures=\"%zu\" skipped=\"%zu\">\n%s</testsuite>\n",
		tests, failures, skipped, cases->str);
}
