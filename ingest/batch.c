/*
 * The store compares runs with those that it has, not with one another. So a file that could change
 * what becomes of a later one is stored before that joins, and a batch ends up as its files would
 * have one by one.
 */
#include "intake.h"

/* Nothing is read beside the last batch, so a batch is only so large that its commit is cheap. */
#define MOST_RUNS 2000
#define MOST_BYTES ((size_t)1 << 20)
#define LONGEST_WAIT_US G_USEC_PER_SEC

/* A packed call takes about this much. */
#define BYTES_PER_CALL 4

typedef struct {
	char *name;
	GPtrArray *runs; /* NULL for a file that gave none; the next two say why */
	Outcome outcome;
	char *reason;
} WaitingFile;

/* Of the files that have one head. Many may, so the store is asked only once for a batch. */
typedef struct {
	GArray *sizes;
	bool has_stored;
} HeadSizes;

struct Batch {
	Ingest *ingest;
	GArray *files;
	size_t runs, bytes;
	int64_t begun_us;
	GHashTable *claims;	   /* see claims_of() */
	GHashTable *sizes_by_head; /* a head's hash -> HeadSizes */
};

static void
waiting_file_release(void *data)
{
	WaitingFile *file = data;

	g_free(file->name);
	g_clear_pointer(&file->runs, g_ptr_array_unref);
	g_free(file->reason);
}

static void
head_sizes_free(void *data)
{
	HeadSizes *head = data;

	g_array_unref(head->sizes);
	g_free(head);
}

Batch *
batch_new(Ingest *ingest)
{
	Batch *batch = g_new0(Batch, 1);

	batch->ingest = ingest;
	batch->files = g_array_new(FALSE, FALSE, sizeof(WaitingFile));
	g_array_set_clear_func(batch->files, waiting_file_release);
	batch->claims = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
					      (GDestroyNotify)g_bytes_unref, NULL);
	batch->sizes_by_head =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, head_sizes_free);
	return batch;
}

void
batch_free(Batch *batch)
{
	if (!batch)
		return;
	g_array_unref(batch->files);
	g_hash_table_unref(batch->claims);
	g_hash_table_unref(batch->sizes_by_head);
	g_free(batch);
}

static void
report_file(Ingest *ingest, const WaitingFile *file)
{
	IngestReport report = { file->name, file->outcome, file->reason };

	for (size_t i = 0; file->runs && i < file->runs->len; i++) {
		warn_of_run(ingest, file->runs->pdata[i]);
		count_in_report(&report, file->runs->pdata[i]);
	}
	if (file->runs && file->runs->len == 1)
		report.only_run = file->runs->pdata[0];
	send_report(ingest, &report);
}

/* The store names a twin only among the runs that it had before. */
static void
name_twins(const GPtrArray *runs)
{
	g_autoptr(GHashTable) latest = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < runs->len; i++) {
		Run *run = runs->pdata[i];
		char *hash = run_primary(run)->hash.digits;
		const Run *earlier = g_hash_table_lookup(latest, hash);

		if (earlier)
			run->twin = earlier->id;
		if (run->is_new)
			g_hash_table_insert(latest, hash, run);
	}
}

static bool
store_together(const Ingest *ingest, const WaitingFile *files, size_t count, GError **error)
{
	g_autoptr(GPtrArray) runs = g_ptr_array_new();

	for (size_t i = 0; i < count; i++)
		if (files[i].runs)
			g_ptr_array_extend(runs, files[i].runs, NULL, NULL);
	if (!runs->len)
		return true;
	if (ingest->options.dry_run)
		return store_match_runs(ingest->store, runs, error);
	if (!store_add_runs(ingest->store, runs, error))
		return false;
	if (count > 1)
		name_twins(runs);
	return true;
}

/* If the store refuses one of the files, they are tried one by one so that it costs only itself. */
static bool
store_files(Ingest *ingest, WaitingFile *files, size_t count, GError **error)
{
	g_autoptr(GError) cause = NULL;

	if (store_together(ingest, files, count, &cause)) {
		for (size_t i = 0; i < count; i++)
			report_file(ingest, &files[i]);
		return true;
	}
	if (!error_is(cause, ERROR_INPUT)) {
		g_propagate_error(error, g_steal_pointer(&cause));
		return false;
	}
	if (count == 1) {
		g_autofree char *reason = refusal_of(files->name, cause);

		report_file(ingest, &(WaitingFile){ files->name, NULL, OUTCOME_REFUSED, reason });
		return true;
	}
	for (size_t i = 0; i < count; i++)
		if (!store_files(ingest, &files[i], 1, error))
			return false;
	return true;
}

bool
batch_store(Batch *batch, GError **error)
{
	bool stored = store_files(batch->ingest, (WaitingFile *)batch->files->data,
				  batch->files->len, error);

	g_array_set_size(batch->files, 0);
	g_hash_table_remove_all(batch->claims);
	g_hash_table_remove_all(batch->sizes_by_head);
	batch->runs = batch->bytes = 0;
	return stored;
}

bool
batch_store_if_due(Batch *batch, GError **error)
{
	if (batch->runs > 0 && batch->runs < MOST_RUNS && batch->bytes < MOST_BYTES &&
	    g_get_monotonic_time() - batch->begun_us < LONGEST_WAIT_US)
		return true;
	return batch_store(batch, error);
}

bool
batch_add_outcome(Batch *batch, const char *name, Outcome outcome, const char *reason,
		  GError **error)
{
	WaitingFile file = { g_strdup(name), NULL, outcome, g_strdup(reason) };

	g_array_append_val(batch->files, file);
	return batch_store_if_due(batch, error);
}

/* Labels are interned, so their addresses stand for them. */
static void
add_claim(GPtrArray *claims, const Run *run, const Hash *hash)
{
	GByteArray *claim = g_byte_array_new();

	g_byte_array_append(claim, (const uint8_t *)hash, sizeof(*hash));
	g_byte_array_append(claim, (const uint8_t *)&run->labels, sizeof(run->labels));
	g_ptr_array_add(claims, g_byte_array_free_to_bytes(claim));
}

/* Whatever the store knows these runs by. Files that share a claim bear on each other. */
static GPtrArray *
claims_of(const GPtrArray *runs)
{
	GPtrArray *claims = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);

	for (size_t i = 0; i < runs->len; i++) {
		const Run *run = runs->pdata[i];
		const Capture *capture = run_primary(run);

		add_claim(claims, run, &capture->hash);
		if (capture->file_bytes >= (int64_t)LONGEST_HEAD_BYTES)
			add_claim(claims, run, &capture->head_hash);
		for (size_t j = 0; capture->beginnings && j < capture->beginnings->len; j++)
			add_claim(claims, run, &g_array_index(capture->beginnings, Hash, j));
	}
	return claims;
}

/* Adds the claims of @runs, after storing the batch if it has any of them. */
static bool
stake_claims(Batch *batch, const GPtrArray *runs, GError **error)
{
	g_autoptr(GPtrArray) claims = claims_of(runs);

	for (size_t i = 0; i < claims->len; i++)
		if (g_hash_table_contains(batch->claims, claims->pdata[i]) &&
		    !batch_store(batch, error))
			return false;
	for (size_t i = 0; i < claims->len; i++)
		g_hash_table_add(batch->claims, g_steal_pointer(&claims->pdata[i]));
	return true;
}

static HeadSizes *
sizes_with_head(Batch *batch, const char *hash)
{
	HeadSizes *head = g_hash_table_lookup(batch->sizes_by_head, hash);

	if (!head) {
		head = g_memdup2(&(HeadSizes){ integers_new(), false }, sizeof(*head));
		g_hash_table_insert(batch->sizes_by_head, g_strdup(hash), head);
	}
	return head;
}

static void
note_size(Batch *batch, const char *head_hash, int64_t size)
{
	GArray *sizes = sizes_with_head(batch, head_hash)->sizes;

	if (!integers_contain(sizes, size))
		g_array_insert_val(sizes, (guint)integers_count_below(sizes, size), size);
}

static void
note_capture(Batch *batch, const Capture *capture)
{
	batch->bytes += (size_t)capture->call_count * BYTES_PER_CALL;
	for (const RecordType *const *type = record_types; *type; type++)
		if (capture_records(capture, *type))
			batch->bytes += spool_size(capture_records(capture, *type));
	if (capture->head_hash.digits[0])
		note_size(batch, capture->head_hash.digits, capture->file_bytes);
}

bool
batch_add_runs(Batch *batch, const char *name, GPtrArray *runs, GError **error)
{
	g_autoptr(GPtrArray) owned = runs;
	/* Files that join one run all bear on each other. */
	const bool goes_alone = batch->ingest->options.add_to || runs->len >= MOST_RUNS;

	if (!(goes_alone ? batch_store(batch, error) : stake_claims(batch, runs, error)))
		return false;

	WaitingFile file = { g_strdup(name), g_steal_pointer(&owned), OUTCOME_PRESENT };

	g_array_append_val(batch->files, file);
	if (goes_alone)
		return batch_store(batch, error);
	if (!batch->runs)
		batch->begun_us = g_get_monotonic_time();
	batch->runs += runs->len;
	for (size_t i = 0; i < runs->len; i++)
		note_capture(batch, run_primary(runs->pdata[i]));
	return batch_store_if_due(batch, error);
}

static bool
note_stored_sizes(Batch *batch, const GPtrArray *head_hashes, GError **error)
{
	g_autoptr(GPtrArray) unasked = g_ptr_array_new();

	for (size_t i = 0; i < head_hashes->len; i++) {
		HeadSizes *head = sizes_with_head(batch, head_hashes->pdata[i]);

		if (!head->has_stored)
			g_ptr_array_add(unasked, head_hashes->pdata[i]);
		head->has_stored = true;
	}
	if (!unasked->len)
		return true;

	g_autoptr(Table) stored = store_sizes_of_files(batch->ingest->store, unasked, error);

	for (size_t row = 0; stored && row < stored->rows; row++)
		note_size(batch, table_text(stored, row, "head_hash"),
			  table_integer(stored, row, "file_bytes"));
	return stored != NULL;
}

GArray *
batch_sizes_of_files(Batch *batch, const GPtrArray *head_hashes, GError **error)
{
	if (!note_stored_sizes(batch, head_hashes, error))
		return NULL;

	GArray *sizes = integers_new();

	for (size_t i = 0; i < head_hashes->len; i++) {
		const GArray *of_head = sizes_with_head(batch, head_hashes->pdata[i])->sizes;

		g_array_append_vals(sizes, of_head->data, of_head->len);
	}
	integers_make_set(sizes);
	return sizes;
}
