/* Changing and removing runs that are stored. */
#include "revision.h"

bool
store_tag_run(Store *store, int64_t run, const GArray *tags, GError **error)
{
	for (size_t i = 0; tags && i < tags->len; i++) {
		const Tag *tag = &g_array_index(tags, Tag, i);

		if (!store_execute(
			    store,
			    tag->value ? "schema/catalogue:set_tag" : "schema/catalogue:remove_tag",
			    BIND({ "run", integer_value(run) }, { "key", text_value(tag->key) },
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
store_relabel_runs(Store *store, const GArray *runs, const Labels *labels, const GArray *tags,
		   GError **error)
{
	g_autoptr(Revision) revision = revise(store, runs, error);

	for (size_t i = 0; revision && i < runs->len; i++)
		if (!revision_settle_run(revision, integer_at(runs, i), labels, NULL, error) ||
		    !store_tag_run(store, integer_at(runs, i), tags, error))
			return false;
	return revision && revision_commit(revision, error);
}

bool
store_exclude_runs(Store *store, const GArray *runs, bool excluded, const char *note,
		   GError **error)
{
	g_autoptr(Revision) revision = revise(store, runs, error);

	return revision &&
	       store_execute(store, "schema/edit_runs:set_excluded",
			     BIND({ "runs", integer_list_value(runs) },
				  { "excluded", integer_value(excluded) },
				  { "note", text_value(intern(note)) }),
			     error) &&
	       revision_commit(revision, error);
}

static bool
delete_rows(Store *store, const char *table, const Parameter *runs, GError **error)
{
	g_autofree char *sql = g_strdup_printf("DELETE FROM %s WHERE run_id IN :runs", table);

	return store_execute_text(store, sql, runs, error);
}

static bool
delete_records(Store *store, const Parameter *runs, bool detail, GError **error)
{
	for (const RecordType *const *type = record_types; *type; type++)
		if ((*type)->detail == detail && !delete_rows(store, (*type)->table, runs, error))
			return false;
	return !detail || delete_rows(store, store->engine->calls_table, runs, error);
}

bool
store_delete_runs(Store *store, const GArray *runs, GError **error)
{
	g_autoptr(Revision) revision = revise(store, runs, error);
	const Parameter *chosen = BIND({ "runs", integer_list_value(runs) });

	return revision && delete_records(store, chosen, true, error) &&
	       delete_records(store, chosen, false, error) &&
	       store_execute(store, "schema/edit_runs:delete_tags", chosen, error) &&
	       store_execute(store, "schema/edit_runs:delete_captures", chosen, error) &&
	       store_execute(store, "schema/edit_runs:delete_runs", chosen, error) &&
	       revision_commit(revision, error) && store->engine->reclaim_space(store, error);
}

bool
store_prune_runs(Store *store, const GArray *runs, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(store, error);
	const Parameter *chosen = BIND({ "runs", integer_list_value(runs) });

	return transaction && delete_records(store, chosen, true, error) &&
	       store_execute(store, "schema/edit_runs:mark_pruned", chosen, error) &&
	       transaction_commit(transaction, error) && store->engine->reclaim_space(store, error);
}
