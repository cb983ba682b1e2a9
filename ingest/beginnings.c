#include "beginnings.h"

#define SHORTEST_HEAD_BYTES 16

/* A file that is shorter than the longest head ends within this, even after a byte order mark. */
#define OPENING_BYTES (LONGEST_HEAD_BYTES + 3)

/*
 * A file's head is its first bytes, as many as the largest power of two that it has, up to
 * LONGEST_HEAD_BYTES. So a file has few heads that a beginning of it can have had.
 */
bool
beginnings_watch(Reading *reading, GError **error)
{
	size_t size;
	const char *start = input_buffered(reading->input, &size);

	/* Binary files do not grow by appending, and all those of one tool start alike. */
	if (size < SHORTEST_HEAD_BYTES || memchr(start, '\0', MIN(size, LONGEST_HEAD_BYTES)))
		return true;
	reading->opening = input_opening(reading->input, OPENING_BYTES);
	reading->head_hashes = g_ptr_array_new_with_free_func(g_free);
	for (size_t head = SHORTEST_HEAD_BYTES; head <= MIN(size, LONGEST_HEAD_BYTES); head *= 2) {
		Hash hash = hash_bytes(start, head);

		g_ptr_array_add(reading->head_hashes, g_strdup(hash.digits));
	}
	if (!reading->earlier)
		return true;

	GArray *sizes = batch_sizes_of_files(reading->earlier, reading->head_hashes, error);

	if (!sizes)
		return false;
	input_hash_at(reading->input, sizes);
	return true;
}

static void
give_beginnings(const GPtrArray *captures, const GArray *hashes)
{
	for (guint i = 0; hashes->len && i < captures->len; i++) {
		Capture *capture = captures->pdata[i];

		capture->beginnings = g_array_new(FALSE, FALSE, sizeof(Hash));
		for (guint j = 0; j < hashes->len; j++) {
			Hash earlier = hash_of_part(g_array_index(hashes, Hash, j), i);

			g_array_append_val(capture->beginnings, earlier);
		}
	}
}

static Capture *
first_capture(const Reading *reading)
{
	return reading->captures->len ? reading->captures->pdata[0] : NULL;
}

void
beginnings_note(Reading *reading)
{
	const GPtrArray *heads = reading->head_hashes;
	Capture *first = first_capture(reading);

	/* A reader that gives its own hashes, as for rows of results, makes them outlast growth. */
	if (!first || first->hash.digits[0] || !heads)
		return;
	g_strlcpy(first->head_hash.digits, heads->pdata[heads->len - 1], sizeof(Hash));
	first->file_bytes = input_size(reading->input);
	give_beginnings(reading->captures, input_hashes_on_the_way(reading->input));
}

bool
beginnings_catch_up(Reading *reading, Batch *earlier, bool *known, GError **error)
{
	const Capture *first = first_capture(reading);

	*known = true;
	if (!first || !first->head_hash.digits[0])
		return true;

	g_autoptr(GArray) sizes = batch_sizes_of_files(earlier, reading->head_hashes, error);
	g_autoptr(GArray) hashes = g_array_new(FALSE, FALSE, sizeof(Hash));
	size_t at_hand;
	const void *opening = g_bytes_get_data(reading->opening, &at_hand);

	if (!sizes)
		return false;
	for (size_t i = 0; i < integers_count_below(sizes, first->file_bytes); i++) {
		size_t size = (size_t)integer_at(sizes, i);

		*known = size <= at_hand;
		if (!*known)
			return true;

		Hash hash = hash_bytes(opening, size);

		g_array_append_val(hashes, hash);
	}
	give_beginnings(reading->captures, hashes);
	return true;
}
