/* Every way of tokenizing gives the numbers that were printed, and stops at the same lines. */
#include "../../ingest/formats/glretrace_tokenizer.h"

#include <inttypes.h>

static const char *const functions[] = {
	"f",
	"glClear",
	"glClearx",
	"glDrawArrays",
	"glEnableVertexAttribArray",
	"glDrawElementsInstancedBaseVertexBaseInstanceAndThenSomeMoreEXT",
};

/* In the order in which they are printed. */
static const CallField printed_fields[] = {
	CALL_NO,	 CALL_GPU_START,   CALL_GPU,	      CALL_CPU_START,
	CALL_CPU,	 CALL_VSIZE_START, CALL_VSIZE_CHANGE, CALL_RSS_START,
	CALL_RSS_CHANGE, CALL_PIXELS,	   CALL_PROGRAM,
};

/* Not zero, and of up to @most digits. */
static int64_t
random_number(GRand *random, int most)
{
	int64_t number = g_rand_int_range(random, 1, 10);

	for (int digits = g_rand_int_range(random, 0, most); digits > 0; digits--)
		number = number * 10 + g_rand_int_range(random, 0, 10);
	return number;
}

static bool
one_in(GRand *random, int chances)
{
	return g_rand_int_range(random, 0, chances) == 0;
}

/* Its function is a place in functions[]. */
static Call
random_call(GRand *random, bool with_memory)
{
	Call call = call_blank();

	call.field[CALL_NO] = random_number(random, 9);
	call.field[CALL_PROGRAM] = random_number(random, one_in(random, 9) ? 9 : 1);
	call.field[CALL_FUNCTION] = g_rand_int_range(random, 0, G_N_ELEMENTS(functions));
	call.field[CALL_CPU_START] = random_number(random, 16);
	call.field[CALL_CPU] = random_number(random, 16);
	if (one_in(random, 3)) {
		call.field[CALL_GPU_START] = random_number(random, 16);
		call.field[CALL_GPU] = random_number(random, 16);
	}
	if (one_in(random, 2))
		call.field[CALL_PIXELS] = one_in(random, 4) ? random_number(random, 7) : 0;
	if (with_memory && one_in(random, 50)) {
		call.field[CALL_RSS_START] = random_number(random, 12);
		call.field[CALL_RSS_CHANGE] = 0;
	}
	return call;
}

static void
print_call(GString *text, const Call *call, const char *line_end)
{
	g_string_append(text, "call");
	for (size_t i = 0; i < G_N_ELEMENTS(printed_fields); i++) {
		int64_t value = call->field[printed_fields[i]];
		int64_t if_absent = printed_fields[i] == CALL_PIXELS ? -1 : 0;

		g_string_append_printf(text, " %" PRId64, value == ABSENT ? if_absent : value);
	}
	g_string_append_printf(text, " %s%s", functions[call->field[CALL_FUNCTION]], line_end);
}

/* Adds the calls in it to @calls. */
static GString *
random_profile(GRand *random, GArray *calls)
{
	const bool with_memory = g_rand_boolean(random);
	GString *text = g_string_new(NULL);

	while (text->len < CHUNK_SIZE - 1000) {
		Call call = random_call(random, with_memory);

		print_call(text, &call, one_in(random, 10) ? "\r\n" : "\n");
		g_array_append_val(calls, call);
		if (one_in(random, 20))
			g_string_append(text, "frame_end\n");
	}
	return text;
}

static TextChunk *
chunk_new(void)
{
	TextChunk *chunk = g_new0(TextChunk, 1);

	chunk_init(chunk);
	return chunk;
}

static void
chunk_free(TextChunk *chunk)
{
	chunk_release(chunk);
	g_free(chunk);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextChunk, chunk_free)

static void
tokenize(TextChunk *chunk, const GString *text, RunTaker take_run)
{
	memcpy(chunk->text, text->str, text->len);
	chunk->size = text->len;
	chunk_tokenize(chunk, take_run);
	call_block_fill_all_fields(chunk->calls);
}

static void
check_printed_numbers(RunTaker take_run)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autoptr(TextChunk) chunk = chunk_new();

	for (int trial = 0; trial < 20; trial++) {
		g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Call));
		g_autoptr(GString) text = random_profile(random, calls);

		tokenize(chunk, text, take_run);
		g_assert_cmpuint(chunk->calls->rows, ==, calls->len);
		for (size_t row = 0; row < calls->len; row++) {
			const int64_t *field = g_array_index(calls, Call, row).field;
			int64_t function = chunk->calls->column[CALL_FUNCTION][row];

			g_assert_cmpstr(chunk->functions.names[function], ==,
					functions[field[CALL_FUNCTION]]);
			for (size_t i = 0; i < G_N_ELEMENTS(printed_fields); i++)
				g_assert_cmpint(chunk->calls->column[printed_fields[i]][row], ==,
						field[printed_fields[i]]);
		}
	}
}

static void
test_printed_numbers(void)
{
	check_printed_numbers(take_run_portably);
	check_printed_numbers(fastest_run_taker());
}

static void
check_same_runs(const GArray *runs, const GArray *others)
{
	g_assert_cmpuint(runs->len, ==, others->len);
	for (size_t i = 0; i < runs->len; i++) {
		const CallRun *a = &g_array_index(runs, CallRun, i);
		const CallRun *b = &g_array_index(others, CallRun, i);

		g_assert_true(a->start == b->start && a->end == b->end && a->rows == b->rows);
		g_assert_true(a->traits.looped == b->traits.looped &&
			      a->traits.marks_pixels == b->traits.marks_pixels &&
			      a->traits.shortest_cpu_ns == b->traits.shortest_cpu_ns &&
			      a->traits.last_call_no == b->traits.last_call_no);
	}
}

static void
test_damaged_text(void)
{
	static const char damage[] = "0099  /:-\t\r\n\0\x80\xb5";
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	g_autoptr(TextChunk) portable = chunk_new(), fastest = chunk_new();

	if (fastest_run_taker() == take_run_portably) {
		g_test_skip("this CPU has only the portable tokenizer");
		return;
	}
	for (int trial = 0; trial < 100; trial++) {
		g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Call));
		g_autoptr(GString) text = random_profile(random, calls);

		for (size_t i = 0; i < calls->len / 2; i++)
			text->str[g_rand_int_range(random, 0, (int)text->len)] =
				damage[g_rand_int_range(random, 0, sizeof(damage) - 1)];
		tokenize(portable, text, take_run_portably);
		tokenize(fastest, text, fastest_run_taker());
		g_assert_cmpuint(portable->calls->rows, >, calls->len / 2);
		g_assert_cmpuint(portable->calls->rows, <, calls->len);
		check_same_runs(portable->runs, fastest->runs);
		for (CallField field = 0; field < CALL_FIELDS; field++)
			g_assert_true(memcmp(portable->calls->column[field],
					     fastest->calls->column[field],
					     portable->calls->rows * sizeof(int64_t)) == 0);
	}
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/tokenizer/printed-numbers", test_printed_numbers);
	g_test_add_func("/tokenizer/damaged-text", test_damaged_text);
	return g_test_run();
}
