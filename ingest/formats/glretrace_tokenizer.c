/* Finds and converts the plain call lines in a chunk. This is where an ingest spends its time. */
#include "glretrace_tokenizer.h"

/* Whole words and vectors are loaded, up to this far before and after the text. */
#define CHUNK_MARGIN ((size_t)128)

#define SHORTEST_CALL_LINE (sizeof("call 0 0 0 0 0 0 0 0 0 0 0 f\n") - 1)
G_STATIC_ASSERT(CHUNK_SIZE / SHORTEST_CALL_LINE <= CALL_BLOCK_ROWS);

/* The compiler would not inline all of the loop by itself, and then keeps its state in memory. */
#define HOT static inline __attribute__((always_inline))

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

HOT uint64_t
load_word(const char *at)
{
	uint64_t word;

	memcpy(&word, at, sizeof(word));
	return GUINT64_FROM_LE(word);
}

/* Converts the digits, up to eight, with which @at starts, without a branch. */
HOT unsigned
leading_digits(const char *at, uint64_t *value)
{
	uint64_t digits = load_word(at) ^ EACH_BYTE('0');
	uint64_t others =
		(digits | ((digits & EACH_BYTE(0x7f)) + EACH_BYTE(0x76))) & EACH_BYTE(0x80);
	unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;

	/* Moves them to the top, below which are zeros, and adds up pairs, then fours, then all. */
	digits = digits << (32 - 4 * count) << (32 - 4 * count);
	digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
	digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000ffff0000ffff);
	*value = (digits * 10000 + (digits >> 32)) & UINT32_MAX;
	return count;
}

/* Takes up to sixteen digits and one space. */
HOT bool
take_number(const char **at, int64_t *number)
{
	static const uint32_t powers[] = { 1,	   10,	    100,      1000,	10000,
					   100000, 1000000, 10000000, 100000000 };
	uint64_t value, rest;
	unsigned count = leading_digits(*at, &value);

	if (count == 8) {
		unsigned more = leading_digits(*at + 8, &rest);

		value = value * powers[more] + rest;
		count += more;
	}
	*number = (int64_t)value;
	*at += count + 1;
	return count > 0 && (*at)[-1] == ' ';
}

HOT bool
take_text(const char **at, const char *text)
{
	if (memcmp(*at, text, strlen(text)) != 0)
		return false;
	*at += strlen(text);
	return true;
}

/* The length of the word at @at, which ends at a space or a control character. */
HOT size_t
word_length(const char *at)
{
	for (size_t length = 0;; length += 8) {
		uint64_t word = load_word(at + length);
		uint64_t ends = (word - EACH_BYTE('!')) & ~word & EACH_BYTE(0x80);

		if (ends)
			return length + (size_t)__builtin_ctzll(ends) / 8;
	}
}

/* Columns that were not measured are the common case, so their zeros are taken in one step. */
HOT bool
take_measure(const char **at, int64_t *start, int64_t *amount)
{
	*start = *amount = 0;
	return take_text(at, "0 0 ") || (take_number(at, start) && take_number(at, amount));
}

HOT bool
take_numbers(const char **at, int64_t *field)
{
	if (!take_number(at, &field[CALL_NO]) ||
	    !take_measure(at, &field[CALL_GPU_START], &field[CALL_GPU]) ||
	    !take_measure(at, &field[CALL_CPU_START], &field[CALL_CPU]) ||
	    !take_measure(at, &field[CALL_VSIZE_START], &field[CALL_VSIZE_CHANGE]) ||
	    !take_measure(at, &field[CALL_RSS_START], &field[CALL_RSS_CHANGE]))
		return false;
	if (take_text(at, "-1 "))
		field[CALL_PIXELS] = -1;
	else if (take_text(at, "0 "))
		field[CALL_PIXELS] = 0;
	else if (!take_number(at, &field[CALL_PIXELS]))
		return false;
	return take_number(at, &field[CALL_PROGRAM]) &&
	       (field[CALL_NO] | field[CALL_PROGRAM]) <= UINT32_MAX;
}

const char *
take_plain_call(TextChunk *chunk, const char *at, ClassicTraits *traits)
{
	Call call;

	if (!take_text(&at, "call ") || !take_numbers(&at, call.field))
		return NULL;

	size_t length = word_length(at);
	const char *end = at + length + (at[length] == '\r');

	if (*end != '\n')
		return NULL;
	call.field[CALL_FRAME] = 0;
	call.field[CALL_FUNCTION] = function_table_number(&chunk->functions, at, length);
	if (call.field[CALL_FUNCTION] < 0)
		return NULL;
	classic_interpret_call(&call, traits);
	call_block_add(chunk->calls, &call);
	return end + 1;
}

const char *
take_run_portably(TextChunk *chunk, const char *line, ClassicTraits *traits)
{
	for (const char *next; (next = take_plain_call(chunk, line, traits));)
		line = next;
	return line;
}

RunTaker
fastest_run_taker(void)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
		return take_run_with_avx2;
#endif
	return take_run_portably;
}

void
chunk_tokenize(TextChunk *chunk, RunTaker take_run)
{
	const char *const text = chunk->text, *const end = text + chunk->size;

	memset(chunk->text + chunk->size, 0, CHUNK_MARGIN);
	g_array_set_size(chunk->runs, 0);
	call_block_start(chunk->calls);
	for (const char *line = text; line < end;) {
		CallRun run = { .start = (size_t)(line - text),
				.first_row = chunk->calls->rows,
				.traits = NO_CLASSIC_TRAITS };
		const char *other_line = take_run(chunk, line, &run.traits);
		const char *its_end = memchr(other_line, '\n', (size_t)(end - other_line));

		run.end = (size_t)(other_line - text);
		run.rows = chunk->calls->rows - run.first_row;
		if (run.rows)
			g_array_append_val(chunk->runs, run);
		line = its_end ? its_end + 1 : end;
	}
}

void
chunk_init(TextChunk *chunk)
{
	char *room = g_malloc(CHUNK_SIZE + 2 * CHUNK_MARGIN);

	memset(room, 0, CHUNK_MARGIN);
	chunk->text = room + CHUNK_MARGIN;
	chunk->runs = g_array_new(FALSE, FALSE, sizeof(CallRun));
	chunk->calls = g_new(CallBlock, 1);
}

void
chunk_release(TextChunk *chunk)
{
	g_free(chunk->text - CHUNK_MARGIN);
	g_array_unref(chunk->runs);
	g_free(chunk->calls);
}
