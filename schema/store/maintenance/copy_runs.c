/* Copies runs by reading them back and adding them again, which stores nothing twice. */
#include "../bisections.h"
#include "../revision.h"
#include "../traces.h"
#include "read_runs.h"

typedef struct {
	Store *to;
	bool keep_ids;
	CopyReport *report;
} Copying;

void
copy_report_release(CopyReport *report)
{
	g_clear_pointer(&report->runs, table_free);
	g_clear_pointer(&report->problems, table_free);
}

/* Matching and adding give a run its id in the target; this remembers the one in the source. */
static GHashTable *
source_ids(const GPtrArray *runs)
{
	GHashTable *ids = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < runs->len; i++)
		g_hash_table_insert(ids, runs->pdata[i],
				    GSIZE_TO_POINTER(((const Run *)runs->pdata[i])->id));
	return ids;
}

static int64_t
source_id(GHashTable *ids, const Run *run)
{
	return (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(ids, run));
}

static void
report_run(CopyReport *report, const Run *run, int64_t source, bool changed)
{
	const char *const *labels = run->labels.text;
	const char *outcome;

	if (run->is_new) {
		outcome = "copied";
		report->copied++;
	} else if (changed) {
		outcome = "updated";
		report->updated++;
	} else {
		outcome = "present";
		report->present++;
	}
	table_add_row(report->runs,
		      ROW(integer_value(source), text_value(outcome), integer_value(run->id),
			  text_value(labels[LABEL_DEVICE]), text_value(labels[LABEL_WORKLOAD]),
			  text_value(labels[LABEL_BUILD])));
}

/* Leaves @run only the tags and the exclusion that @held lacks: what the target says stands. */
static void
keep_news(Run *run, const Run *held)
{
	for (guint i = run->tags ? run->tags->len : 0; i-- > 0;)
		if (tags_get(held->tags, g_array_index(run->tags, Tag, i).key))
			g_array_remove_index(run->tags, i);
	run->excluded &= !held->excluded;
}

static bool
has_news(const Run *run)
{
	return run->excluded || (run->tags && run->tags->len);
}

static bool
write_news(Store *to, const GPtrArray *runs, GError **error)
{
	g_autoptr(Revision) revision = revision_begin(to, TRANSACTION_WRITE, error);

	for (size_t i = 0; revision && i < runs->len; i++) {
		const Run *run = runs->pdata[i];
		g_autoptr(GArray) one = integers_of_one(run->id);

		if (!store_tag_run(to, run->id, run->tags, error) ||
		    (run->excluded && !store_exclude_runs(to, one, true, run->note, error)))
			return false;
	}
	return revision && revision_commit(revision, error);
}

/* For those of the matched @runs that the target holds already. */
static bool
update_held_runs(Store *to, const GPtrArray *runs, GError **error)
{
	g_autoptr(GArray) ids = ids_of_runs(runs);
	g_autoptr(GPtrArray) held = store_read_runs(to, ids, error);
	g_autoptr(GHashTable) held_by_id = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) changed = g_ptr_array_new();

	if (!held)
		return false;
	for (size_t i = 0; i < held->len; i++)
		g_hash_table_insert(held_by_id, GSIZE_TO_POINTER(((const Run *)held->pdata[i])->id),
				    held->pdata[i]);
	for (size_t i = 0; i < runs->len; i++) {
		Run *run = runs->pdata[i];
		const Run *same = g_hash_table_lookup(held_by_id, GSIZE_TO_POINTER(run->id));

		if (!same)
			continue;
		keep_news(run, same);
		if (has_news(run))
			g_ptr_array_add(changed, run);
	}
	return !changed->len || write_news(to, changed, error);
}

static bool
match_in_target(const Copying *copying, GPtrArray *runs, GHashTable *ids, GError **error)
{
	g_autoptr(Transaction) snapshot = store_begin_read(copying->to, error);

	return snapshot &&
	       store_match_runs_as(copying->to, runs, copying->keep_ids ? ids : NULL, error);
}

/* Spares a repeated copy from reading what the target has. */
static bool
choose_missing(GPtrArray *runs, void *data, GError **error)
{
	const Copying *copying = data;
	g_autoptr(GHashTable) ids = source_ids(runs);

	if (!match_in_target(copying, runs, ids, error) ||
	    !update_held_runs(copying->to, runs, error))
		return false;

	gsize count;
	g_autofree Run **all = (Run **)g_ptr_array_steal(runs, &count);

	for (Run **run = all; run < all + count; run++) {
		if (run_adds_anything(*run)) {
			(*run)->id = source_id(ids, *run);
			g_ptr_array_add(runs, *run);
		} else {
			report_run(copying->report, *run, source_id(ids, *run), has_news(*run));
			run_free(*run);
		}
	}
	return true;
}

static bool
add_to_target(GPtrArray *runs, void *data, GError **error)
{
	const Copying *copying = data;
	g_autoptr(GHashTable) ids = source_ids(runs);

	if (!store_add_runs_as(copying->to, runs, copying->keep_ids ? ids : NULL, error))
		return false;
	for (size_t i = 0; i < runs->len; i++)
		report_run(copying->report, runs->pdata[i], source_id(ids, runs->pdata[i]),
			   run_adds_anything(runs->pdata[i]));
	return true;
}

bool
store_copy(Store *from, Store *to, const RunChoice *choice, bool keep_ids, CopyReport *report,
	   GError **error)
{
	Copying copying = { to, keep_ids, report };

	report->runs = table_new("run outcome copy device workload build");
	report->problems = table_new("run problem");

	/* Inside one snapshot, as for a backup, nothing can be read after a failure. */
	const RunVisitor visitor = { choose_missing, add_to_target, &copying,
				     from->depth ? NULL : report->problems };

	if (!store_visit_runs(from, choice, &visitor, error))
		return false;
	return choice->without_detail || (store_copy_traces(from, to, choice->runs, error) &&
					  store_copy_bisections(from, to, report->runs, error));
}
