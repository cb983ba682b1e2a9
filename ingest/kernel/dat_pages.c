/* The ring buffer's pages of each CPU, decoded by libtraceevent and merged by time. */
#include "dat.h"

#include <kbuffer.h>

#define READ_SIZE ((size_t)32 * 1024)
#define MAX_CHUNK_SIZE ((size_t)16 * 1024 * 1024)

/* A page starts with its time, and then a long that holds the size of its data and two flags. */
#define PAGE_TIME_SIZE 8
#define DATA_SIZE_MASK ((1U << 27) - 1)
#define LOSS_IS_COUNTED (1U << 30)

/* The library reads an entry's first two words before it knows its length. */
#define SLACK 8

typedef struct {
	const CpuData *about;
	Extent unread;
	GByteArray *pages;
	size_t next_page, pages_end;
	uint64_t page_time;
	struct kbuffer *page;

	/* The next record of interest, or NULL. */
	const uint8_t *record;
	int64_t time_ns;
	int missed; /* the events lost before it; -1 for an unknown number */
} CpuStream;

typedef struct {
	const DatFile *file;
	CpuStream **heap; /* the earliest first */
	size_t count;
	size_t memory;
} Merge;

static void
report_damage(const Merge *merge, const CpuStream *stream)
{
	dat_damaged(merge->file, "the events", stream->unread.at);
	capture_diagnose(trace_capture(merge->file->trace), "damaged_pages", 1,
			 "pages of CPU %u are cut or damaged, and were skipped",
			 stream->about->cpu);
}

static bool
read_pages(Merge *merge, CpuStream *stream)
{
	size_t page_size = stream->about->page_size, held = stream->pages->len;
	size_t size = MIN(MAX(READ_SIZE / page_size, 1) * page_size,
			  stream->unread.end - stream->unread.at);

	if (!size || merge->memory > MAX_DAT_MEMORY)
		return false;
	/* Later versions of trace-cmd include the count in the size, which leaves so much over. */
	if (stream->about->compressed && size == CHUNK_COUNT_SIZE)
		return false;
	if (!stream->about->compressed) {
		g_byte_array_set_size(stream->pages, (guint)size);
		extent_read(&stream->unread, stream->pages->data, size);
	} else if (extent_decompress(&stream->unread, stream->pages, MAX_CHUNK_SIZE)) {
		size = stream->pages->len;
	} else {
		report_damage(merge, stream);
		size = 0;
	}
	g_byte_array_set_size(stream->pages, (guint)MAX(held, stream->pages->len + SLACK));
	merge->memory += stream->pages->len - held;
	stream->next_page = 0;
	stream->pages_end = size;
	return !stream->unread.overrun;
}

/* The library follows whatever lengths it finds, so they are checked before it sees the page. */
static bool
is_sound(const DatFile *file, CpuStream *stream, uint8_t *page, size_t size)
{
	Extent header = { file, page, 0, size };
	uint64_t time = extent_number(&header, PAGE_TIME_SIZE);
	uint64_t commit = extent_number(&header, file->long_size);
	Extent data = extent_take(&header, commit & DATA_SIZE_MASK);
	struct kbuffer_raw_info entry = { .next = page + data.at };

	if (commit & LOSS_IS_COUNTED)
		extent_take(&header, file->long_size);
	if (header.overrun || (!time && !commit && stream->page_time))
		return false;
	while ((uint8_t *)entry.next < page + data.end) {
		const uint8_t *start = entry.next;

		if (!kbuffer_raw_get(stream->page, page, &entry) || entry.length < 0 ||
		    (uint8_t *)entry.next <= start || (uint8_t *)entry.next > page + data.end)
			return false;
	}
	stream->page_time = time;
	return true;
}

static bool
load_page(Merge *merge, CpuStream *stream)
{
	for (;;) {
		while (stream->next_page >= stream->pages_end)
			if (!read_pages(merge, stream))
				return false;

		uint8_t *page = stream->pages->data + stream->next_page;
		size_t size = MIN(stream->about->page_size, stream->pages_end - stream->next_page);

		stream->next_page += size;
		if (is_sound(merge->file, stream, page, size) &&
		    kbuffer_load_subbuffer(stream->page, page) == 0)
			return true;
		report_damage(merge, stream);
	}
}

/* False for a time that can only be damage. */
static bool
take_time(const DatFile *file, CpuStream *stream, uint64_t stamp)
{
	uint64_t time_ns = dat_clock_ns(&file->clock, stream->about->cpu, stamp);

	stream->time_ns = (int64_t)time_ns;
	return time_ns < LATEST_TIME_NS;
}

/* Goes on to the next record that is understood or follows a loss, counting all on the way. */
static void
advance(Merge *merge, CpuStream *stream)
{
	const DatFile *file = merge->file;
	unsigned long long stamp = 0;

	stream->missed = 0;
	do {
		if (stream->record)
			stream->record = kbuffer_next_event(stream->page, &stamp);
		while (!stream->record || !take_time(file, stream, stamp)) {
			if (stream->record)
				report_damage(merge, stream);
			stream->record = NULL;
			if (!load_page(merge, stream))
				return;
			stream->record = kbuffer_read_event(stream->page, &stamp);
			stream->missed = kbuffer_missed_events(stream->page);
		}
		trace_count_event(file->trace, stream->about->cpu, stream->time_ns);
	} while (!stream->missed && !event_formats_know(file->formats, stream->record,
							(size_t)kbuffer_event_size(stream->page)));
}

static void
deliver(const DatFile *file, const CpuStream *stream)
{
	size_t size = (size_t)kbuffer_event_size(stream->page);
	TraceEvent event;

	if (stream->missed)
		trace_mark_loss(file->trace, stream->about->cpu, stream->time_ns,
				MAX(stream->missed, 0));
	if (stream->missed && !event_formats_know(file->formats, stream->record, size))
		return;
	event_formats_decode(file->formats, stream->record, size, &event);
	event.cpu = stream->about->cpu;
	event.time_ns = stream->time_ns;
	event.task = event.pid ? g_hash_table_lookup(file->tasks, GSIZE_TO_POINTER(event.pid))
			       : "<idle>";
	trace_add_event(file->trace, &event);
}

static bool
is_earlier(const CpuStream *a, const CpuStream *b)
{
	return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a < b;
}

static void
sift_down(Merge *merge, size_t parent)
{
	CpuStream **heap = merge->heap;

	for (size_t child; (child = 2 * parent + 1) < merge->count; parent = child) {
		CpuStream *sinking = heap[parent];

		if (child + 1 < merge->count && is_earlier(heap[child + 1], heap[child]))
			child++;
		if (!is_earlier(heap[child], sinking))
			return;
		heap[parent] = heap[child];
		heap[child] = sinking;
	}
}

static void
open_stream(Merge *merge, CpuStream *stream, const CpuData *about)
{
	const DatFile *file = merge->file;

	stream->about = about;
	stream->unread = (Extent){ file, NULL, about->offset, about->end };
	stream->pages = g_byte_array_new();
	stream->page = kbuffer_alloc(file->long_size == 8 ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4,
				     file->big_endian ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
	if (about->compressed)
		extent_take(&stream->unread, CHUNK_COUNT_SIZE);
	advance(merge, stream);
	if (stream->record)
		merge->heap[merge->count++] = stream;
}

bool
dat_read_events(const DatFile *file, GError **error)
{
	g_autofree CpuStream *streams = g_new0(CpuStream, file->cpus->len + 1);
	g_autofree CpuStream **heap = g_new(CpuStream *, file->cpus->len + 1);
	Merge merge = { file, heap };

	for (guint i = 0; i < file->cpus->len; i++)
		open_stream(&merge, &streams[i], &g_array_index(file->cpus, CpuData, i));
	for (size_t i = merge.count / 2; i-- > 0;)
		sift_down(&merge, i);
	while (merge.count && !trace_is_refused(file->trace)) {
		deliver(file, heap[0]);
		advance(&merge, heap[0]);
		if (!heap[0]->record)
			heap[0] = heap[--merge.count];
		sift_down(&merge, 0);
	}
	for (guint i = 0; i < file->cpus->len; i++) {
		g_byte_array_unref(streams[i].pages);
		kbuffer_free(streams[i].page);
	}
	return merge.memory <= MAX_DAT_MEMORY ||
	       fail(error, ERROR_INPUT,
		    "its CPUs' pages need more than %zu MiB, which is the limit",
		    MAX_DAT_MEMORY >> 20);
}
