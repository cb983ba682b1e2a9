/* Changing and removing runs that are stored. */
#include "bisections.h"
#include "revision.h"
#include "traces.h"

bool
store_tag_run(Store *store, int64_t run, const GArray *tags, GError **error)
{
	for (size_t i = 0; tags && i < tags->len; i++) {
		const Tag *tag = &g_array_index(tags, Tag, i);

		if (!store_execute(store,
				   tag->value ? "schema/store/catalogue:set_tag"
					      : "schema/store/catalogue:remove_tag",
				   BIND({ "run", integer_value(run) },
					{ "key", text_value(tag->key) },
					{ "value", text_value(tag->value) }),
				   error))
			return false;
	}
	return true;
}

static Revision *
revise(Store *store, const GArray *runs, GError **error)
{
	g_autoptr(Revision) revision = revision_begin(store, TRANSACTION_WRITE, error);

	return revision && revision_touch_runs(revision, runs, error) ? g_steal_pointer(&revision)
								      : NULL;
}

bool
store_exclude_runs(Store *store, const GArray *runs, bool excluded, const char *note,
		   GError **error)
{
	g_autoptr(Revision) revision = revise(store, runs, error);
	g_auto(Texts) texts = { 0 };

	return revision &&
	       store_execute(store, "schema/store/edit_runs:set_excluded",
			     BIND({ "runs", integer_list_value(runs) },
				  { "excluded", integer_value(excluded) },
				  { "note", text_value(texts_keep(&texts, note)) }),
			     error) &&
	       revision_commit(revision, error);
}

/* With @captures, only their rows go. */
static bool
delete_rows(Store *store, const char *table, const GArray *runs, const GArray *captures,
	    GError **error)
{
	g_autofree char *sql = g_strdup_printf("DELETE FROM %s WHERE run_id IN :runs%s", table,
					       captures ? " AND capture_id IN :captures" : "");

	return store_execute_text(store, sql,
				  BIND({ "runs", integer_list_value(runs) },
				       { "captures", integer_list_value(captures) }),
				  error);
}

/* Detail on a shard cannot go in the same commit. It goes afterwards, when nothing refers to it. */
static bool
delete_detail(Store *store, const GArray *runs, const GArray *captures, GError **error)
{
	g_autoptr(GPtrArray) tables = detail_tables(store);
	g_autoptr(GArray) local = store->engine->local_runs
					  ? store->engine->local_runs(store, runs, error)
					  : g_array_ref((GArray *)runs);

	for (size_t i = 0; local && i < tables->len; i++)
		if (!delete_rows(store, tables->pdata[i], local, captures, error))
			return false;
	return local != NULL;
}

static bool
delete_records(Store *store, const GArray *runs, const GArray *captures, GError **error)
{
	for (const RecordType *const *type = record_types; *type; type++)
		if (!(*type)->detail && !delete_rows(store, (*type)->table, runs, captures, error))
			return false;
	return delete_detail(store, runs, captures, error) &&
	       delete_rows(store, "checksums", runs, captures, error);
}

bool
store_delete_captures(Store *store, const GArray *runs, const GArray *captures, GError **error)
{
	return delete_records(store, runs, captures, error) &&
	       store_execute(store, "schema/store/edit_runs:delete_captures",
			     BIND({ "captures", integer_list_value(captures) }), error);
}

bool
store_delete_run_rows(Store *store, const GArray *runs, GError **error)
{
	return delete_records(store, runs, NULL, error) &&
	       delete_rows(store, "tags", runs, NULL, error) &&
	       delete_rows(store, "bisection_turns", runs, NULL, error) &&
	       store_forget_baseless_bisections(store, error) &&
	       delete_rows(store, "captures", runs, NULL, error) &&
	       store_execute(store, "schema/store/edit_runs:delete_runs",
			     BIND({ "runs", integer_list_value(runs) }), error);
}

bool
store_delete_runs(Store *store, const GArray *runs, GError **error)
{
	g_autoptr(Revision) revision = revise(store, runs, error);
	g_autoptr(Table) traces = revision ? store_traces_of_runs(store, runs, error) : NULL;
	g_autoptr(GArray) their_traces = traces ? table_integers(traces, "id") : NULL;

	return traces && store_delete_run_rows(store, runs, error) &&
	       store_forget_traces_without_runs(store, their_traces, error) &&
	       revision_commit(revision, error) && store->engine->reclaim_space(store, runs, error);
}

bool
store_prune_runs(Store *store, const GArray *runs, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(store, error);
	const Parameter *chosen = BIND({ "runs", integer_list_value(runs) });

	return transaction && delete_detail(store, runs, NULL, error) &&
	       store_execute(store, "schema/store/edit_runs:forget_detail", chosen, error) &&
	       store_execute(store, "schema/store/edit_runs:mark_pruned", chosen, error) &&
	       transaction_commit(transaction, error) &&
	       store->engine->reclaim_space(store, runs, error);
}
