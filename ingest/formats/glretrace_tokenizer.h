/*
 * Nearly all of a profile is call lines of one plain form, which mean the same wherever they stand.
 * So the text is cut into chunks, in which any thread can tokenize those lines. The others are left
 * for the reader, which goes through the chunks in order.
 */
#pragma once

#include "glretrace.h"

#include "framehouse/function_table.h"

/* Two reads and the start of a line. So much text and its calls fit in a core's cache. */
#define CHUNK_SIZE (2 * SOURCE_READ_SIZE + 4096)

/* Plain call lines that follow one another. */
typedef struct {
	size_t start, end; /* in the text */
	size_t first_row, rows;
	ClassicTraits traits;
} CallRun;

/* What follows a call's times. Without memory columns, the same few come again and again. */
typedef struct {
	char text[64]; /* up to its line feed */
	int64_t pixels;
	uint32_t program, function;
} LineTail;

#define TAIL_SLOT_BITS 10

typedef struct {
	char *text; /* whole lines, with room for CHUNK_SIZE bytes */
	size_t size;

	GArray *runs;
	CallBlock *calls; /* without their frames */

	/* These stay from one text to the next. */
	FunctionTable functions;
	LineTail recent_tails[1 << TAIL_SLOT_BITS];
} TextChunk;

/* Takes a zeroed chunk. */
void chunk_init(TextChunk *chunk);
void chunk_release(TextChunk *chunk);

/* Adds the call on the line at @at and returns the next line, or NULL if it is not a plain call. */
const char *take_plain_call(TextChunk *chunk, const char *at, ClassicTraits *traits);

/* Adds the plain calls from @line on, and returns the first other line. All give the same result.
 */
typedef const char *(*RunTaker)(TextChunk *chunk, const char *line, ClassicTraits *traits);

const char *take_run_portably(TextChunk *chunk, const char *line, ClassicTraits *traits);
const char *take_run_with_avx2(TextChunk *chunk, const char *line, ClassicTraits *traits);
RunTaker fastest_run_taker(void);

/* Gives a chunk the runs and calls of its text. */
void chunk_tokenize(TextChunk *chunk, RunTaker take_run);
