/*
 * What glretrace prints, perhaps with its standard error mixed in and Harvest's trailer after it.
 * Each "Rendered" line ends a replay, and each replay is a capture.
 */
#include "glretrace.h"

#include "harvest.h"

#include <inttypes.h>

/* glretrace leaves out calls shorter than this unless told otherwise. */
#define DEFAULT_FILTER_NS 1000

typedef struct {
	Reading *reading;
	Input *input;
	ProfileLines *lines;
	ClassicColumns *columns; /* NULL until a classic header is seen */
	HarvestTrailer *trailer; /* NULL until its marker is seen */
	char *comment;		 /* the latest, which a row of frames shows to have been a header */

	/* The replay being read. */
	Capture *capture;
	MetricTables *tables;
	ClassicTraits traits;
	bool started;
	int64_t last_swap_ns, rendered;
} ReplayOutput;

static void
output_release(ReplayOutput *output)
{
	profile_lines_free(output->lines);
	metric_tables_free(output->tables);
	capture_free(output->capture);
	harvest_trailer_free(output->trailer);
	g_free(output->columns);
	g_free(output->comment);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReplayOutput, output_release)

size_t
split_words(char *text, const char *separators, char **words, size_t most)
{
	size_t count = 0;
	char *rest;

	for (char *word = strtok_r(text, separators, &rest); word && count <= most;
	     word = strtok_r(NULL, separators, &rest))
		words[count++] = word;
	return count;
}

bool
parse_call_identity(Input *input, CallWriter *writer, CallField field, const char *text, Call *call,
		    GError **error)
{
	int64_t *value = &call->field[field];

	if (field != CALL_FUNCTION)
		return (parse_integer(text, value) && *value >= 0 && *value <= UINT32_MAX) ||
		       input_fail(input, error, "'%s' is not a %s number", text,
				  field == CALL_NO ? "call" : "program");
	*value = call_writer_function(writer, text, strlen(text));
	return *value >= 0 ||
	       input_fail(
		       input, error,
		       "'%.40s' is not a function's name, or is past the limit of %d names of %d bytes",
		       text, MAX_FUNCTIONS, MAX_FUNCTION_NAME);
}

static void
start_replay(ReplayOutput *output)
{
	output->capture = capture_new("glretrace-profile", RANK_PROFILE, UNKNOWN);
	output->capture->has_startup = true;
	output->traits = NO_CLASSIC_TRAITS;
	output->started = false;
	output->last_swap_ns = output->rendered = ABSENT;
}

static bool
has_calls(const ReplayOutput *output)
{
	return output->traits.last_call_no >= 0;
}

/* The output does not say that it was filtered, but then its shortest calls crowd at the limit. */
static bool
is_filtered(const ClassicTraits *traits)
{
	return traits->shortest_cpu_ns >= DEFAULT_FILTER_NS &&
	       traits->shortest_cpu_ns < UINT64_C(2) * DEFAULT_FILTER_NS;
}

static const char *
mode_of(const ReplayOutput *output, const Capture *capture)
{
	const CallFields measured = capture->call_count ? ~capture->unmeasured : 0;
	const struct {
		bool applies;
		const char *word;
	} words[] = {
		{ output->tables != NULL,
		  output->tables ? metric_tables_mode(output->tables) : NULL },
		{ !isnan(capture_measurement(capture, "cpu_total_ns")), "cpu" },
		{ !isnan(capture_measurement(capture, "gpu_total_ns")), "gpu" },
		{ measured & CALL_BIT(CALL_PIXELS), "pixels" },
		{ measured & (CALL_BIT(CALL_VSIZE_START) | CALL_BIT(CALL_RSS_START)), "memory" },
		{ output->last_swap_ns != ABSENT, "frame-times" },
		{ is_filtered(&output->traits), "filtered" },
		{ output->tables ? metric_tables_looped(output->tables) : output->traits.looped,
		  "looped" },
	};
	g_autoptr(GString) mode = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (words[i].applies)
			g_string_append_printf(mode, "%s%s", mode->len ? "+" : "", words[i].word);
	if (mode->len)
		return intern(mode->str);
	if (capture->call_count)
		return intern("calls");
	return intern(capture->rank == RANK_BENCHMARK ? "benchmark" : UNKNOWN);
}

static bool
end_replay(ReplayOutput *output, GError **error)
{
	Capture *capture = output->capture;

	if (output->rendered == ABSENT)
		capture_degrade(capture, STATUS_INCOMPLETE,
				"the output is cut off: it has no 'Rendered' line");
	if (output->tables) {
		capture->format = intern("glretrace-metrics");
		if (!metric_tables_finish(output->tables, output->rendered, error)) {
			g_prefix_error(error, "%s: ", input_name(output->input));
			return false;
		}
	} else if (!output->columns && output->rendered != ABSENT) {
		capture->format = intern("glretrace-benchmark");
		capture->rank = RANK_BENCHMARK;
	} else if (output->rendered != ABSENT && output->rendered != capture->frame_count) {
		capture_diagnose(capture, "frame_count", 1,
				 "glretrace rendered %" PRId64
				 " frames, but the profile ends %" PRId64,
				 output->rendered, capture->frame_count);
	}
	if (output->traits.marks_pixels)
		call_writer_vouch(capture->calls, CALL_PIXELS);
	if (!reading_add(output->reading, g_steal_pointer(&output->capture), error))
		return false;
	capture->mode = mode_of(output, capture);
	g_clear_pointer(&output->tables, metric_tables_free);
	start_replay(output);
	return true;
}

static bool
read_summary(ReplayOutput *output, char *line, GError **error)
{
	char *words[11];
	double seconds, rate;

	if (split_words(line, " \t", words, 10) != 10 ||
	    !parse_integer(words[1], &output->rendered) || output->rendered < 0 ||
	    !parse_real(words[4], &seconds) || !parse_real(words[8], &rate) || seconds < 0 ||
	    rate < 0)
		return input_fail(
			output->input, error,
			"the line is not 'Rendered N frames in S secs, average of R fps', with decimal points");
	/* It has six digits, and may have been rounded down. */
	output->capture->span_ns = round_to_integer(seconds * (1 + 1e-5) * NS_PER_SECOND);
	capture_measure(output->capture, "frames", (double)output->rendered);
	if (output->rendered > 0)
		capture_measure(output->capture, "fps", rate);
	else
		capture_degrade(output->capture, STATUS_FAILED, "the replay rendered no frames");
	return end_replay(output, error);
}

/* --pframe-times reads the clock after each frame. */
static bool
read_swap_time(ReplayOutput *output, const char *text, GError **error)
{
	Capture *capture = output->capture;
	int64_t now_ns;

	if (!parse_integer(text, &now_ns) || now_ns < 0)
		return input_fail(output->input, error, "'%s' is not a time", text);
	if (capture->frame_count && output->last_swap_ns != ABSENT)
		capture_set_frame_duration(capture, capture->frame_count - 1,
					   now_ns - output->last_swap_ns);
	output->last_swap_ns = now_ns;
	return true;
}

static bool
read_classic_header(ReplayOutput *output, char *line, GError **error)
{
	if ((has_calls(output) || output->tables) && !end_replay(output, error))
		return false;
	if (!output->columns)
		output->columns = g_new(ClassicColumns, 1);
	output->started = true;
	return classic_parse_header(output->columns, output->input, line, error);
}

/*
 * Each pass over the trace prints a summary, so those before the tables are not replays of their
 * own.
 */
static bool
read_table_header(ReplayOutput *output, char *line, GError **error)
{
	GPtrArray *captures = output->reading->captures;

	if (has_calls(output) && !end_replay(output, error))
		return false;
	while (!output->tables && captures->len &&
	       ((const Capture *)captures->pdata[captures->len - 1])->rank == RANK_BENCHMARK)
		g_ptr_array_remove_index(captures, captures->len - 1);
	if (!output->tables)
		output->tables = metric_tables_new(output->capture);
	g_clear_pointer(&output->columns, g_free);
	output->started = true;
	return metric_tables_start(output->tables, output->input, line, error);
}

/* What follows @word and the blanks after it, or NULL if @line does not start with that word. */
static char *
after_word(char *line, const char *word)
{
	size_t length = strlen(word);

	if (g_ascii_strncasecmp(line, word, length) != 0 ||
	    (line[length] && !g_ascii_isspace(line[length])))
		return NULL;
	return line + length + strspn(line + length, " \t");
}

static bool
read_header(ReplayOutput *output, char *line, GError **error)
{
	char *first = line + strspn(line, "# \t");
	bool has_tabs = line[1] == '\t';

	if (after_word(first, "call")) {
		bool of_table =
			has_tabs ? strstr(line, "all no\t") != NULL
				 : head_matches(first, "^call no +program +name\\b(?!.*_dura)");

		return of_table ? read_table_header(output, line, error)
				: read_classic_header(output, line, error);
	}
	if (has_tabs || !line[1])
		return read_table_header(output, line, error);
	g_free(output->comment);
	output->comment = g_strdup(line);
	return true;
}

/* Once its tabs have become spaces, the header of a table of frames looks like a comment. */
static bool
read_frame_row(ReplayOutput *output, char *line, GError **error)
{
	g_autofree char *header = g_steal_pointer(&output->comment);

	if (!output->tables && !read_table_header(output, header, error))
		return false;
	return metric_tables_add_row(output->tables, output->input, line, error);
}

static bool
end_frame(ReplayOutput *output, GError **error)
{
	Frame frame = frame_blank(output->capture->frame_count);

	if (output->tables)
		return metric_tables_end_frame(output->tables, output->input, error);
	return capture_add_frame(output->capture, &frame) ||
	       input_fail(output->input, error, "%s", output->capture->error->message);
}

/* Standard error holds the traced program's path, and warnings with or without a call's number. */
static void
read_message(ReplayOutput *output, const char *line)
{
	const char *text = line + strspn(line, "0123456789: ");

	if (g_ascii_strncasecmp(text, "error:", 6) == 0 ||
	    g_str_has_prefix(line, "Profile error:")) {
		capture_degrade(output->capture, STATUS_FAILED, "%s", line);
		output->started = true;
	} else if (g_ascii_strncasecmp(text, "warning:", 8) == 0 ||
		   g_str_has_prefix(text, "message:") ||
		   g_str_has_prefix(text, "apitrace: warning:")) {
		capture_diagnose(output->capture, "replay_warning", 1, "the replay said: %s", line);
	} else if (*line && *line != '/' && !g_str_has_prefix(line, "renderableType")) {
		capture_diagnose(output->capture, "unknown_line", 1,
				 "lines that are not glretrace's are left out; line %" PRId64
				 " is '%.60s'",
				 input_line_number(output->input), line);
	}
}

static bool
read_call(ReplayOutput *output, char *line, GError **error)
{
	if (output->tables)
		return metric_tables_add_row(output->tables, output->input, line, error);
	if (!output->columns)
		return input_fail(output->input, error,
				  "a call comes before the header that names the columns");
	return classic_parse_call(output->columns, output->input, line, output->capture,
				  &output->traits, error);
}

/* Text that was copied from a web page has no-break spaces. */
static char *
with_plain_spaces(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++) {
		if (from[0] == '\xc2' && from[1] == '\xa0') {
			*to++ = ' ';
			from++;
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
	return text;
}

static bool
read_line(ReplayOutput *output, const Line *line, GError **error)
{
	char *text = output->trailer ? line->text : g_strstrip(with_plain_spaces(line->text)),
	     *rest;

	if (output->trailer)
		harvest_trailer_add(output->trailer, text);
	else if (after_word(text, "frame_end"))
		return end_frame(output, error);
	else if (after_word(text, "rendered") && (line->ended || g_str_has_suffix(text, " fps")))
		return read_summary(output, text, error);
	else if (strstr(text, HARVEST_MARKER))
		output->trailer = harvest_trailer_new();
	else if (!line->ended && !strstr(text, "rror:"))
		output->started |= *text && !output->reading->captures->len; /* half a line */
	else if (after_word(text, "call"))
		return read_call(output, text, error);
	else if ((output->tables || (output->comment && !output->columns)) &&
		 after_word(text, "frame"))
		return read_frame_row(output, text, error);
	else if ((rest = after_word(text, "rendering_finished")))
		return read_swap_time(output, rest, error);
	else if (*text == '#')
		return read_header(output, text, error);
	else
		read_message(output, text);
	return true;
}

static char *
trace_identity(const Capture *capture)
{
	bool every_call = capture->sequence_hash && !(mode_flags(capture->mode) & MODE_FILTERED);

	return g_strdup_printf("%g %s", capture_measurement(capture, "frames"),
			       every_call ? capture->sequence_hash : "");
}

/* One command can replay several traces, which must not pass for repetitions of one. */
static void
tell_traces_apart(const GPtrArray *captures)
{
	g_autoptr(GHashTable) numbers =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (size_t i = 0; i < captures->len; i++) {
		const Capture *capture = captures->pdata[i];
		g_autofree char *identity = trace_identity(capture);

		if (capture->status == STATUS_COMPLETE && !g_hash_table_contains(numbers, identity))
			g_hash_table_insert(numbers, g_steal_pointer(&identity),
					    GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
	}
	for (size_t i = 0; g_hash_table_size(numbers) > 1 && i < captures->len; i++) {
		Capture *capture = captures->pdata[i];
		g_autofree char *identity = trace_identity(capture);
		guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, identity));

		if (number)
			capture->labels.text[LABEL_WORKLOAD_VERSION] =
				intern_printf("trace-%u", number);
	}
}

static bool
next_line(ReplayOutput *output, Line *line)
{
	bool takes_plain_calls = output->columns && output->columns->standard && !output->trailer;

	return profile_lines_next(output->lines, takes_plain_calls ? output->capture : NULL,
				  &output->traits, line);
}

static bool
read_output(Reading *reading, GError **error)
{
	g_autoptr(Crew) own_crew = reading->crew ? NULL : crew_new(1);
	g_auto(ReplayOutput) output = {
		.reading = reading,
		.input = reading->input,
		.lines = profile_lines_new(reading->input, own_crew ? own_crew : reading->crew),
	};
	Line line;

	start_replay(&output);
	while (next_line(&output, &line))
		if (!read_line(&output, &line, error))
			return false;
	if ((output.started || has_calls(&output) || !reading->captures->len) &&
	    !end_replay(&output, error))
		return false;
	tell_traces_apart(reading->captures);
	for (size_t i = 0; i < reading->captures->len; i++)
		harvest_label(reading->captures->pdata[i], input_name(output.input),
			      output.trailer);
	return true;
}

static bool
recognise_output(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(
		head,
		"^\\h*(#\\h*call\\h.*\\bname\\b|call \\d+ \\d+ .* gl\\w+\\h*$|Rendered\\h+\\d+\\h+frames\\h+in\\h|"
		"#(\\h.*)?\\R+frame(\\t|$| +(-?\\d|-\\s|#ERR))|Profile error: output=|" HARVEST_MARKER
		")");
}

const Format glretrace_format = { "glretrace output", recognise_output, read_output };

/* A replay that dies before it has printed anything. Other programs' errors must not match. */
static bool
recognise_failure(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(
		head,
		"^\\h*(\\d+: error: caught an unhandled exception|"
		"error: (cannot (run )?profile,|unable to open display|failed to obtain GLX|context mismatch:|"
		"failed to (create|make current) .*(OpenGL|context)|unsupported trace format|"
		"failed to open .*\\.trace))");
}

const Format glretrace_failure_format = { "glretrace error", recognise_failure, read_output };
