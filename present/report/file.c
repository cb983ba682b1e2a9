/* Which parts go into a file, and in which order. */
#include "framehouse/report.h"

#include "report.h"

#include "framehouse/history.h"

#include <inttypes.h>

/* So many open regressions, and one kernel trace, have their details whatever the size. */
#define PROMISED_REGRESSIONS 20

typedef struct {
	const Selection *selection;
	Selection *scope; /* the same setups, in every build */
	GHashTable *selected_runs;
	Table *runs, *pairs;
	RunBatch run_batch;
	PairBatch pair_batch;
	Parts parts;
	size_t size;
	GHashTable *detailed_runs, *detailed_shaders;
	size_t detailed_pairs;
} Report;

static void
report_release(Report *report)
{
	selection_free(report->scope);
	g_hash_table_unref(report->selected_runs);
	g_hash_table_unref(report->detailed_runs);
	g_hash_table_unref(report->detailed_shaders);
	run_batch_release(&report->run_batch);
	pair_batch_release(&report->pair_batch);
	table_free(report->runs);
	table_free(report->pairs);
	parts_release(&report->parts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_release)

/* Ends the script element of the part before, and starts that of the next. */
G_GNUC_PRINTF(2, 3)
static Parts *
next_part(Report *report, const char *format, ...)
{
	GString *html = report->parts.json;
	va_list arguments;

	va_start(arguments, format);

	g_autofree char *name = g_markup_vprintf_escaped(format, arguments);

	va_end(arguments);
	g_string_append_printf(html, "%s<script type=\"application/json\" id=\"%s\">{",
			       html->len ? "}</script>\n" : "", name);
	return &report->parts;
}

static void *
key_at(const Table *table, size_t row, const char *column)
{
	return GSIZE_TO_POINTER(table_integer(table, row, column));
}

static Table *
ask(const Report *report, const char *statement, GError **error)
{
	return selection_query(report->selection, statement,
			       BIND({ "setups", integer_list_value(report->scope->setups) }),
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
	report->scope = selection_new(selection->store);
	report->scope->text = selection->text;
	report->scope->setups = table_integers(selected, "setup_id");
	integers_make_set(report->scope->setups);
	if (selection->run)
		selection_set(report->scope, LABEL_BRANCH, table_text(selected, 0, "branch"));
	else
		selection_take_key(report->scope, selection, LABEL_BRANCH);
	report->runs = list_runs(report->scope, INT64_MAX, error);
	if (!report->runs)
		return false;
	report->pairs = ask(report, "present/report/file:pairs", error);
	report->run_batch = (RunBatch){ selection->store, report->runs };
	report->pair_batch = (PairBatch){ selection->store, report->pairs };
	return report->pairs != NULL;
}

static bool
add_lists(Report *report, GError **error)
{
	const Selection *scope = report->scope;
	g_autofree char *title = selection_describe(report->selection);
	g_autoptr(Selection) of_build = selection_copy(scope);

	selection_set(of_build, LABEL_BUILD, selection_value(report->selection, LABEL_BUILD));
	return add_catalogue(next_part(report, "warehouse"), scope, title, error) &&
	       add_regressions(next_part(report, "regressions-0"), scope, 0, error) &&
	       add_matrix(next_part(report, "matrix-0"), of_build, error) &&
	       add_series_list(next_part(report, "series"), scope, error) &&
	       add_bisection_list(next_part(report, "bisections"), scope, error);
}

/* Once they are listed, they get their details by build, the newest and those with no place first.
 */
static void
add_run_list(Report *report)
{
	Table *runs = report->runs;
	g_autofree double *recency = g_new(double, runs->rows);

	part_add_table(next_part(report, "runs-0"), "runs", runs);
	for (size_t row = 0; row < runs->rows; row++)
		recency[row] = table_cell(runs, row, "position")->null
				       ? INFINITY
				       : table_real(runs, row, "position");
	table_rank(runs, recency);
}

static bool
add_bundle(Report *report, const char *kind, const char *const *statements, GError **error)
{
	g_autoptr(Bundle) bundle = bundle_read(report->scope, statements, 0, error);

	if (!bundle)
		return false;

	g_autoptr(GArray) ids = bundle_ids(bundle);

	for (size_t i = 0; i < ids->len; i++)
		add_from_bundle(next_part(report, "%s-%" PRId64, kind, integer_at(ids, i)), bundle,
				integer_at(ids, i));
	return true;
}

static bool
add_events(Report *report, GError **error)
{
	g_autoptr(Table) events = query_regressions(report->scope, true, 0, error);
	g_autoptr(Bundle) steps =
		events ? bundle_read(report->scope, event_statements, 0, error) : NULL;

	if (!steps)
		return false;
	for (size_t row = 0; row < events->rows; row++)
		if (!add_event(
			    next_part(report, "event-%" PRId64, table_integer(events, row, "id")),
			    report->scope->store, events, row, steps, error))
			return false;
	return true;
}

static bool
has_room(const Report *report)
{
	return report->parts.json->len < report->size;
}

/* Of those that parts have named since the last call; the first @promised whatever the size. */
static bool
add_mentioned_shaders(Report *report, size_t promised, GError **error)
{
	GPtrArray *mentioned = report->parts.shaders;

	for (size_t i = 0; i < mentioned->len && (i < promised || has_room(report)); i++) {
		const char *hash = mentioned->pdata[i];

		if (g_hash_table_add(report->detailed_shaders, g_strdup(hash)) &&
		    !add_shader(next_part(report, "shader-%s", hash), report->scope, hash, error))
			return false;
	}
	g_ptr_array_set_size(mentioned, 0);
	return true;
}

static bool
add_next_pair(Report *report, GError **error)
{
	size_t row = report->detailed_pairs++;
	BuildPair pair = build_pair_of_row(report->pairs, row);
	Parts *parts = next_part(report, "compare-%" PRId64 "-%" PRId64 "-%" PRId64, pair.setup,
				 pair.base_build, pair.build);

	return add_comparison(parts, &report->pair_batch, row, error) &&
	       add_mentioned_shaders(report, 0, error);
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
	if (!g_hash_table_add(report->detailed_runs, key_at(report->runs, row, "id")))
		return true;

	Parts *parts = next_part(report, "run-%" PRId64, table_integer(report->runs, row, "id"));

	return add_run(parts, &report->run_batch, row, error) &&
	       add_mentioned_shaders(report, 0, error);
}

static bool
is_selected(const Report *report, size_t row)
{
	return g_hash_table_contains(report->selected_runs, key_at(report->runs, row, "id"));
}

static bool
add_promised_details(Report *report, GError **error)
{
	if (!add_mentioned_shaders(report, PROMISED_REGRESSIONS, error))
		return false;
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

bool
report_write(const Selection *selection, size_t size, FILE *out, Table *remarks, GError **error)
{
	g_auto(Report) report = {
		.selection = selection,
		.selected_runs = g_hash_table_new(NULL, NULL),
		.detailed_runs = g_hash_table_new(NULL, NULL),
		.detailed_shaders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.parts = parts_new(),
		.size = size,
	};

	if (!find_subject(&report, error))
		return false;
	add_run_list(&report);
	if (!add_lists(&report, error) || !add_bundle(&report, "setup", setup_statements, error) ||
	    !add_bundle(&report, "history", history_statements, error) ||
	    !add_bundle(&report, "bisection", bisection_statements, error) ||
	    !add_events(&report, error) || !add_promised_details(&report, error) ||
	    !add_other_details(&report, true, error) || !add_other_details(&report, false, error))
		return false;
	write_whole_page(g_string_append(report.parts.json, "}</script>\n")->str, out);
	table_take_remarks(remarks, report.parts.remarks);

	size_t runs = g_hash_table_size(report.detailed_runs);

	if (runs < report.runs->rows || report.detailed_pairs < report.pairs->rows)
		table_note(
			remarks,
			"%zu of %zu runs and %zu of %zu comparisons have their details; a larger size or a narrower selection gives more, and 'framehouse serve' all",
			runs, report.runs->rows, report.detailed_pairs, report.pairs->rows);
	return true;
}
