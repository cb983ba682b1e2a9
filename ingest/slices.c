/*
 * A table with more results than are good to hold at once. They are stored a slice at a time, in
 * one transaction, while another thread makes the next slice's runs.
 */
#include "intake.h"

typedef struct {
	const Ingest *ingest;
	const Origin *origin;
	Reading *reading;
	GPtrArray *spent; /* an earlier slice's runs, for the other thread to free */
	GPtrArray *runs;
	GError *failure;
} Slice;

static void
slice_free(void *data)
{
	Slice *slice = data;

	g_clear_pointer(&slice->spent, g_ptr_array_unref);
	g_clear_pointer(&slice->runs, g_ptr_array_unref);
	g_clear_error(&slice->failure);
	g_free(slice);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Slice, slice_free)

static void
fill_slice(void *data)
{
	Slice *slice = data;
	Reading *reading = slice->reading;

	g_clear_pointer(&slice->spent, g_ptr_array_unref);
	slice->runs = runs_new();
	if (reading->captures->len || reading_take_slice(reading, &slice->failure))
		make_runs(slice->ingest, slice->origin, reading->captures, slice->runs,
			  &slice->failure);
}

static bool
store_slices(Slice next, IngestReport *report, HeldWarnings *warnings, GError **error)
{
	const Ingest *ingest = next.ingest;
	g_autoptr(Bulk) bulk = bulk_begin(ingest->store, ingest->options.dry_run, error);
	g_autoptr(WorkQueue) queue = work_queue_new(ingest->crew, fill_slice, slice_free);
	g_autoptr(GPtrArray) spent = NULL;

	if (!bulk)
		return false;
	work_queue_push(queue, g_memdup2(&next, sizeof(next)));
	while (work_queue_length(queue)) {
		g_autoptr(Slice) slice = work_queue_pop(queue);

		if (slice->failure) {
			g_propagate_error(error, g_steal_pointer(&slice->failure));
			return false;
		}
		if (next.reading->rows) {
			next.spent = g_steal_pointer(&spent);
			work_queue_push(queue, g_memdup2(&next, sizeof(next)));
		}
		if (!bulk_add(bulk, slice->runs, error))
			return false;
		for (size_t i = 0; i < slice->runs->len; i++) {
			count_in_report(report, slice->runs->pdata[i]);
			held_warnings_add(warnings, slice->runs->pdata[i]);
		}
		g_clear_pointer(&spent, g_ptr_array_unref);
		spent = g_steal_pointer(&slice->runs);
	}
	return bulk_commit(bulk, error);
}

bool
intake_slices(Ingest *ingest, Reading *reading, const Origin *origin, GError **error)
{
	g_autoptr(HeldWarnings) warnings = held_warnings_new();
	IngestReport report = { origin->name, OUTCOME_PRESENT };
	GError *cause = NULL;

	if (!batch_store(ingest->batch, error))
		return false;
	if (!store_slices((Slice){ ingest, origin, reading }, &report, warnings, &cause))
		return intake_refuse(ingest, origin->name, cause, error);
	if (!held_warnings_give(warnings, ingest, error))
		return false;
	send_report(ingest, &report);
	return true;
}
