/*
 * The usual call line, with AVX2. Its first five numbers are converted side by side, and the rest
 * of the line is looked up among those met before. Any other line goes to take_plain_call().
 */
#include "glretrace_tokenizer.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2")))
#define INLINE AVX2 static inline __attribute__((always_inline))

#define PREFIX "call "
#define NO_MEMORY "0 0 0 0 "
#define LEADING_NUMBERS 5
#define MOST_DIGITS 16

typedef struct {
	__m256i half[2];
} Bytes64;

INLINE Bytes64
load_bytes(const char *at)
{
	return (Bytes64){ { _mm256_loadu_si256((const __m256i *)at),
			    _mm256_loadu_si256((const __m256i *)(at + 32)) } };
}

/* These give a bit for each byte. */
INLINE uint64_t
bits_of(__m256i first, __m256i second)
{
	return (uint32_t)_mm256_movemask_epi8(first) |
	       (uint64_t)(uint32_t)_mm256_movemask_epi8(second) << 32;
}

INLINE uint64_t
where_equal(Bytes64 a, Bytes64 b)
{
	return bits_of(_mm256_cmpeq_epi8(a.half[0], b.half[0]),
		       _mm256_cmpeq_epi8(a.half[1], b.half[1]));
}

INLINE uint64_t
where_is(Bytes64 bytes, char wanted)
{
	return where_equal(bytes,
			   (Bytes64){ { _mm256_set1_epi8(wanted), _mm256_set1_epi8(wanted) } });
}

/* The shift makes the digits the ten least of all signed bytes. */
INLINE uint64_t
where_not_digit(Bytes64 bytes)
{
	const __m256i shift = _mm256_set1_epi8(INT8_MAX + 1 - '0');
	const __m256i nine = _mm256_set1_epi8(INT8_MIN + 9);

	return bits_of(_mm256_cmpgt_epi8(_mm256_add_epi8(bytes.half[0], shift), nine),
		       _mm256_cmpgt_epi8(_mm256_add_epi8(bytes.half[1], shift), nine));
}

/* The values of the @count digits before @end, after as many zeros as make sixteen. */
INLINE __m128i
load_digits(const char *end, size_t count)
{
	static const uint8_t masks[2 * MOST_DIGITS] = { [MOST_DIGITS... 2 * MOST_DIGITS - 1] =
								0x0f };

	return _mm_and_si128(_mm_loadu_si128((const __m128i *)(end - MOST_DIGITS)),
			     _mm_loadu_si128((const __m128i *)(masks + count)));
}

/* Adds up pairs of digits and then fours, in each of two numbers. */
INLINE __m256i
add_up_fours(__m128i first, __m128i second)
{
	__m256i pairs = _mm256_maddubs_epi16(_mm256_set_m128i(second, first),
					     _mm256_set1_epi16(10 | 1 << 8));

	return _mm256_madd_epi16(pairs, _mm256_set1_epi32(100 | 1 << 16));
}

INLINE __m256i
convert_four_numbers(__m128i a, __m128i b, __m128i c, __m128i d)
{
	__m256i fours = _mm256_packus_epi32(add_up_fours(a, c), add_up_fours(b, d));
	__m256i eights = _mm256_madd_epi16(fours, _mm256_set1_epi32(10000 | 1 << 16));

	return _mm256_add_epi64(_mm256_mul_epu32(eights, _mm256_set1_epi64x(100000000)),
				_mm256_srli_epi64(eights, 32));
}

/* Returns what follows the leading numbers and their spaces, or NULL. */
INLINE const char *
take_leading_numbers(const char *at, int64_t *field)
{
	const Bytes64 bytes = load_bytes(at);
	uint64_t ends = _pdep_u64((1 << LEADING_NUMBERS) - 1, where_not_digit(bytes));
	__m128i digits[LEADING_NUMBERS];
	size_t start = 0;

	if (ends & ~where_is(bytes, ' ') || __builtin_popcountll(ends) != LEADING_NUMBERS)
		return NULL;
#pragma GCC unroll 5
	for (size_t i = 0; i < LEADING_NUMBERS; i++) {
		size_t end = _tzcnt_u64(ends), count = end - start;

		if (count == 0 || count > MOST_DIGITS)
			return NULL;
		digits[i] = load_digits(at + end, count);
		ends = _blsr_u64(ends);
		start = end + 1;
	}

	__m256i number = convert_four_numbers(digits[0], digits[0], digits[0], digits[0]);
	__m256i times = convert_four_numbers(digits[1], digits[2], digits[3], digits[4]);

	field[CALL_NO] = number[0];
	field[CALL_GPU_START] = times[0];
	field[CALL_GPU] = times[1];
	field[CALL_CPU_START] = times[2];
	field[CALL_CPU] = times[3];
	return field[CALL_NO] <= UINT32_MAX ? at + start : NULL;
}

/* The first eight bytes of a tail are alike in all. Then come its pixels and program. */
INLINE LineTail *
slot_of_tail(TextChunk *chunk, const char *tail, size_t length)
{
	uint64_t numbers, middle, ending;

	memcpy(&numbers, tail + 8, 8);
	memcpy(&middle, tail + length / 2, 8);
	memcpy(&ending, tail + length - 8, 8);

	uint64_t hash = ((numbers * 31 + middle) * 31 + ending) * UINT64_C(0x9e3779b97f4a7c15);

	return &chunk->recent_tails[hash >> (64 - TAIL_SLOT_BITS)];
}

/* Keeps the tail of the call that was added last. */
static void
remember_tail(LineTail *slot, const char *tail, const CallBlock *calls)
{
	const size_t row = calls->rows - 1;
	int64_t pixels = calls->column[CALL_PIXELS][row];

	if (memcmp(tail, NO_MEMORY, strlen(NO_MEMORY)) != 0)
		return;
	memcpy(slot->text, tail, sizeof(slot->text));
	slot->pixels = pixels == ABSENT ? -1 : pixels;
	slot->program = (uint32_t)calls->column[CALL_PROGRAM][row];
	slot->function = (uint32_t)calls->column[CALL_FUNCTION][row];
}

INLINE const char *
take_call(TextChunk *chunk, const char *line, ClassicTraits *traits)
{
	Call call = { 0 };

	if (memcmp(line, PREFIX, strlen(PREFIX)) != 0)
		return NULL;

	const char *tail = take_leading_numbers(line + strlen(PREFIX), call.field);

	if (!tail)
		return take_plain_call(chunk, line, traits);

	const Bytes64 bytes = load_bytes(tail);
	const uint64_t line_feeds = where_is(bytes, '\n');

	if (!line_feeds)
		return take_plain_call(chunk, line, traits);

	const size_t length = _tzcnt_u64(line_feeds) + 1;
	LineTail *known = slot_of_tail(chunk, tail, length);

	if (G_UNLIKELY(_bzhi_u64(~where_equal(bytes, load_bytes(known->text)), length))) {
		const char *next = take_plain_call(chunk, line, traits);

		if (next)
			remember_tail(known, tail, chunk->calls);
		return next;
	}
	call.field[CALL_PIXELS] = known->pixels;
	call.field[CALL_PROGRAM] = known->program;
	call.field[CALL_FUNCTION] = known->function;
	classic_interpret_call(&call, traits);
	call_block_add(chunk->calls, &call);
	return tail + length;
}

AVX2 const char *
take_run_with_avx2(TextChunk *chunk, const char *line, ClassicTraits *traits)
{
	for (const char *next; (next = take_call(chunk, line, traits));)
		line = next;
	return line;
}

#endif
