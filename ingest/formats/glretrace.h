/* The two forms in which glretrace lists calls. glretrace.c finds them in its output. */
#pragma once

#include "../format.h"

#include "framehouse/call_writer.h"

#define MAX_PROFILE_COLUMNS 1000

/* Splits @text in place at any of @separators, dropping empty words. Stops at @most + 1 words. */
size_t split_words(char *text, const char *separators, char **words, size_t most);

/* Stores a call's number, program or function from its text, or refuses the file. */
bool parse_call_identity(Input *input, CallWriter *writer, CallField field, const char *text,
			 Call *call, GError **error);

/* The classic profile: --pcpu, --pgpu, --ppd, --pmem, --pframe-times. */
typedef struct {
	int fields[MAX_PROFILE_COLUMNS]; /* a CallField for each word after "call", or -1 */
	size_t count;
	bool standard; /* the columns are those of apitrace 4.0 and later */
} ClassicColumns;

bool classic_parse_header(ClassicColumns *columns, Input *input, char *header, GError **error);

/* What is learnt about one replay while its calls are read. */
typedef struct {
	int64_t last_call_no;
	uint64_t shortest_cpu_ns;
	bool looped;
	bool marks_pixels; /* -1 was seen, as only --ppd writes it */
} ClassicTraits;

#define NO_CLASSIC_TRAITS ((ClassicTraits){ .last_call_no = -1, .shortest_cpu_ns = UINT64_MAX })

/* A start of 0 is no start, and an amount of 0 that has no start was not measured either. */
static inline void
classic_interpret_measure(int64_t *start, int64_t *amount)
{
	*amount = *start | *amount ? *amount : ABSENT;
	*start = *start ? *start : ABSENT;
}

/* Turns the numbers of a call, as they were printed, into what they mean. */
static inline void
classic_interpret_call(Call *call, ClassicTraits *traits)
{
	int64_t *field = call->field;

	traits->looped |= field[CALL_NO] <= traits->last_call_no;
	traits->last_call_no = field[CALL_NO];
	traits->shortest_cpu_ns = MIN(traits->shortest_cpu_ns, (uint64_t)field[CALL_CPU]);
	if (field[CALL_PIXELS] == -1) {
		traits->marks_pixels = true;
		field[CALL_PIXELS] = ABSENT;
	}
	classic_interpret_measure(&field[CALL_CPU_START], &field[CALL_CPU]);
	classic_interpret_measure(&field[CALL_GPU_START], &field[CALL_GPU]);
	classic_interpret_measure(&field[CALL_VSIZE_START], &field[CALL_VSIZE_CHANGE]);
	classic_interpret_measure(&field[CALL_RSS_START], &field[CALL_RSS_CHANGE]);
}

/* Reads any call line, or says what is wrong with it. */
bool classic_parse_call(const ClassicColumns *columns, Input *input, char *line, Capture *capture,
			ClassicTraits *traits, GError **error);

/* The lines of an input, with the plain calls among them tokenized ahead by a crew. */
typedef struct ProfileLines ProfileLines;

ProfileLines *profile_lines_new(Input *input, Crew *crew);
void profile_lines_free(ProfileLines *lines);

/*
 * As input_next_line(). With a @capture, the plain calls on the way are added to it instead. Give
 * one only where the columns are the standard ones.
 */
bool profile_lines_next(ProfileLines *lines, Capture *capture, ClassicTraits *traits, Line *line);

/* The metric tables: --pframes, --pcalls, --pdrawcalls. */
typedef struct MetricTables MetricTables;

MetricTables *metric_tables_new(Capture *capture);
void metric_tables_free(MetricTables *tables);
bool metric_tables_start(MetricTables *tables, Input *input, char *header, GError **error);
bool metric_tables_add_row(MetricTables *tables, Input *input, char *row, GError **error);
bool metric_tables_end_frame(MetricTables *tables, Input *input, GError **error);

/* Gives the capture its frames and calls. @frames is how many were rendered, or ABSENT. */
bool metric_tables_finish(MetricTables *tables, int64_t frames, GError **error);

/* The switches that made the tables, as "pframes+pcalls". */
const char *metric_tables_mode(const MetricTables *tables);
bool metric_tables_looped(const MetricTables *tables);
