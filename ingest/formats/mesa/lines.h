/* What the lines of Mesa's files have in common: counts, hashes, and other output between them. */
#pragma once

#include "../sheet.h"
#include "shader_hashes.h"

/* Larger counts and times are read as this, so that sums of two cannot overflow. */
#define LARGEST_COUNT (INT64_C(1) << 61)

/* Reads the digits at @text. Returns what follows them, or NULL if there are none. */
static inline const char *
scan_count(const char *text, int64_t *count)
{
	const char *at = text;
	uint64_t value = 0;

	for (; *at >= '0' && *at <= '9' && value <= LARGEST_COUNT / 10; at++)
		value = value * 10 + (uint64_t)(*at - '0');
	for (; *at >= '0' && *at <= '9'; at++)
		value = LARGEST_COUNT;
	*count = (int64_t)MIN(value, LARGEST_COUNT);
	return at > text ? at : NULL;
}

static inline const char *
skip_blanks(const char *text)
{
	while (*text == ' ' || *text == '\t')
		text++;
	return text;
}

/* Refuses a line with a NUL byte, unless it is the last: a power cut leaves zeros there. */
static inline bool
check_for_nul(const Input *input, const Line *line, GError **error)
{
	return !line->ended || !memchr(line->text, '\0', line->length) ||
	       input_fail(input, error, "the line has a NUL byte");
}

/* Refuses a cell that is anything but digits. */
bool read_count(const Sheet *sheet, int column, int64_t *count, GError **error);

/* Whether the row is something that the application or the driver said. */
bool is_message_row(const Sheet *sheet);

/* These concern the line just read. */
void note_other_line(Capture *capture, const Input *input, const char *text);
void note_cut(Capture *capture, const Input *input);
