/* Finds the impossible values and the gaps in samples that were stored without that check. */
#include "../revision.h"

#include "framehouse/maintenance.h"

#include <inttypes.h>

#define STATEMENT(name) "schema/store/maintenance/correct_samples:" name

static const RecordType *const rewritten_types[] = { &sample_correction_records,
						     &measurement_records, &diagnostic_records,
						     NULL };

static Table *
read_uncorrected(Store *store, int64_t first_run, int64_t last_run, GError **error)
{
	return store_query(
		store, STATEMENT("uncorrected"),
		BIND({ "first", integer_value(first_run) }, { "last", integer_value(last_run) }),
		error);
}

static bool
read_diagnostics(Store *store, const Parameter *which, Capture *capture, GError **error)
{
	g_autoptr(Table) stored = store_query(store, STATEMENT("diagnostics"), which, error);

	for (size_t row = 0; stored && row < stored->rows; row++)
		capture_diagnose(capture, table_text(stored, row, "code"),
				 table_integer(stored, row, "count"), "%s",
				 table_text(stored, row, "detail"));
	return stored != NULL;
}

static bool
has_diagnostic(const Capture *capture, const char *code)
{
	for (size_t i = 0; i < capture->diagnostics->len; i++)
		if (same_text(g_array_index(capture->diagnostics, Diagnostic, i).code, code))
			return true;
	return false;
}

/* Such frames were timed by their presents, and only their file can put that right. */
static bool
mark_frame_generation(Capture *capture, const Sample *sample)
{
	if (!same_text(sample->metric, "frame_gen_multiplier") || sample->value <= 1 ||
	    has_diagnostic(capture, "timed_by_display") ||
	    has_diagnostic(capture, "timed_by_presents"))
		return false;
	capture_diagnose(
		capture, "timed_by_presents", 1,
		"generated frames are timed by their presents, so their stutter and lows are wrong; delete the run and ingest it again");
	return true;
}

/* A correction names a sample by its position, so all that were @written must be there. */
static bool
read_samples(Store *store, const Parameter *which, int64_t written, Capture *capture, bool *marked,
	     GError **error)
{
	g_autoptr(Cursor) cursor = store_stream(store, STATEMENT("samples"), which, error);
	int64_t found = 0;

	for (; cursor && cursor_next(cursor); found++) {
		const Value *row = cursor->row;
		const Sample sample = { intern(value_text(&row[0])), intern(value_text(&row[1])),
					value_integer(&row[2]), value_integer(&row[3]),
					value_real(&row[4]) };

		capture_add_sample(capture, &sample);
		if (mark_frame_generation(capture, &sample))
			*marked = true;
	}
	if (!cursor || !cursor_finish(cursor, error))
		return false;
	return found == written ||
	       fail(error, ERROR_STORE,
		    "its samples are damaged: %" PRId64 " found, %" PRId64 " written", found,
		    written);
}

/* A run with one capture, which has the ids of the stored one and is summed up afresh. Sets @marked
 * if that has gained a diagnostic about its frames. */
static Run *
summarise_again(Store *store, const Table *captures, size_t row, bool *marked, GError **error)
{
	Capture *capture = capture_new(NULL, RANK_MONITOR, table_text(captures, row, "mode"));
	g_autoptr(Run) run = run_standing_in(capture, captures, row);

	capture->stream = intern(table_text(captures, row, "stream"));

	const Parameter *which =
		BIND({ "run", integer_value(run->id) }, { "capture", integer_value(capture->id) });

	if (!read_diagnostics(store, which, capture, error) ||
	    !read_samples(store, which, table_integer(captures, row, "samples"), capture, marked,
			  error) ||
	    !capture_finish(capture, error))
		return NULL;
	return g_steal_pointer(&run);
}

static bool
replace_summaries(Store *store, Run *run, GError **error)
{
	const Parameter *which = BIND({ "run", integer_value(run->id) },
				      { "capture", integer_value(run_primary(run)->id) });
	g_autoptr(GArray) checksums = g_array_new(FALSE, FALSE, sizeof(Checksum));
	g_autoptr(GPtrArray) runs = g_ptr_array_new();
	Writing writing = { store, .checksums = checksums };

	g_ptr_array_add(runs, run);
	return store_execute(store, STATEMENT("forget_means"), which, error) &&
	       store_execute(store, STATEMENT("forget_diagnostics"), which, error) &&
	       store_execute(store, STATEMENT("forget_their_checksum"), which, error) &&
	       store_write_summaries(&writing, runs, rewritten_types, error);
}

/* Another process may have corrected or removed the capture while the lock was not held. */
static bool
write_corrections(Store *store, Run *run, GError **error)
{
	g_autoptr(Revision) revision = revision_begin(store, TRANSACTION_WRITE, error);
	g_autoptr(Table) uncorrected =
		revision ? read_uncorrected(store, run->id, run->id, error) : NULL;

	if (!uncorrected)
		return false;

	g_autoptr(GArray) captures = table_integers(uncorrected, "id");
	g_autoptr(GArray) runs = integers_of_one(run->id);

	if (!integers_contain(captures, run_primary(run)->id))
		return true;
	return revision_touch_runs(revision, runs, error) && replace_summaries(store, run, error) &&
	       store_choose_measurements(store, runs, error) && revision_commit(revision, error);
}

bool
store_correct_samples(Store *store, void (*progress)(size_t done, size_t total), Table *problems,
		      GError **error)
{
	g_autoptr(Table) captures = read_uncorrected(store, 0, INT64_MAX, error);

	for (size_t row = 0; captures && row < captures->rows; row++) {
		g_autoptr(GError) problem = NULL;
		bool marked = false;
		g_autoptr(Run) run = summarise_again(store, captures, row, &marked, &problem);

		if (!run)
			table_add_row(problems, ROW(*table_cell(captures, row, "run_id"),
						    text_value(problem->message)));
		else if ((marked ||
			  capture_records(run_primary(run), &sample_correction_records)) &&
			 !write_corrections(store, run, error))
			return false;
		progress(row + 1, captures->rows);
	}
	return captures != NULL;
}
