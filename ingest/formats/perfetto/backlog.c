/* A merge sort on disk: batches are sorted in memory, and then read side by side. */
#include "backlog.h"

#define BATCH_BYTES ((size_t)8 * 1024 * 1024)
#define ENTRIES_PER_READ 128

struct Backlog {
	Import *import;
	size_t record_size, entry_size;
	Spool *entries;
};

typedef struct {
	Stamp stamp; /* in a sorted batch, its time is on the primary clock */
	int64_t record[];
} Entry;

/* What is left of a sorted batch. */
typedef struct {
	size_t offset, end; /* of what is still in the spool */
	char *buffer;
	size_t taken, buffered;
} SortedBatch;

Backlog *
backlog_new(Import *import, size_t record_size)
{
	Backlog *backlog = g_new(Backlog, 1);

	g_assert(record_size % G_ALIGNOF(Entry) == 0);
	*backlog = (Backlog){ import, record_size, sizeof(Entry) + record_size, spool_new() };
	return backlog;
}

void
backlog_free(Backlog *backlog)
{
	spool_free(backlog->entries);
	g_free(backlog);
}

void
backlog_add(Backlog *backlog, Stamp stamp, const void *record)
{
	spool_write(backlog->entries, &stamp, sizeof(stamp));
	spool_write(backlog->entries, record, backlog->record_size);
}

static int
compare_entries(const void *a, const void *b)
{
	return COMPARE(((const Entry *)a)->stamp.ns, ((const Entry *)b)->stamp.ns);
}

static bool
sort_batch(Backlog *backlog, Spool *sorted, GError **error)
{
	size_t size = backlog->entry_size;
	g_autoptr(GArray) batch = g_array_new(FALSE, FALSE, (guint)size);
	g_autofree Entry *entry = g_malloc(size);

	while (!spool_at_end(backlog->entries) && batch->len * size < BATCH_BYTES) {
		if (!spool_read(backlog->entries, entry, size, error))
			return false;
		entry->stamp.ns = clocks_convert(backlog->import->clocks, entry->stamp);
		if (entry->stamp.ns != ABSENT)
			g_array_append_vals(batch, entry, 1);
	}
	g_array_sort(batch, compare_entries);
	for (size_t i = 0; i < batch->len; i++)
		spool_write(sorted, batch->data + i * size, size);
	return true;
}

static bool
sort_batches(Backlog *backlog, Spool *sorted, GArray *batches, GError **error)
{
	if (!spool_rewind(backlog->entries, error))
		return false;
	while (!spool_at_end(backlog->entries)) {
		SortedBatch batch = { .offset = spool_size(sorted) };

		if (!sort_batch(backlog, sorted, error))
			return false;
		batch.end = spool_size(sorted);
		batch.buffer = g_malloc(ENTRIES_PER_READ * backlog->entry_size);
		g_array_append_val(batches, batch);
	}
	return spool_rewind(sorted, error);
}

static const Entry *
first_entry(const SortedBatch *batch)
{
	return (const Entry *)(batch->buffer + batch->taken);
}

static int
compare_batches(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
	const SortedBatch *x = a, *y = b;
	int order = compare_entries(first_entry(x), first_entry(y));

	return order ? order : COMPARE(x->end, y->end);
}

/* Puts @batch in its place among those that wait, unless it is used up. */
static bool
line_up(const Backlog *backlog, const Spool *sorted, SortedBatch *batch, GQueue *waiting,
	GError **error)
{
	if (batch->taken == batch->buffered) {
		batch->taken = 0;
		batch->buffered =
			MIN(batch->end - batch->offset, ENTRIES_PER_READ * backlog->entry_size);
		if (!batch->buffered)
			return true;
		if (!spool_read_at(sorted, batch->offset, batch->buffer, batch->buffered, error))
			return false;
		batch->offset += batch->buffered;
	}
	g_queue_insert_sorted(waiting, batch, compare_batches, NULL);
	return true;
}

static void
release_batch(void *batch)
{
	g_free(((SortedBatch *)batch)->buffer);
}

bool
backlog_replay(Backlog *backlog, RecordTaker take, void *data, GError **error)
{
	g_autoptr(Spool) sorted = spool_new();
	g_autoptr(GArray) batches = g_array_new(FALSE, FALSE, sizeof(SortedBatch));
	g_auto(GQueue) waiting = G_QUEUE_INIT;

	g_array_set_clear_func(batches, release_batch);
	if (!sort_batches(backlog, sorted, batches, error))
		return false;
	for (guint i = 0; i < batches->len; i++)
		if (!line_up(backlog, sorted, &g_array_index(batches, SortedBatch, i), &waiting,
			     error))
			return false;
	while (waiting.length && !backlog->import->capture->error) {
		SortedBatch *batch = g_queue_pop_head(&waiting);

		take(data, first_entry(batch)->stamp.ns, first_entry(batch)->record);
		batch->taken += backlog->entry_size;
		if (!line_up(backlog, sorted, batch, &waiting, error))
			return false;
	}
	return true;
}
