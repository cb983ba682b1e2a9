#include "beginnings.h"

#define SHORTEST_HEAD_BYTES 16

/*
 * A file's head is its first bytes, as many as the largest power of two that it has, up to
 * LONGEST_HEAD_BYTES. So a file has few heads that a beginning of it can have had.
 */
bool
beginnings_watch(const Reading *reading, Hash *head_hash, GError **error)
{
	g_autoptr(GPtrArray) heads = g_ptr_array_new_with_free_func(g_free);
	size_t size;
	const char *start = input_buffered(reading->input, &size);

	*head_hash = (Hash){ 0 };
	/* Binary files do not grow by appending, and all those of one tool start alike. */
	if (!reading->store || memchr(start, '\0', MIN(size, LONGEST_HEAD_BYTES)))
		return true;
	for (size_t head = SHORTEST_HEAD_BYTES; head <= MIN(size, LONGEST_HEAD_BYTES); head *= 2) {
		*head_hash = hash_bytes(start, head);
		g_ptr_array_add(heads, g_strdup(head_hash->digits));
	}

	GArray *sizes = store_sizes_of_files(reading->store, heads, error);

	if (!sizes)
		return false;
	input_hash_at(reading->input, sizes);
	return true;
}

void
beginnings_note(const Reading *reading, Hash head_hash)
{
	const GArray *hashes = input_hashes_on_the_way(reading->input);
	Capture *first = reading->captures->len ? reading->captures->pdata[0] : NULL;

	/* A reader that gives its own hashes, as for rows of results, makes them outlast growth. */
	if (!first || first->hash.digits[0] || !head_hash.digits[0])
		return;
	first->head_hash = head_hash;
	first->file_bytes = input_size(reading->input);
	for (guint i = 0; hashes->len && i < reading->captures->len; i++) {
		Capture *capture = reading->captures->pdata[i];

		capture->beginnings = g_array_new(FALSE, FALSE, sizeof(Hash));
		for (guint j = 0; j < hashes->len; j++) {
			Hash earlier = hash_of_part(g_array_index(hashes, Hash, j), i);

			g_array_append_val(capture->beginnings, earlier);
		}
	}
}
