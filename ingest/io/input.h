/* One file's content for a reader: lines or bytes, counted and hashed as they pass. */
#pragma once

#include "source.h"

#include "framehouse/capture.h"

#define MAX_LINE_LENGTH ((size_t)1024 * 1024)
#define INPUT_HEAD_SIZE ((size_t)64 * 1024)

typedef struct Input Input;

/* Reads the head of @source at once, and steps over a UTF-8 byte order mark. */
Input *input_new(Source *source, const char *name, GError **error);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

const char *input_name(const Input *input);

/*
 * The bytes that are read and not yet taken, followed by a NUL. At first they are the file's head:
 * at least INPUT_HEAD_SIZE bytes, or all of it.
 */
const char *input_buffered(const Input *input, size_t *size);

/* Up to @most of the file's first bytes, with any byte order mark. Call it before any are taken. */
GBytes *input_opening(const Input *input, size_t most);

typedef struct {
	char *text; /* without its line end; the reader may change it until it asks for the next */
	size_t length;
	bool ended; /* false for a last line that has no line end */
} Line;

/*
 * False at the end, and after an error, which input_finish() reports. Lines end in LF, CRLF or CR.
 */
bool input_next_line(Input *input, Line *line);

/*
 * For a reader that cuts lines itself. Takes whole lines that fit in @room, perhaps none, and
 * returns their size. They are counted only by input_count_lines().
 */
size_t input_read_lines(Input *input, char *buffer, size_t room);
void input_count_lines(Input *input, int64_t lines);

/* Makes a line of the start of @text, which a NUL must follow. Returns its size with its line end.
 */
size_t line_cut(char *text, size_t size, Line *line);

/* Takes up to @size bytes: fewer only at the end, or after an error. */
size_t input_read(Input *input, void *buffer, size_t size);

/* The number of the line last taken. */
int64_t input_line_number(const Input *input);

/* Refuses the file with "name:line: ..." and returns false. */
bool input_fail(const Input *input, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Whether the compressed data stopped early. Known at the end. */
bool input_was_cut(const Input *input);

/* Reports an error met while reading, if there was one. */
bool input_check(const Input *input, GError **error);

/*
 * Asks for the hashes of the content's beginnings of these ascending @sizes, which it takes. Call
 * it before anything is taken. At the end there is a Hash for each size that is short of the whole.
 */
void input_hash_at(Input *input, GArray *sizes);
const GArray *input_hashes_on_the_way(const Input *input);

/* How many bytes have been read. */
int64_t input_size(const Input *input);

/* Reads to the end, and gives the hash of the whole content. */
bool input_finish(Input *input, Hash *hash, GError **error);
