/*
 * The stream of hardware counters that i915-perf-recorder writes. Reading it takes equations for
 * each GPU, so it is kept as it is, for gpuvis.
 */
#include "../format.h"

#include "framehouse/request.h"

/* Each record starts with a 32-bit type, 16 bits of padding, and its size in 16 bits. */
#define HEADER_SIZE 8

/* The first is the recorder's version record. */
static const uint8_t first_header[HEADER_SIZE] = { 0, 0, 1, 0, 0, 0, 16, 0 };

typedef struct {
	size_t offset; /* within the current record */
	size_t size;
	bool damaged;
} RecordWalk;

static void
follow_records(RecordWalk *walk, const Chunk *chunk)
{
	for (size_t at = 0; at < chunk->size && !walk->damaged;) {
		size_t step = 1;

		if (walk->offset < HEADER_SIZE)
			walk->size = walk->size >> 8 | (size_t)chunk->data[at] << 8;
		else
			step = MIN(walk->size - walk->offset, chunk->size - at);
		at += step;
		walk->offset += step;
		if (walk->offset < HEADER_SIZE)
			continue;
		walk->damaged = walk->size < HEADER_SIZE;
		if (walk->offset == walk->size)
			walk->offset = 0;
	}
}

static bool
read_stream(Reading *reading, GError **error)
{
	Capture *capture = capture_new("i915-perf", RANK_ATTACHMENT, "attachment");
	g_autofree AttachmentChunk *chunk = g_new0(AttachmentChunk, 1);
	Chunk *content = &chunk->content;
	RecordWalk walk = { 0 };

	while ((content->size = input_read(reading->input, content->data, sizeof(content->data)))) {
		follow_records(&walk, content);
		capture_add(capture, &attachment_chunk_records, chunk);
	}
	if (walk.offset)
		capture_degrade(capture, STATUS_INCOMPLETE, "%s",
				walk.damaged ? "a record has an impossible size"
					     : "it ends within a record");
	return reading_add(reading, capture, error);
}

static bool
recognise(const char *head, size_t size)
{
	return size >= HEADER_SIZE && memcmp(head, first_header, HEADER_SIZE) == 0;
}

const Format i915_perf_format = { "i915 perf recording", recognise, read_stream };
