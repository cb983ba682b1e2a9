#include "input.h"

#include "framehouse/long_hash.h"
#include "framehouse/run.h"
#include "framehouse/table.h"

#include <inttypes.h>

#define BUFFER_SIZE (MAX_LINE_LENGTH + SOURCE_READ_SIZE)

struct Input {
	Source *source;
	char *name;
	char *buffer;
	size_t start, end; /* of what is not yet taken */
	bool exhausted;
	bool saw_cr;
	int64_t line_number;
	XXH3_state_t *hash;
	int64_t bytes_hashed;
	GArray *sizes_to_hash, *hashes_on_the_way;
	GError *error;
};

static Hash
hash_so_far(const Input *input)
{
	XXH128_hash_t digest = XXH3_128bits_digest(input->hash);

	return hash_from_halves(digest.high64, digest.low64);
}

static void
hash_more(Input *input, const char *bytes, size_t size)
{
	const int64_t first = input->bytes_hashed;
	size_t done = 0;

	input->bytes_hashed += (int64_t)size;
	for (guint i = input->hashes_on_the_way->len; i < input->sizes_to_hash->len; i++) {
		if (integer_at(input->sizes_to_hash, i) >= input->bytes_hashed)
			break;

		size_t stop = (size_t)(integer_at(input->sizes_to_hash, i) - first);

		XXH3_128bits_update(input->hash, bytes + done, stop - done);
		done = stop;

		Hash hash = hash_so_far(input);

		g_array_append_val(input->hashes_on_the_way, hash);
	}
	XXH3_128bits_update(input->hash, bytes + done, size - done);
}

/* Reads and hashes up to SOURCE_READ_SIZE bytes, and returns how many. */
static size_t
read_more(Input *input, char *buffer)
{
	if (input->exhausted)
		return 0;

	gssize got = source_read(input->source, buffer, SOURCE_READ_SIZE, &input->error);

	if (got < 0)
		g_prefix_error(&input->error, "%s: ", input->name);
	input->exhausted = got <= 0;
	if (input->exhausted)
		return 0;
	hash_more(input, buffer, (size_t)got);
	input->saw_cr = input->saw_cr || memchr(buffer, '\r', (size_t)got);
	return (size_t)got;
}

/* Makes @text all that is buffered. */
static void
keep(Input *input, const char *text, size_t size)
{
	memmove(input->buffer, text, size);
	input->buffer[size] = '\0';
	input->start = 0;
	input->end = size;
}

/* Returns whether it got any more. */
static bool
fill(Input *input)
{
	if (input->exhausted)
		return false;
	keep(input, input->buffer + input->start, input->end - input->start);

	size_t got = read_more(input, input->buffer + input->end);

	input->end += got;
	input->buffer[input->end] = '\0';
	return got > 0;
}

Input *
input_new(Source *source, const char *name, GError **error)
{
	g_autoptr(Input) input = g_new0(Input, 1);

	input->source = source;
	input->name = g_strdup(name);
	input->buffer = g_malloc(BUFFER_SIZE + 1);
	input->sizes_to_hash = integers_new();
	input->hashes_on_the_way = g_array_new(FALSE, FALSE, sizeof(Hash));
	input->hash = XXH3_createState();
	XXH3_128bits_reset(input->hash);
	while (input->end < INPUT_HEAD_SIZE && fill(input))
		continue;
	if (g_str_has_prefix(input->buffer, "\xef\xbb\xbf"))
		input->start = 3;
	return input_check(input, error) ? g_steal_pointer(&input) : NULL;
}

void
input_free(Input *input)
{
	if (!input)
		return;
	g_free(input->name);
	g_free(input->buffer);
	g_array_unref(input->sizes_to_hash);
	g_array_unref(input->hashes_on_the_way);
	XXH3_freeState(input->hash);
	g_clear_error(&input->error);
	g_free(input);
}

const char *
input_name(const Input *input)
{
	return input->name;
}

const char *
input_buffered(const Input *input, size_t *size)
{
	*size = input->end - input->start;
	return input->buffer + input->start;
}

GBytes *
input_opening(const Input *input, size_t most)
{
	return g_bytes_new(input->buffer, MIN(most, input->end));
}

void
input_count_lines(Input *input, int64_t lines)
{
	input->line_number += lines;
}

/* The length of the line at @text up to its LF or CR, or @size. A NUL does not end it. */
static size_t
line_length(const char *text, size_t size)
{
	size_t length = strcspn(text, "\r\n");

	while (length < size && !text[length])
		length += 1 + (length + 1 < size ? strcspn(text + length + 1, "\r\n") : 0);
	return length;
}

/* Most files have only LFs, and one character is found much sooner than either of two. */
static size_t
next_line_length(const Input *input)
{
	const char *text = input->buffer + input->start;
	size_t size = input->end - input->start;

	if (input->saw_cr)
		return line_length(text, size);

	const char *end = memchr(text, '\n', size);

	return end ? (size_t)(end - text) : size;
}

static size_t
end_line(char *text, size_t length, size_t size, Line *line)
{
	bool is_crlf = text[length] == '\r' && text[length + 1] == '\n';

	*line = (Line){ text, length, length < size };
	text[length] = '\0';
	return length + line->ended + is_crlf;
}

size_t
line_cut(char *text, size_t size, Line *line)
{
	return end_line(text, line_length(text, size), size, line);
}

bool
input_next_line(Input *input, Line *line)
{
	size_t size, length;

	/* A CR at the end of the buffer may be half of a CRLF. */
	do {
		size = input->end - input->start;
		length = next_line_length(input);
	} while (
		length < MAX_LINE_LENGTH &&
		(length == size || (length + 1 == size && input->buffer[input->end - 1] == '\r')) &&
		fill(input));
	if (input->error || !size)
		return false;
	input->line_number++;
	if (length >= MAX_LINE_LENGTH)
		return input_fail(input, &input->error,
				  "the line is longer than %zu bytes, which is the limit",
				  MAX_LINE_LENGTH);
	input->start += end_line(input->buffer + input->start, length, size, line);
	return true;
}

/* A CR at the end may be half of a CRLF. */
static size_t
size_of_whole_lines(const char *text, size_t size)
{
	if (size && text[size - 1] == '\r')
		size--;
	while (size && text[size - 1] != '\n' && text[size - 1] != '\r')
		size--;
	return size;
}

size_t
input_read_lines(Input *input, char *buffer, size_t room)
{
	size_t size = input->end - input->start;

	if (size > room)
		return 0;
	memcpy(buffer, input->buffer + input->start, size);
	while (size + SOURCE_READ_SIZE <= room && !input->exhausted)
		size += read_more(input, buffer + size);

	size_t whole = size_of_whole_lines(buffer, size);

	keep(input, buffer + whole, size - whole);
	return whole;
}

size_t
input_read(Input *input, void *buffer, size_t size)
{
	size_t done = 0;

	while (done < size && (input->start < input->end || fill(input))) {
		size_t part = MIN(size - done, input->end - input->start);

		memcpy((char *)buffer + done, input->buffer + input->start, part);
		input->start += part;
		done += part;
	}
	return done;
}

int64_t
input_line_number(const Input *input)
{
	return input->line_number;
}

bool
input_fail(const Input *input, GError **error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *cause = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (!input->line_number)
		return fail(error, ERROR_INPUT, "%s: %s", input->name, cause);
	return fail(error, ERROR_INPUT, "%s:%" PRId64 ": %s", input->name, input->line_number,
		    cause);
}

bool
input_was_cut(const Input *input)
{
	return input->source->cut;
}

bool
input_check(const Input *input, GError **error)
{
	if (input->error)
		g_propagate_error(error, g_error_copy(input->error));
	return !input->error;
}

void
input_hash_at(Input *input, GArray *sizes)
{
	g_array_unref(input->sizes_to_hash);
	input->sizes_to_hash = sizes;
	/* The head is hashed already, and may hold some of the sizes. */
	XXH3_128bits_reset(input->hash);
	input->bytes_hashed = 0;
	hash_more(input, input->buffer, input->end);
}

const GArray *
input_hashes_on_the_way(const Input *input)
{
	return input->hashes_on_the_way;
}

int64_t
input_size(const Input *input)
{
	return input->bytes_hashed;
}

bool
input_finish(Input *input, Hash *hash, GError **error)
{
	do
		input->start = input->end;
	while (!input->error && fill(input));
	*hash = hash_so_far(input);
	return input_check(input, error);
}
