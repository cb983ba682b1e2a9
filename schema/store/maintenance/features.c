/* Gives profiles that were stored without features theirs, from their calls. */
#include "../engine.h"

#include "framehouse/call_features.h"
#include "framehouse/maintenance.h"

/* One commit for each, so that an upgrade that is stopped goes on from there. */
#define RUNS_IN_BATCH 50

static const RecordType *const feature_types[] = { &call_feature_records, &stall_records, NULL };

/* A run with one capture, which has the ids of the stored one and is summed up afresh. */
static Run *
summarise_again(Store *store, const Table *lacking, size_t row, GError **error)
{
	Capture *capture = capture_new(NULL, RANK_PROFILE, NULL);
	g_autoptr(Run) run = run_standing_in(capture, lacking, row);

	capture->span_ns = table_integer(lacking, row, "span_ns");
	if (!store_each_call(store, run->id, 0, INT64_MAX, add_stored_call,
			     capture_call_writer(capture), error) ||
	    !capture_finish(capture, error))
		return NULL;
	return g_steal_pointer(&run);
}

static Table *
read_lacking(Store *store, int64_t first_run, int64_t last_run, GError **error)
{
	return store_query(
		store, "schema/store/maintenance/features:lacking",
		BIND({ "first", integer_value(first_run) }, { "last", integer_value(last_run) }),
		error);
}

/* Another process may have done some of them, or removed them, while the lock was not held. */
static bool
write_features(Store *store, GPtrArray *runs, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(store, error);

	if (!transaction)
		return false;

	g_autoptr(Table) lacking =
		read_lacking(store, ((const Run *)runs->pdata[0])->id,
			     ((const Run *)runs->pdata[runs->len - 1])->id, error);

	if (!lacking)
		return false;

	g_autoptr(GArray) ids = table_integers(lacking, "run_id");
	g_autoptr(GArray) checksums = g_array_new(FALSE, FALSE, sizeof(Checksum));
	Writing writing = { store, .checksums = checksums };

	for (guint i = runs->len; i-- > 0;)
		if (!integers_contain(ids, ((const Run *)runs->pdata[i])->id))
			g_ptr_array_remove_index(runs, i);
	return store_write_summaries(&writing, runs, feature_types, error) &&
	       transaction_commit(transaction, error);
}

bool
store_add_missing_features(Store *store, void (*progress)(size_t done, size_t total),
			   Table *problems, GError **error)
{
	g_autoptr(Table) lacking = read_lacking(store, 0, INT64_MAX, error);

	if (!lacking)
		return false;
	for (size_t first = 0; first < lacking->rows; first += RUNS_IN_BATCH) {
		g_autoptr(GPtrArray) runs = runs_new();

		for (size_t row = first; row < MIN(first + RUNS_IN_BATCH, lacking->rows); row++) {
			g_autoptr(GError) problem = NULL;
			Run *run = summarise_again(store, lacking, row, &problem);

			if (run)
				g_ptr_array_add(runs, run);
			else
				table_add_row(problems, ROW(*table_cell(lacking, row, "run_id"),
							    text_value(problem->message)));
			progress(row + 1, lacking->rows);
		}
		if (runs->len && !write_features(store, runs, error))
			return false;
	}
	return true;
}
