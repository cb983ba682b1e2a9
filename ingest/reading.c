/* Hands one file to the reader of its format. */
#include "beginnings.h"
#include "labels.h"

#include <unistd.h>

/* A slice ends at so many rows or tags. */
#define SLICE_ROWS 1000
#define SLICE_TAGS 20000

bool
head_matches(const char *head, const char *pattern)
{
	g_autofree char *by_lines_in_any_case = g_strconcat("(?im)", pattern, NULL);

	return g_regex_match(fixed_regex(by_lines_in_any_case), head, 0, NULL);
}

bool
fail_on_too_many(const Input *input, GError **error)
{
	return input_fail(input, error, "more than %d results in one file, which is the limit",
			  MAX_CAPTURES);
}

bool
reading_add(Reading *reading, Capture *capture, GError **error)
{
	g_autoptr(Capture) owned = capture;

	if (reading->captures->len >= MAX_CAPTURES)
		return fail_on_too_many(reading->input, error);
	if (!capture_finish(capture, error)) {
		g_prefix_error(error, "%s: ", input_name(reading->input));
		return false;
	}
	g_ptr_array_add(reading->captures, g_steal_pointer(&owned));
	return true;
}

static void
note_file(const Reading *reading, Capture *capture, bool is_last)
{
	if (!capture->name)
		capture->name = texts_keep(&capture->texts, reading->name);
	if (!capture->clock_offset_ns)
		capture->clock_offset_ns = reading->options->clock_offset_ns;
	if (reading->was_cut && is_last)
		capture_degrade(capture, STATUS_INCOMPLETE,
				"the compressed data stops before its end");
}

static void
identify_captures(const Reading *reading, Hash file_hash)
{
	for (guint i = 0; i < reading->captures->len; i++) {
		Capture *capture = reading->captures->pdata[i];

		if (!capture->hash.digits[0])
			capture->hash = hash_of_part(file_hash, i);
		note_file(reading, capture, i + 1 == reading->captures->len);
	}
}

bool
reading_take_slice(Reading *reading, GError **error)
{
	for (size_t rows = 0, tags = 0; reading->rows && rows < SLICE_ROWS && tags < SLICE_TAGS;
	     rows++) {
		g_autoptr(Capture) capture = result_rows_take(reading->rows, error);

		if (!capture || !capture_finish(capture, error))
			return false;
		if (!result_rows_left(reading->rows))
			g_clear_pointer(&reading->rows, result_rows_free);
		note_file(reading, capture, !reading->rows);
		tags += capture->tags ? capture->tags->len : 0;
		g_ptr_array_add(reading->captures, g_steal_pointer(&capture));
	}
	return true;
}

bool
reading_take_all(Reading *reading, GError **error)
{
	while (reading->rows)
		if (!reading_take_slice(reading, error))
			return false;
	return true;
}

static bool
read_format(const Format *format, Reading *reading, GError **error)
{
	g_autoptr(GError) refusal = NULL;
	Hash hash;

	if (!beginnings_watch(reading, error))
		return false;
	/* Damaged compressed data explains any nonsense that the reader met in it. */
	if (!format->read(reading, &refusal)) {
		if (input_check(reading->input, error))
			g_propagate_error(error, g_steal_pointer(&refusal));
		return false;
	}
	if (!input_finish(reading->input, &hash, error))
		return false;
	beginnings_note(reading);
	reading->name = g_strdup(input_name(reading->input));
	reading->was_cut = input_was_cut(reading->input);
	identify_captures(reading, hash);
	return reading_take_slice(reading, error);
}

static char *
why_unread(const char *name, const Format *format, const char *head, size_t size,
	   const IngestOptions *options)
{
	if (format)
		return g_strdup_printf("%s: a %s holds no runs", name, format->name);
	if (!size)
		return g_strdup_printf("%s: the file is empty", name);
	return g_strdup_printf("%s: the format is not recognised%s", name,
			       advice_on_unknown(head, size, options));
}

bool
read_source(Source *source, const char *name, Reading *reading, GError **error)
{
	const char *encoding = reading->options->encoding;
	g_autoptr(Source) converted = NULL;

	if (encoding) {
		converted = source_from_encoding(source, encoding, error);
		if (!converted)
			return false;
		source = converted;
	}

	g_autoptr(Input) input = input_new(source, name, error);
	size_t size;

	if (!input)
		return false;

	const char *buffered = input_buffered(input, &size);
	g_autofree char *head = g_memdup2(buffered, MIN(size, INPUT_HEAD_SIZE) + 1);

	size = MIN(size, INPUT_HEAD_SIZE);
	head[size] = '\0';

	const Format *format = size ? find_format(head, size, reading->options) : NULL;

	reading->recognised = format != NULL;
	reading->input = input;

	bool done = !format || !format->read || read_format(format, reading, error);

	reading->input = NULL;
	if (done && !reading->captures->len && !reading->trace && !reading->skip_reason)
		reading->skip_reason = why_unread(name, format, head, size, reading->options);
	return done;
}

bool
read_file(const char *path, Reading *reading, GError **error)
{
	int descriptor = open_file(path, error);

	if (descriptor < 0)
		return false;

	g_autoptr(Source) source = source_from_descriptor(descriptor, NULL, NULL);
	g_autoptr(GPtrArray) layers = source_layers_new();
	Wrapping wrapping;
	Source *content = source_decompress(source, layers, &wrapping, error);
	bool done = content && read_source(content, path, reading, error);

	close(descriptor);
	if (done && reading->skip_reason && !reading->description)
		return fail(error, ERROR_INPUT, "%s", reading->skip_reason);
	return done;
}

void
reading_init(Reading *reading, const IngestOptions *options)
{
	*reading = (Reading){
		.options = options,
		.captures = captures_new(),
	};
}

void
reading_release(Reading *reading)
{
	g_clear_pointer(&reading->captures, g_ptr_array_unref);
	g_clear_pointer(&reading->rows, result_rows_free);
	g_clear_pointer(&reading->name, g_free);
	g_clear_pointer(&reading->description, g_array_unref);
	g_clear_pointer(&reading->trace, api_trace_free);
	g_clear_pointer(&reading->skip_reason, g_free);
	g_clear_pointer(&reading->opening, g_bytes_unref);
	g_clear_pointer(&reading->head_hashes, g_ptr_array_unref);
}

bool
read_captures(const char *path, const IngestOptions *options, GPtrArray *captures, GError **error)
{
	g_auto(Reading) reading;

	reading_init(&reading, options);
	if (!read_file(path, &reading, error) || !reading_take_all(&reading, error))
		return false;
	g_ptr_array_extend_and_steal(captures, g_steal_pointer(&reading.captures));
	return true;
}

GPtrArray *
captures_of_descriptor(int descriptor, const char *name, const Snapshots *snapshots, GError **error)
{
	g_autoptr(Source) source = source_from_descriptor(descriptor, NULL, NULL);
	const IngestOptions options = { .snapshots = snapshots };
	g_auto(Reading) reading;

	reading_init(&reading, &options);
	if (descriptor >= 0 && !read_source(source, name, &reading, error))
		return NULL;
	return reading_take_all(&reading, error) ? g_steal_pointer(&reading.captures) : NULL;
}

bool
is_case_of_suite(const Capture *capture)
{
	return tags_get(capture->tags, CASE_TAG) != NULL;
}
