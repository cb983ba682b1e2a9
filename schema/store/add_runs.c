/* Stores finished captures: their detail first, then the catalogue rows that make them visible. */
#include "revision.h"

#include <inttypes.h>

typedef struct {
	Store *store;
	GPtrArray *runs; /* those that add anything; not owned */
	GHashTable *kept_ids;
	GArray *grown_runs; /* ids of those in which a capture replaces its beginning */
	Writing writing;
	Revision *revision; /* not owned */
} Batch;

static Batch
empty_batch(Store *store, Revision *revision, GHashTable *kept_ids)
{
	return (Batch){
		.store = store,
		.runs = g_ptr_array_new(),
		.kept_ids = kept_ids,
		.grown_runs = integers_new(),
		.writing = { store, .checksums = g_array_new(FALSE, FALSE, sizeof(Checksum)) },
		.revision = revision,
	};
}

static void
batch_release(Batch *batch)
{
	g_clear_pointer(&batch->runs, g_ptr_array_unref);
	g_clear_pointer(&batch->writing.name_ids, g_hash_table_unref);
	g_array_unref(batch->grown_runs);
	g_array_unref(batch->writing.checksums);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_release)

static GPtrArray *
new_captures(const GPtrArray *runs)
{
	GPtrArray *captures = g_ptr_array_new();

	for (size_t i = 0; i < runs->len; i++) {
		const Run *run = runs->pdata[i];

		for (size_t j = 0; j < run->captures->len; j++)
			if (!((const Capture *)run->captures->pdata[j])->already_stored)
				g_ptr_array_add(captures, run->captures->pdata[j]);
	}
	return captures;
}

static void
add_to_set(void *name, G_GNUC_UNUSED void *value, void *set)
{
	g_hash_table_add(set, name);
}

static bool
number_runs(const Batch *batch, GError **error)
{
	int64_t id;
	size_t new_runs = 0;

	for (size_t i = 0; i < batch->runs->len; i++)
		new_runs += ((const Run *)batch->runs->pdata[i])->is_new;
	if (!store_reserve_ids(batch->store, "run", new_runs, &id, error))
		return false;
	for (size_t i = 0; i < batch->runs->len; i++) {
		Run *run = batch->runs->pdata[i];

		if (run->is_new)
			run->id = id++;
	}
	return true;
}

static bool
claim_kept_ids(const Batch *batch, GError **error)
{
	g_autoptr(GArray) ids = integers_new();
	int64_t taken, highest = 0;

	for (size_t i = 0; i < batch->runs->len; i++) {
		Run *run = batch->runs->pdata[i];

		if (!run->is_new)
			continue;
		run->id = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(batch->kept_ids, run));
		integers_add(ids, run->id);
		highest = MAX(highest, run->id);
	}
	if (!store_query_integer(batch->store, "schema/store/edit_runs:first_taken_id",
				 BIND({ "runs", integer_list_value(ids) }), &taken, error))
		return false;
	if (taken != ABSENT)
		return fail(error, ERROR_USAGE, "%s already has another run with the id %" PRId64,
			    batch->store->name, taken);
	return store_execute(batch->store, "schema/store/edit_runs:skip_ids",
			     BIND({ "next", integer_value(highest + 1) }), error);
}

static bool
assign_ids(Batch *batch, GError **error)
{
	g_autoptr(GPtrArray) captures = new_captures(batch->runs);
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
	int64_t capture_id;

	if (batch->kept_ids && !claim_kept_ids(batch, error))
		return false;
	if (!batch->kept_ids && !number_runs(batch, error))
		return false;
	if (!store_reserve_ids(batch->store, "capture", captures->len, &capture_id, error))
		return false;
	for (size_t i = 0; i < captures->len; i++) {
		Capture *capture = captures->pdata[i];

		capture->id = capture_id++;
		if (capture->names)
			g_hash_table_foreach(capture->names, add_to_set, names);
	}
	batch->writing.name_ids = store_name_ids(batch->store, names, error);
	return batch->writing.name_ids != NULL;
}

static bool
has_detail(const Run *run)
{
	for (size_t i = 0; i < run->captures->len; i++) {
		const Capture *capture = run->captures->pdata[i];

		for (const RecordType *const *type = record_types; *type; type++)
			if (!capture->already_stored &&
			    (capture->calls ||
			     ((*type)->detail && capture_records(capture, *type))))
				return true;
	}
	return false;
}

static bool
write_detail(Batch *batch, const GPtrArray *detailed, GError **error)
{
	for (size_t i = 0; i < detailed->len; i++)
		if (!store_write_detail(&batch->writing, detailed->pdata[i], error))
			return false;
	return true;
}

/* Lets go of the writers' lock while the detail is loaded, and takes it again. */
static bool
write_detail_unlocked(Batch *batch, const GPtrArray *detailed, GError **error)
{
	Store *store = batch->store;

	for (size_t i = 0; i < detailed->len; i++)
		if (!store->engine->place_detail(store, ((const Run *)detailed->pdata[i])->id,
						 error))
			return false;
	if (!revision_commit(batch->revision, error))
		return false;
	for (size_t i = 0; i < detailed->len; i++)
		if (!store->engine->prepare_detail(store, ((const Run *)detailed->pdata[i])->id,
						   error))
			return false;
	return revision_resume(batch->revision, TRANSACTION_LOAD, error) &&
	       write_detail(batch, detailed, error) && store->engine->finish_loading(store, error);
}

/* Where a run was to go when its detail was loaded. */
typedef struct {
	int64_t id;
	bool is_new;
} Destination;

/* Sets @overtaken if another writer stored any of these captures while the lock was let go. */
static bool
match_again(const Batch *batch, bool *overtaken, GError **error)
{
	g_autoptr(GPtrArray) before = new_captures(batch->runs);
	g_autofree Destination *planned = g_new0(Destination, batch->runs->len);

	for (size_t i = 0; i < batch->runs->len; i++) {
		const Run *run = batch->runs->pdata[i];

		planned[i] = (Destination){ run->id, run->is_new };
	}
	if (!store_match_runs_as(batch->store, batch->runs, batch->kept_ids, error))
		return false;

	g_autoptr(GPtrArray) after = new_captures(batch->runs);

	*overtaken = after->len != before->len;
	for (size_t i = 0; i < batch->runs->len; i++) {
		Run *run = batch->runs->pdata[i];

		if (run->is_new != planned[i].is_new || (!run->is_new && run->id != planned[i].id))
			*overtaken = true;
		run->id = planned[i].id;
	}
	return true;
}

static bool
write_run_records(const Batch *batch, GError **error)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *stored_at = format_time(now);
	g_autofree int64_t *setups = g_new(int64_t, batch->runs->len);
	g_autofree int64_t *builds = g_new(int64_t, batch->runs->len);

	for (size_t i = 0; i < batch->runs->len; i++) {
		const Run *run = batch->runs->pdata[i];

		if (run->is_new &&
		    !revision_place_run(batch->revision, &run->labels, run_primary(run)->mode,
					&setups[i], &builds[i], error))
			return false;
	}

	Loader *loader = store_load(
		batch->store, "run_records",
		"id, setup_id, build_id, status, excluded, pruned, note, captured_at, stored_at, primary_capture_id",
		error);

	for (size_t i = 0; loader && i < batch->runs->len; i++) {
		const Run *run = batch->runs->pdata[i];
		const Capture *primary = run_primary(run);

		if (run->is_new)
			loader_add(loader,
				   ROW(integer_value(run->id), integer_value(setups[i]),
				       integer_value(builds[i]),
				       text_value(status_name(primary->status)),
				       integer_value(run->excluded), integer_value(run->pruned),
				       text_value(run->note), text_value(run->captured_at),
				       text_value(run->stored_at ? run->stored_at : stored_at),
				       integer_value(primary->id)));
	}
	return loader && loader_finish(loader, error);
}

static void
load_capture(Loader *loader, const Run *run, const Capture *capture)
{
	loader_add(loader,
		   ROW(integer_value(capture->id), integer_value(run->id),
		       text_value(capture->format), text_value(capture->name),
		       text_value(capture->hash.digits), text_value(status_name(capture->status)),
		       text_value(capture->problem), text_value(capture->mode),
		       integer_value(capture->rank), integer_value(capture->clock_offset_ns),
		       integer_value(capture->span_ns), text_value(capture->stream),
		       integer_value(capture->has_startup), integer_value(capture->frame_count),
		       integer_value(capture->call_count), text_value(capture->sequence_hash),
		       integer_value(capture->unmeasured), integer_value(capture->file_bytes),
		       text_value(capture->head_hash.digits[0] ? capture->head_hash.digits : NULL),
		       integer_value(capture->work_count)));
}

static bool
write_captures(const Batch *batch, GError **error)
{
	Loader *loader = store_load(
		batch->store, "captures",
		"id, run_id, format, name, hash, status, problem, mode, rank, clock_offset_ns, "
		"span_ns, stream, has_startup, frames, calls, sequence_hash, unmeasured, file_bytes, head_hash, "
		"work_items",
		error);

	for (size_t i = 0; loader && i < batch->runs->len; i++) {
		const Run *run = batch->runs->pdata[i];

		for (size_t j = 0; j < run->captures->len; j++)
			if (!((const Capture *)run->captures->pdata[j])->already_stored)
				load_capture(loader, run, run->captures->pdata[j]);
	}
	return loader && loader_finish(loader, error);
}

static bool
write_tags(const Batch *batch, GError **error)
{
	Loader *loader = store_load(batch->store, "tags", "run_id, key, value", error);

	for (size_t i = 0; loader && i < batch->runs->len; i++) {
		const Run *run = batch->runs->pdata[i];

		for (size_t j = 0; run->is_new && run->tags && j < run->tags->len; j++) {
			const Tag *tag = &g_array_index(run->tags, Tag, j);

			loader_add(loader, ROW(integer_value(run->id), text_value(tag->key),
					       text_value(tag->value)));
		}
	}
	return loader && loader_finish(loader, error);
}

/* A capture that joins a stored run may bring tags, and may become its primary capture. */
static bool
extend_stored_runs(const Batch *batch, GError **error)
{
	for (size_t i = 0; i < batch->runs->len; i++) {
		const Run *run = batch->runs->pdata[i];

		if (run->is_new)
			continue;

		g_autoptr(GArray) one = integers_of_one(run->id);

		if (!revision_touch_runs(batch->revision, one, error) ||
		    !revision_settle_run(batch->revision, run->id, &run->labels, run->captured_at,
					 error) ||
		    !store_tag_run(batch->store, run->id, run->tags, error))
			return false;
	}
	return true;
}

/* A plain result is one number, with nothing to choose from or to combine. */
static bool
finish_measurements(const Batch *batch, GError **error)
{
	g_autoptr(GPtrArray) captures = new_captures(batch->runs);
	g_autoptr(GHashTable) metrics = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) runs = integers_new();

	for (size_t i = 0; i < batch->runs->len; i++) {
		const Run *run = batch->runs->pdata[i];

		if (!run->is_new || run->captures->len > 1 || run_primary(run)->rank != RANK_RESULT)
			integers_add(runs, run->id);
	}
	for (size_t i = 0; i < captures->len; i++) {
		const GArray *measurements = ((const Capture *)captures->pdata[i])->measurements;

		for (size_t j = 0; j < measurements->len; j++)
			g_hash_table_add(
				metrics,
				(char *)g_array_index(measurements, Measurement, j).metric);
	}
	return store_describe_metrics(batch->store, metrics, error) &&
	       (!runs->len || store_choose_measurements(batch->store, runs, error));
}

/*
 * Also for runs that are stored, since the column is what a user adds after a warning. Of two files
 * that disagree, the later wins.
 */
static bool
state_directions(Store *store, const GPtrArray *runs, GError **error)
{
	g_autoptr(GHashTable) stated = g_hash_table_new(NULL, NULL);

	for (size_t i = runs->len; i-- > 0;) {
		const Capture *capture = run_primary(runs->pdata[i]);

		for (size_t j = 0; capture->states_better && j < capture->measurements->len; j++) {
			const char *metric =
				g_array_index(capture->measurements, Measurement, j).metric;

			if (g_hash_table_add(stated, (char *)metric) &&
			    !store_state_direction(store, metric, capture->better, error))
				return false;
		}
	}
	return true;
}

static bool
delete_beginnings(const Batch *batch, GError **error)
{
	g_autoptr(GArray) beginnings = integers_new();

	for (size_t i = 0; i < batch->runs->len; i++) {
		const Run *run = batch->runs->pdata[i];

		for (size_t j = 0; j < run->captures->len; j++) {
			const Capture *capture = run->captures->pdata[j];

			if (!capture->replaces)
				continue;
			integers_add(beginnings, capture->replaces);
			integers_add(batch->grown_runs, run->id);
		}
	}
	return !beginnings->len ||
	       store_delete_captures(batch->store, batch->grown_runs, beginnings, error);
}

static bool
write_catalogue(Batch *batch, GError **error)
{
	return write_run_records(batch, error) && write_captures(batch, error) &&
	       write_tags(batch, error) &&
	       store_write_summaries(&batch->writing, batch->runs, record_types, error) &&
	       extend_stored_runs(batch, error) && finish_measurements(batch, error);
}

static bool
write_batch(Batch *batch, const GPtrArray *detailed, bool *overtaken, GError **error)
{
	if (!assign_ids(batch, error))
		return false;
	if (!detailed->len || !batch->store->engine->place_detail)
		return delete_beginnings(batch, error) && write_detail(batch, detailed, error) &&
		       write_catalogue(batch, error);
	if (!write_detail_unlocked(batch, detailed, error) || !match_again(batch, overtaken, error))
		return false;
	return *overtaken || (delete_beginnings(batch, error) && write_catalogue(batch, error));
}

static void
fill_batch(Batch *batch, const GPtrArray *matched)
{
	for (size_t i = 0; i < matched->len; i++)
		if (run_adds_anything(matched->pdata[i]))
			g_ptr_array_add(batch->runs, matched->pdata[i]);
}

bool
store_add_plain_runs(Store *store, Revision *revision, const GPtrArray *matched, GError **error)
{
	g_auto(Batch) batch = empty_batch(store, revision, NULL);

	fill_batch(&batch, matched);
	if (batch.runs->len && (!assign_ids(&batch, error) || !write_catalogue(&batch, error)))
		return false;
	return state_directions(store, matched, error);
}

static bool
try_adding(Store *store, GPtrArray *runs, GHashTable *kept_ids, bool *overtaken, GError **error)
{
	g_autoptr(Revision) revision = revision_begin(store, TRANSACTION_WRITE, error);
	g_auto(Batch) batch = empty_batch(store, revision, kept_ids);
	g_autoptr(GPtrArray) detailed = g_ptr_array_new();

	*overtaken = false;
	if (!revision || !store_match_runs_as(store, runs, kept_ids, error))
		return false;
	fill_batch(&batch, runs);
	for (size_t i = 0; i < runs->len; i++)
		if (has_detail(runs->pdata[i]))
			g_ptr_array_add(detailed, runs->pdata[i]);
	if (batch.runs->len && !write_batch(&batch, detailed, overtaken, error))
		return false;
	if (*overtaken)
		return true;
	if (!state_directions(store, runs, error) || !revision_commit(batch.revision, error))
		return false;
	return !batch.grown_runs->len ||
	       store->engine->reclaim_space(store, batch.grown_runs, error);
}

bool
store_add_runs_as(Store *store, GPtrArray *runs, GHashTable *kept_ids, GError **error)
{
	bool overtaken;

	g_assert(store->depth == 0);
	do {
		if (!try_adding(store, runs, kept_ids, &overtaken, error))
			return false;
	} while (overtaken);
	return true;
}

bool
store_add_runs(Store *store, GPtrArray *runs, GError **error)
{
	return store_add_runs_as(store, runs, NULL, error);
}
