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

/* Takes as many plain call lines as are buffered, quickly, and stops before any other line. */
void classic_read_calls(const ClassicColumns *columns, Input *input, Capture *capture,
			ClassicTraits *traits);

/* Reads any call line, or says what is wrong with it. */
bool classic_parse_call(const ClassicColumns *columns, Input *input, char *line, Capture *capture,
			ClassicTraits *traits, GError **error);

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
