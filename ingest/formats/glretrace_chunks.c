/* Cuts glretrace's output into chunks for the workers, and puts their results back in order. */
#include "glretrace_tokenizer.h"

#define UNNUMBERED (-1)

typedef struct {
	TextChunk chunk;
	/* What @writer calls each of the chunk's functions, as far as it has met them. */
	const CallWriter *writer;
	int16_t numbers[MAX_FUNCTIONS];
} Piece;

G_STATIC_ASSERT(MAX_FUNCTIONS <= INT16_MAX);

struct ProfileLines {
	Input *input;
	Crew *crew;
	WorkQueue *ahead;
	GSList *spare;

	Piece *current;
	size_t at, next_run;
};

static Piece *
piece_new(void)
{
	Piece *piece = g_new0(Piece, 1);

	chunk_init(&piece->chunk);
	return piece;
}

static void
piece_free(void *data)
{
	Piece *piece = data;

	chunk_release(&piece->chunk);
	g_free(piece);
}

static void
tokenize_piece(void *piece)
{
	chunk_tokenize(&((Piece *)piece)->chunk, fastest_run_taker());
}

ProfileLines *
profile_lines_new(Input *input, Crew *crew)
{
	ProfileLines *lines = g_new0(ProfileLines, 1);

	lines->input = input;
	lines->crew = crew;
	lines->ahead = work_queue_new(crew, tokenize_piece, piece_free);
	return lines;
}

void
profile_lines_free(ProfileLines *lines)
{
	if (!lines)
		return;
	work_queue_free(lines->ahead);
	g_slist_free_full(lines->spare, piece_free);
	g_clear_pointer(&lines->current, piece_free);
	g_free(lines);
}

/* Returns whether there were any more whole lines that fit. */
static bool
cut_chunk(ProfileLines *lines)
{
	if (!lines->spare)
		lines->spare = g_slist_prepend(NULL, piece_new());

	Piece *piece = lines->spare->data;
	TextChunk *chunk = &piece->chunk;

	chunk->size = input_read_lines(lines->input, chunk->text, CHUNK_SIZE);
	if (!chunk->size)
		return false;
	lines->spare = g_slist_remove(lines->spare, piece);
	work_queue_push(lines->ahead, piece);
	return true;
}

static bool
next_piece(ProfileLines *lines)
{
	if (lines->current)
		lines->spare = g_slist_prepend(lines->spare, g_steal_pointer(&lines->current));
	while (!work_queue_is_full(lines->ahead) && cut_chunk(lines))
		continue;
	if (!work_queue_length(lines->ahead))
		return false;
	lines->current = work_queue_pop(lines->ahead);
	lines->at = lines->next_run = 0;
	return true;
}

/* Replaces the chunk's numbers of the run's functions by the writer's. False if it refuses one. */
static bool
renumber_functions(Piece *piece, const CallRun *run, CallWriter *writer)
{
	const FunctionTable *table = &piece->chunk.functions;
	int64_t *functions = piece->chunk.calls->column[CALL_FUNCTION] + run->first_row;

	if (piece->writer != writer)
		memset(piece->numbers, UNNUMBERED, sizeof(piece->numbers));
	piece->writer = writer;
	for (size_t row = 0; row < run->rows; row++) {
		int64_t own = functions[row];

		if (G_UNLIKELY(piece->numbers[own] == UNNUMBERED)) {
			int number = call_writer_function(writer, table->names[own],
							  table->lengths[own]);

			if (number < 0)
				return false;
			piece->numbers[own] = (int16_t)number;
		}
		functions[row] = piece->numbers[own];
	}
	return true;
}

/* A run that is not taken is left to be read line by line, which also says what is wrong with it.
 */
static void
take_run(ProfileLines *lines, const CallRun *run, Capture *capture, ClassicTraits *traits)
{
	CallBlock *calls = lines->current->chunk.calls;
	CallWriter *writer = capture_call_writer(capture);

	if (!renumber_functions(lines->current, run, writer))
		return;
	for (size_t row = run->first_row; row < run->first_row + run->rows; row++)
		calls->column[CALL_FRAME][row] = capture->frame_count;
	call_writer_use_crew(writer, lines->crew);
	call_writer_add_rows(writer, calls, run->first_row, run->rows);

	traits->looped |= run->traits.looped ||
			  calls->column[CALL_NO][run->first_row] <= traits->last_call_no;
	traits->last_call_no = run->traits.last_call_no;
	traits->shortest_cpu_ns = MIN(traits->shortest_cpu_ns, run->traits.shortest_cpu_ns);
	traits->marks_pixels |= run->traits.marks_pixels;

	input_count_lines(lines->input, (int64_t)run->rows);
	lines->at = run->end;
}

/* The run that starts where the reader is, or NULL. */
static const CallRun *
meet_run(ProfileLines *lines)
{
	const GArray *runs = lines->current->chunk.runs;

	if (lines->next_run == runs->len ||
	    g_array_index(runs, CallRun, lines->next_run).start != lines->at)
		return NULL;
	return &g_array_index(runs, CallRun, lines->next_run++);
}

bool
profile_lines_next(ProfileLines *lines, Capture *capture, ClassicTraits *traits, Line *line)
{
	for (;;) {
		bool is_used_up = !lines->current || lines->at == lines->current->chunk.size;

		/* What no chunk takes is a very long line, a last one without an end, or nothing.
		 */
		if (is_used_up && !next_piece(lines))
			return input_next_line(lines->input, line);

		TextChunk *chunk = &lines->current->chunk;
		const CallRun *run = meet_run(lines);

		if (run && capture)
			take_run(lines, run, capture, traits);
		if (run && lines->at == run->end)
			continue;
		lines->at += line_cut(chunk->text + lines->at, chunk->size - lines->at, line);
		input_count_lines(lines->input, 1);
		return true;
	}
}
