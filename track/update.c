/* Brings what is derived from runs up to date with them. */
#include "update.h"

#include "framehouse/api_trace.h"
#include "framehouse/maintenance.h"

#include <inttypes.h>

/* Raise this when stored runs would be fitted differently. Warehouses are then fitted again. */
#define FIT_METHOD 2

bool
unfit_branch(Store *store, const char *branch, GError **error)
{
	return store_execute(store, "track/update:unfit_branch",
			     BIND({ "branch", text_value(branch) }), error);
}

bool
unfit_all_branches(Store *store, GError **error)
{
	return store_execute(store, "track/update:unfit_all_branches", NULL, error);
}

bool
track_count_unfitted(Store *store, int64_t *setups, GError **error)
{
	return store_query_integer(store, "track/update:count_unfitted", NULL, setups, error);
}

static bool
fit_branches(Store *store, const Table *branches, GError **error)
{
	g_autoptr(Table) policy = track_policy(store, error);

	if (!policy)
		return false;
	for (size_t row = 0; row < branches->rows; row++)
		if (!order_builds(store, table_text(branches, row, "branch"), error))
			return false;
	return store_apply_traces(store, error) && apply_warmup(store, policy, error) &&
	       apply_policy_to_metrics(store, policy, error) &&
	       refit_branches(store, policy, branches, error) &&
	       refit_pictures(store, policy, error);
}

bool
track_update(Store *store, GError **error)
{
	static const char *const afterwards[] = {
		"track/update:forget_unfitted",	     "track/update:forget_unused_setups",
		"track/update:forget_unused_events", "track/update:forget_unused_corrections",
		"track/update:note_first_method",
	};

	/* Reading calls takes long, so only those that are stored meanwhile are read under the
	 * lock. */
	if (!store_apply_traces(store, error))
		return false;

	g_autoptr(Transaction) transaction = store_begin_write(store, error);

	if (!transaction)
		return false;

	g_autoptr(Table) branches =
		store_query(store, "track/update:changed_branches", NULL, error);

	if (!branches)
		return false;
	if (!branches->rows)
		return transaction_commit(transaction, error);
	if (!fit_branches(store, branches, error))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(afterwards); i++)
		if (!store_execute(store, afterwards[i],
				   BIND({ "method", integer_value(FIT_METHOD) }), error))
			return false;
	return transaction_commit(transaction, error);
}

typedef bool (*Backfill)(Store *store, void (*progress)(size_t done, size_t total), Table *problems,
			 GError **error);

/* @consequence says what becomes of a run that cannot be read. */
static bool
backfill(Store *store, Backfill fill, const char *consequence, const RefitObserver *observer,
	 GError **error)
{
	g_autoptr(Table) problems = table_new("run problem");

	if (!fill(store, observer->progress, problems, error))
		return false;
	for (size_t row = 0; row < problems->rows; row++) {
		g_autofree char *message = g_strdup_printf(
			"run %" PRId64 " %s until 'framehouse fit --all' can read it: %s",
			table_integer(problems, row, "run"), consequence,
			table_text(problems, row, "problem"));

		observer->warn(message);
	}
	return true;
}

bool
track_refit_all(Store *store, const RefitObserver *observer, GError **error)
{
	if (!backfill(store, store_add_missing_features, "stays out of the series of functions",
		      observer, error) ||
	    !backfill(store, store_correct_samples, "keeps any impossible samples", observer,
		      error))
		return false;

	g_autoptr(Transaction) transaction = store_begin_write(store, error);

	return transaction && describe_metrics_afresh(store, error) &&
	       unfit_all_branches(store, error) && track_update(store, error) &&
	       store_execute(store, "track/update:note_method",
			     BIND({ "method", integer_value(FIT_METHOD) }), error) &&
	       transaction_commit(transaction, error);
}

Store *
track_open(const char *location, StoreOpening opening, const RefitObserver *observer,
	   GError **error)
{
	g_autoptr(Store) store = store_open(location, opening, error);
	int64_t method;

	if (!store || !store_query_integer(store, "track/update:method", NULL, &method, error))
		return NULL;
	if (method != ABSENT && method < FIT_METHOD) {
		if (opening == STORE_CURRENT) {
			fail_outdated(store, error);
			return NULL;
		}
		observer->note(
			"upgrading the warehouse: reading the stored calls and samples, and fitting every series again");
		if (!track_refit_all(store, observer, error))
			return NULL;
	}
	/* An upgrade does not make a writer of the command that met it. */
	store_take_written(store);
	return g_steal_pointer(&store);
}
