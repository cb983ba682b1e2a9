/* Giving stored runs other labels. Two that thereby become the same capture become one run. */
#include "revision.h"

#include <inttypes.h>

/* Whether run @one has all the captures of run @other, and their detail if @other has it. */
static bool
covers(Store *store, int64_t one, int64_t other, bool *result, GError **error)
{
	int64_t lacking;

	if (!store_query_integer(
		    store, "schema/store/relabel:captures_lacking",
		    BIND({ "run", integer_value(one) }, { "other", integer_value(other) }),
		    &lacking, error))
		return false;
	*result = lacking == 0;
	return true;
}

/* The older run stays, unless the newer has more. */
static bool
choose_kept(Store *store, int64_t older, int64_t newer, Fold *fold, GError **error)
{
	bool older_covers, newer_covers;

	if (!covers(store, older, newer, &older_covers, error) ||
	    !covers(store, newer, older, &newer_covers, error))
		return false;
	if (!older_covers && !newer_covers)
		return fail(
			error, ERROR_USAGE,
			"runs %" PRId64 " and %" PRId64
			" would be one capture counted twice, and each holds something that the other lacks; exclude one first",
			older, newer);
	*fold = older_covers ? (Fold){ newer, older } : (Fold){ older, newer };
	return true;
}

static bool
fold_twins(Store *store, int64_t run, GArray *folds, GError **error)
{
	int64_t twin;
	Fold fold = { 0 };

	if (!store_query_integer(store, "schema/store/relabel:twin",
				 BIND({ "run", integer_value(run) }), &twin, error))
		return false;
	if (twin == ABSENT)
		return true;
	if (!choose_kept(store, MIN(run, twin), MAX(run, twin), &fold, error))
		return false;

	g_autoptr(GArray) removed = integers_of_one(fold.removed);
	const Parameter *both =
		BIND({ "run", integer_value(fold.kept) }, { "other", integer_value(fold.removed) });

	g_array_append_val(folds, fold);
	return store_execute(store, "schema/store/relabel:take_tags", both, error) &&
	       store_execute(store, "schema/store/relabel:take_turns", both, error) &&
	       store_delete_run_rows(store, removed, error) &&
	       fold_twins(store, fold.kept, folds, error);
}

GArray *
store_relabel_runs(Store *store, const GArray *runs, const Labels *labels, const GArray *tags,
		   GError **error)
{
	g_autoptr(Revision) revision = revision_begin(store, TRANSACTION_WRITE, error);
	g_autoptr(GArray) folds = g_array_new(FALSE, FALSE, sizeof(Fold));
	g_autoptr(GArray) removed = integers_new();

	if (!revision || !revision_touch_runs(revision, runs, error))
		return NULL;
	for (size_t i = 0; i < runs->len; i++)
		if (!revision_settle_run(revision, integer_at(runs, i), labels, NULL, error) ||
		    !store_tag_run(store, integer_at(runs, i), tags, error))
			return NULL;
	for (size_t i = 0; i < runs->len; i++)
		if (!fold_twins(store, integer_at(runs, i), folds, error))
			return NULL;
	for (size_t i = 0; i < folds->len; i++)
		integers_add(removed, g_array_index(folds, Fold, i).removed);
	if (!revision_commit(revision, error))
		return NULL;
	if (removed->len && !store->engine->reclaim_space(store, removed, error))
		return NULL;
	return g_steal_pointer(&folds);
}
