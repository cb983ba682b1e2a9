/* The costliest GPU work of a run. */
#include "../questions.h"

#include "framehouse/work_stream.h"

#include <inttypes.h>

static const struct {
	const char *name;
	const char *keys; /* the columns in which rows differ */
} groupings[] = {
	[WORK_BY_PAIR] = { "pair", "kind shader" }, [WORK_BY_KIND] = { "kind", "kind" },
	[WORK_BY_SHADER] = { "shader", "shader" },  [WORK_BY_LABEL] = { "label", "label" },
	[WORK_BY_ITEM] = { "item", NULL },
};

typedef struct {
	const WorkQuestion *question;
	const GRegex *pattern;
	const Table *totals; /* which the wanted grouping, or a finer one, has in the frames */
	double whole_ns;     /* of all the work in them, matching or not */
} Listing;

bool
require_work(Store *store, int64_t run, bool each_item, GError **error)
{
	g_autoptr(Table) row = store_query(store, "query/run/work:run",
					   BIND({ "run", integer_value(run) }), error);

	if (!row)
		return false;
	if (!table_integer(row, 0, "has_work"))
		return fail(
			error, ERROR_USAGE,
			"run %" PRId64
			" has no GPU work; ingest a capture of u_trace, INTEL_MEASURE, Perfetto or RenderDoc",
			run);
	return !each_item || !table_integer(row, 0, "pruned") ||
	       fail(error, ERROR_USAGE,
		    "run %" PRId64 " was pruned, and has only summaries of its GPU work", run);
}

Cursor *
stream_work(Store *store, int64_t run, FrameRange frames, GError **error)
{
	return store_stream(store, "query/run/work:in_window",
			    BIND({ "run", integer_value(run) },
				 { "whole", integer_value(is_all_frames(frames)) },
				 { "first", integer_value(frames.first) },
				 { "last", integer_value(frames.last) }),
			    error);
}

static Table *
read_totals(Store *store, int64_t run, const WorkQuestion *question, GError **error)
{
	const char *statement = "query/run/work:sites";

	if (!is_all_frames(question->frames))
		statement = "query/run/work:sites_in_frames";
	else if (question->by == WORK_BY_PAIR)
		statement = "query/run/work:pairs";
	return store_query(store, statement,
			   BIND({ "run", integer_value(run) },
				{ "by", text_value(groupings[question->by].name) },
				{ "first", integer_value(question->frames.first) },
				{ "last", integer_value(question->frames.last) }),
			   error);
}

static bool
matches(const Listing *listing, size_t row)
{
	return g_regex_match(listing->pattern, table_text(listing->totals, row, "kind"), 0, NULL);
}

static void
add_group(const Listing *listing, size_t first, size_t end, Table *table)
{
	int64_t items = 0, self_ns = 0;

	for (size_t row = first; row < end; row++) {
		if (!matches(listing, row))
			continue;
		items += table_integer(listing->totals, row, "items");
		self_ns += table_integer(listing->totals, row, "self_ns");
	}
	if (!items)
		return;

	size_t row = table_copy_row(table, listing->totals, first);

	table_set(table, row, "items", integer_value(items));
	table_set(table, row, "self_ns", integer_value(self_ns));
	table_set(table, row, "mean_ns", real_value((double)self_ns / (double)items));
}

static Table *
list_groups(const Listing *listing)
{
	const char *keys = groupings[listing->question->by].keys;
	g_autofree char *columns =
		g_strconcat(keys, " items self_ns self_pct mean_ns median_ns max_ns", NULL);
	Table *table = table_new(columns);

	for (size_t first = 0, end; first < listing->totals->rows; first = end) {
		end = table_end_of_group(listing->totals, first, keys);
		add_group(listing, first, end, table);
	}
	if (table->rows == 1 && table_row(table, 0)->null)
		table_note(table, "none of this work has a %s", keys);
	table_rank_by(table, "self_ns");
	table_limit(table, listing->question->limit);
	return table;
}

/* There may be millions, so the warehouse sorts and limits them. */
static Table *
list_items(const Listing *listing, Store *store, int64_t run, GError **error)
{
	const WorkQuestion *question = listing->question;
	g_autoptr(GPtrArray) kinds = distinct_values(listing->totals, "kind");
	int64_t matching = 0;

	for (guint i = kinds->len; i-- > 0;)
		if (!g_regex_match(listing->pattern, kinds->pdata[i], 0, NULL))
			g_ptr_array_remove_index(kinds, i);
	for (size_t row = 0; row < listing->totals->rows; row++)
		if (matches(listing, row))
			matching += table_integer(listing->totals, row, "items");

	Table *table = store_query(
		store, "query/run/work:items",
		BIND({ "run", integer_value(run) }, { "kinds", text_list_value(kinds) },
		     { "whole", integer_value(is_all_frames(question->frames)) },
		     { "first", integer_value(question->frames.first) },
		     { "last", integer_value(question->frames.last) },
		     { "most", integer_value(question->limit ? question->limit : matching) }),
		error);

	if (!table)
		return NULL;
	table_add_column(table, "self_pct");
	table->omitted = (size_t)matching - table->rows;
	return table;
}

Table *
query_work(const Selection *selection, const WorkQuestion *question, GError **error)
{
	bool each_item = question->by == WORK_BY_ITEM || !is_all_frames(question->frames);
	g_autoptr(GRegex) pattern = pattern_new(question->pattern, error);
	g_autoptr(Table) remarks = table_new(NULL);
	Store *store = selection->store;
	int64_t run;

	if (!pattern || !selection_one_run(selection, &run, remarks, error) ||
	    !require_work(store, run, each_item, error))
		return NULL;

	g_autoptr(Table) totals = read_totals(store, run, question, error);
	Listing listing = { question, pattern, totals };

	if (!totals)
		return NULL;
	for (size_t row = 0; row < totals->rows; row++)
		listing.whole_ns += table_real(totals, row, "self_ns");

	Table *table = question->by == WORK_BY_ITEM ? list_items(&listing, store, run, error)
						    : list_groups(&listing);

	if (!table)
		return NULL;
	for (size_t row = 0; row < table->rows; row++)
		table_set(table, row, "self_pct",
			  real_value(100 * table_real(table, row, "self_ns") / listing.whole_ns));
	table_take_remarks(table, remarks);
	if (!table->rows)
		table_note(table, totals->rows ? "no kind matches" : "no work is in those frames");
	return table;
}
