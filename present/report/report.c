/* What goes into a report, in which order, and the page around it. */
#include "framehouse/report.h"

#include "report.h"

#include "framehouse/layouts.h"
#include "framehouse/render.h"

/* So many open regressions, and one kernel trace, have their details whatever the size. */
#define PROMISED_REGRESSIONS 20

typedef struct {
	const Selection *selection;
	Selection *whole; /* the same setups, in every build */
	GHashTable *selected_runs;
	Table *runs, *pairs;
	RunBatch run_batch;
	PairBatch pair_batch;
	GString *html;
	Table *remarks;
	size_t size;
	GHashTable *detailed_runs;
	size_t detailed_pairs;
} Report;

static void
report_release(Report *report)
{
	selection_free(report->whole);
	g_hash_table_unref(report->selected_runs);
	g_hash_table_unref(report->detailed_runs);
	run_batch_release(&report->run_batch);
	pair_batch_release(&report->pair_batch);
	table_free(report->runs);
	table_free(report->pairs);
	g_string_free(report->html, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_release)

static void *
key_at(const Table *table, size_t row, const char *column)
{
	return GSIZE_TO_POINTER(table_integer(table, row, column));
}

static Table *
ask(const Report *report, const char *statement, GError **error)
{
	g_autoptr(GArray) runs = report->runs ? table_integers(report->runs, "id") : NULL;

	return selection_query(report->selection, statement,
			       BIND({ "setups", integer_list_value(report->whole->setups) },
				    { "runs", integer_list_value(runs) }),
			       error);
}

static bool
find_subject(Report *report, GError **error)
{
	const Selection *selection = report->selection;
	g_autoptr(Table) selected = selection_runs(selection, error);

	if (!selected)
		return false;
	for (size_t row = 0; row < selected->rows; row++)
		g_hash_table_add(report->selected_runs, key_at(selected, row, "id"));
	report->whole = selection_new(selection->store);
	report->whole->text = selection->text;
	report->whole->setups = table_integers(selected, "setup_id");
	integers_make_set(report->whole->setups);
	if (selection->run)
		selection_set(report->whole, LABEL_BRANCH, table_text(selected, 0, "branch"));
	else
		selection_take_key(report->whole, selection, LABEL_BRANCH);
	report->runs = ask(report, "present/report/report:runs", error);
	if (!report->runs)
		return false;
	report->pairs = ask(report, "present/report/report:pairs", error);
	report->run_batch = (RunBatch){ selection->store, report->runs };
	report->pair_batch = (PairBatch){ selection->store, report->pairs };
	return report->pairs != NULL;
}

static Table *
matrix_if_any(const Report *report, GError **error)
{
	g_autoptr(Selection) of_build = selection_copy(report->whole);
	GError *cause = NULL;

	selection_set(of_build, LABEL_BUILD, selection_value(report->selection, LABEL_BUILD));
	return table_or_reason(query_matrix(of_build, &cause), &cause, error);
}

static Table *
open_regressions(const Report *report, GError **error)
{
	g_autoptr(Table) events = query_regressions(report->whole, false, 0, error);

	return events ? regressions_by_cause(events) : NULL;
}

static bool
add_overview(Report *report, GError **error)
{
	static const char *const statements[] = {
		"present/report/report:steps",	 "present/report/report:builds",
		"present/report/report:metrics", "present/report/report:measurements",
		"present/report/report:points",
	};
	g_autofree char *scope = selection_describe(report->selection), *safe = printable(scope);
	g_autoptr(Table) setups = ask(report, "present/report/report:setups", error);
	GString *html = report->html;

	if (!setups)
		return false;
	part_open(html, "warehouse");
	part_add_name(html, "scope");
	append_json(html, ROW(text_value(safe)));
	part_add_table(html, "runs", report->runs);
	part_add_table(html, "setups", setups);
	for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
		if (!part_take_table(html, strchr(statements[i], ':') + 1,
				     ask(report, statements[i], error)))
			return false;
	if (!part_take_table(html, "regressions", open_regressions(report, error)) ||
	    !part_take_table(html, "matrix", matrix_if_any(report, error)))
		return false;
	part_close(html);
	return true;
}

static bool
has_room(const Report *report)
{
	return report->html->len < report->size;
}

static bool
add_next_pair(Report *report, GError **error)
{
	return report->detailed_pairs == report->pairs->rows ||
	       add_comparison(report->html, &report->pair_batch, report->detailed_pairs++, error);
}

static bool
next_pair_is_urgent(const Report *report, int64_t urgency)
{
	return report->detailed_pairs < report->pairs->rows &&
	       table_integer(report->pairs, report->detailed_pairs, "urgency") <= urgency;
}

static bool
add_run_once(Report *report, size_t row, GError **error)
{
	return !g_hash_table_add(report->detailed_runs, key_at(report->runs, row, "id")) ||
	       add_run(report->html, &report->run_batch, row, report->remarks, error);
}

static bool
is_selected(const Report *report, size_t row)
{
	return g_hash_table_contains(report->selected_runs, key_at(report->runs, row, "id"));
}

static bool
add_promised_details(Report *report, GError **error)
{
	while (next_pair_is_urgent(report, 0) &&
	       (report->detailed_pairs < PROMISED_REGRESSIONS || has_room(report)))
		if (!add_next_pair(report, error))
			return false;
	for (size_t row = 0; row < report->runs->rows; row++)
		if (is_selected(report, row) && table_integer(report->runs, row, "traces"))
			return add_run_once(report, row, error);
	return true;
}

/* Runs and pairs of builds take turns, so that both reach equally far back. */
static bool
add_other_details(Report *report, bool selected, GError **error)
{
	const size_t runs = report->runs->rows;

	for (size_t row = 0; row < runs && has_room(report); row++) {
		if (is_selected(report, row) != selected)
			continue;
		if (!add_run_once(report, row, error))
			return false;
		while (has_room(report) && report->detailed_pairs < report->pairs->rows &&
		       (next_pair_is_urgent(report, 2) ||
			report->detailed_pairs * runs < g_hash_table_size(report->detailed_runs) *
								(size_t)report->pairs->rows))
			if (!add_next_pair(report, error))
				return false;
	}
	return true;
}

/* In page.html, {{data}} is the data and any other {{name}} an embedded file. */
static void
write_page(const GString *data, FILE *out)
{
	g_auto(GStrv) pieces =
		g_regex_split_simple("{{(.*?)}}", embedded_file("present/report/page.html"), 0, 0);

	for (size_t i = 0; pieces[i]; i++) {
		bool is_name = i % 2 == 1;
		const char *text = pieces[i];

		if (is_name)
			text = same_text(text, "data") ? data->str : embedded_file(text);
		(void)fputs(text, out);
	}
}

bool
report_write(const Selection *selection, size_t size, FILE *out, Table *remarks, GError **error)
{
	g_auto(Report) report = { .selection = selection,

				  .selected_runs = g_hash_table_new(NULL, NULL),
				  .detailed_runs = g_hash_table_new(NULL, NULL),
				  .html = g_string_new(NULL),
				  .remarks = remarks,
				  .size = size };

	if (!find_subject(&report, error) || !add_overview(&report, error) ||
	    !add_promised_details(&report, error) || !add_other_details(&report, true, error) ||
	    !add_other_details(&report, false, error))
		return false;
	write_page(report.html, out);

	size_t runs = g_hash_table_size(report.detailed_runs);

	if (runs < report.runs->rows || report.detailed_pairs < report.pairs->rows)
		table_note(
			remarks,
			"%zu of %zu runs and %zu of %zu comparisons have their details; a larger size or a narrower selection gives more",
			runs, report.runs->rows, report.detailed_pairs, report.pairs->rows);
	return true;
}
