/* The call lines of glretrace's classic profile. This is where an ingest spends its time. */
#include "glretrace.h"

static const struct {
	const char *name;
	CallField field;
} standard_columns[] = {
	{ "no", CALL_NO },
	{ "gpu_start", CALL_GPU_START },
	{ "gpu_dura", CALL_GPU },
	{ "cpu_start", CALL_CPU_START },
	{ "cpu_dura", CALL_CPU },
	{ "vsize_start", CALL_VSIZE_START },
	{ "vsize_dura", CALL_VSIZE_CHANGE },
	{ "rss_start", CALL_RSS_START },
	{ "rss_dura", CALL_RSS_CHANGE },
	{ "pixels", CALL_PIXELS },
	{ "program", CALL_PROGRAM },
	{ "name", CALL_FUNCTION },
};

bool
classic_parse_header(ClassicColumns *columns, Input *input, char *header, GError **error)
{
	const CallFields needed = CALL_BIT(CALL_NO) | CALL_BIT(CALL_FUNCTION);
	char *words[MAX_PROFILE_COLUMNS + 1];
	size_t count = split_words(header, "# \t", words, MAX_PROFILE_COLUMNS);
	CallFields seen = 0;

	if (count > MAX_PROFILE_COLUMNS)
		return input_fail(input, error, "more than %d columns, which is the limit",
				  MAX_PROFILE_COLUMNS);
	columns->count = count - 1;
	columns->standard = columns->count == G_N_ELEMENTS(standard_columns);
	for (size_t i = 0; i < columns->count; i++) {
		size_t known = 0;

		while (known < G_N_ELEMENTS(standard_columns) &&
		       g_ascii_strcasecmp(words[i + 1], standard_columns[known].name) != 0)
			known++;
		columns->standard &= known == i;
		columns->fields[i] = known < G_N_ELEMENTS(standard_columns)
					     ? (int)standard_columns[known].field
					     : -1;
		if (columns->fields[i] < 0)
			continue;
		if (seen & CALL_BIT(columns->fields[i]))
			return input_fail(input, error, "the header names the column '%s' twice",
					  words[i + 1]);
		seen |= CALL_BIT(columns->fields[i]);
	}
	return (seen & needed) == needed ||
	       input_fail(input, error, "the header lacks the column 'no' or 'name'");
}

/* The compiler would not inline all of the loop by itself, and then keeps its state in memory. */
#define HOT static inline __attribute__((always_inline))

/* A start of 0 is no start, and an amount of 0 that has no start was not measured either. */
HOT void
put_measure(CallBlock *block, size_t row, CallField start, CallField amount, const int64_t *field)
{
	block->column[start][row] = field[start] ? field[start] : ABSENT;
	block->column[amount][row] = field[start] | field[amount] ? field[amount] : ABSENT;
}

/* @field holds the numbers as they were printed. */
HOT void
put_call(CallBlock *block, const int64_t *field, ClassicTraits *traits)
{
	const size_t row = block->rows++;

	block->column[CALL_FRAME][row] = field[CALL_FRAME];
	block->column[CALL_NO][row] = field[CALL_NO];
	block->column[CALL_FUNCTION][row] = field[CALL_FUNCTION];
	block->column[CALL_PROGRAM][row] = field[CALL_PROGRAM];
	block->column[CALL_PIXELS][row] = field[CALL_PIXELS] == -1 ? ABSENT : field[CALL_PIXELS];
	put_measure(block, row, CALL_CPU_START, CALL_CPU, field);
	put_measure(block, row, CALL_GPU_START, CALL_GPU, field);
	if (field[CALL_VSIZE_START] | field[CALL_VSIZE_CHANGE] | field[CALL_RSS_START] |
	    field[CALL_RSS_CHANGE]) {
		put_measure(block, row, CALL_VSIZE_START, CALL_VSIZE_CHANGE, field);
		put_measure(block, row, CALL_RSS_START, CALL_RSS_CHANGE, field);
	}

	traits->looped |= field[CALL_NO] <= traits->last_call_no;
	traits->last_call_no = field[CALL_NO];
	traits->shortest_cpu_ns = MIN(traits->shortest_cpu_ns, (uint64_t)field[CALL_CPU]);
	traits->marks_pixels |= field[CALL_PIXELS] == -1;
}

bool
classic_parse_call(const ClassicColumns *columns, Input *input, char *line, Capture *capture,
		   ClassicTraits *traits, GError **error)
{
	CallWriter *writer = capture_call_writer(capture);
	char *words[MAX_PROFILE_COLUMNS + 1];
	size_t count = split_words(line, " \t", words, MAX_PROFILE_COLUMNS);
	Call call = { .field[CALL_FRAME] = capture->frame_count };

	if (count != columns->count + 1)
		return input_fail(input, error, "the call has %zu columns, and the header %zu",
				  count - 1, columns->count);
	for (size_t i = 0; i < columns->count; i++) {
		int field = columns->fields[i];

		if (field < 0) {
			capture_diagnose(
				capture, "unknown_column", 1,
				"values in a column that glretrace does not write are left out");
		} else if (field < CALL_FIRST_MEASURED) {
			if (!parse_call_identity(input, writer, (CallField)field, words[i + 1],
						 &call, error))
				return false;
		} else if (!parse_integer(words[i + 1], &call.field[field])) {
			return input_fail(input, error, "'%s' is not a whole number", words[i + 1]);
		}
	}
	put_call(call_writer_block(writer), call.field, traits);
	return true;
}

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

/* Columns that were not measured are the common case, so their zeros are taken in one step. */
HOT bool
take_numbers(const char **at, int64_t *field)
{
	if (!take_text(at, "call ") || !take_number(at, &field[CALL_NO]))
		return false;
	if (!take_text(at, "0 0 ") &&
	    !(take_number(at, &field[CALL_GPU_START]) && take_number(at, &field[CALL_GPU])))
		return false;
	if (!take_number(at, &field[CALL_CPU_START]) || !take_number(at, &field[CALL_CPU]))
		return false;
	if (!take_text(at, "0 0 0 0 ") &&
	    !(take_number(at, &field[CALL_VSIZE_START]) &&
	      take_number(at, &field[CALL_VSIZE_CHANGE]) &&
	      take_number(at, &field[CALL_RSS_START]) && take_number(at, &field[CALL_RSS_CHANGE])))
		return false;
	if (take_text(at, "-1 "))
		field[CALL_PIXELS] = -1;
	else if (!take_text(at, "0 ") && !take_number(at, &field[CALL_PIXELS]))
		return false;
	return take_number(at, &field[CALL_PROGRAM]) &&
	       (field[CALL_NO] | field[CALL_PROGRAM]) <= UINT32_MAX;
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

/* Nothing here looks past the first zero of the buffer's padding by more than two words. */
void
classic_read_calls(const ClassicColumns *columns, Input *input, Capture *capture,
		   ClassicTraits *known_traits)
{
	size_t size;
	const char *const start = input_buffered(input, &size), *line = start;

	if (!columns->standard || *start != 'c')
		return;

	CallWriter *writer = capture_call_writer(capture);
	CallBlock *block = call_writer_block(writer);
	ClassicTraits traits = *known_traits;
	const int64_t frame = capture->frame_count;
	int64_t lines = 0;

	for (;; lines++) {
		Call call = { .field[CALL_FRAME] = frame };
		const char *name = line;

		if (!take_numbers(&name, call.field))
			break;

		size_t length = word_length(name);
		const char *end = name + length + (name[length] == '\r');

		if (*end != '\n' ||
		    (call.field[CALL_FUNCTION] = call_writer_function(writer, name, length)) < 0)
			break;
		if (block->rows == CALL_BLOCK_ROWS)
			block = call_writer_block(writer);
		put_call(block, call.field, &traits);
		line = end + 1;
	}
	*known_traits = traits;
	input_take(input, (size_t)(line - start), lines);
}
