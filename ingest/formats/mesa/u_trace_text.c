/* u_trace's text: "0000080021091680   +240640: intel_end_draw: count=3, fs_hash=0x8105bebf, ". */
#include "u_trace.h"

#define END_OF_FRAME "END OF FRAME "
#define CONTEXT " (ctx "

/* A time has 16 digits. A message of the application's is unlikely to start with half as many. */
#define FEWEST_TIME_DIGITS 8

static bool
recognise(const char *head)
{
	return strstr(head, "+----- NS -") != NULL;
}

/* Returns what follows "  +240640:", or NULL. */
static const char *
skip_delta(const char *text)
{
	int64_t delta;

	text = skip_blanks(text);
	if (*text != '+' && *text != '-')
		return NULL;
	text = scan_count(text + 1, &delta);
	return text && *text == ':' ? text + 1 : NULL;
}

static bool
read_event(UTrace *trace, int64_t time_ns, const char *after_time, GError **error)
{
	const char *name = skip_delta(after_time);
	UTraceEvent event;
	EventText name_alone;

	if (!name)
		return input_fail(trace->input, error,
				  "the event's time is not followed by a difference and a name");
	name = skip_blanks(name);

	size_t length = strcspn(name, ": \t");

	event_text_set(name_alone, name, length);
	u_trace_event_clear(&event);
	u_trace_event_arguments(&event, name + length);
	event.name = name_alone;
	event.time_ns = time_ns;
	return u_trace_add_event(trace, &event, error);
}

static bool
read_end_of_frame(UTrace *trace, const char *text, GError **error)
{
	int64_t number, context = ABSENT;
	const char *rest = scan_count(text, &number);

	if (!rest)
		return input_fail(trace->input, error, "the end of a frame has no number");
	if (g_str_has_prefix(rest, CONTEXT))
		scan_count(rest + strlen(CONTEXT), &context);
	return u_trace_mark_frame(trace, number, context, error);
}

static bool
is_damaged_event(const char *text)
{
	return g_regex_match(fixed_regex("\\d +[-+]\\d+: +\\w*(begin|start|end)_\\w"), text, 0,
			     NULL);
}

static bool
read_line(UTrace *trace, const Line *line, GError **error)
{
	const char *text = skip_blanks(line->text);
	int64_t time_ns;
	const char *after_time = scan_count(text, &time_ns);

	/* A whole file ends with a batch's last line, or a frame's. */
	if (after_time && !line->ended)
		trace->is_cut = true;
	else if (after_time && after_time - text >= FEWEST_TIME_DIGITS)
		return read_event(trace, time_ns, after_time, error);
	else if (g_str_has_prefix(text, "ELAPSED:"))
		u_trace_end_batch(trace);
	else if (g_str_has_prefix(text, "+-"))
		trace->in_batch = true;
	else if (g_str_has_prefix(text, END_OF_FRAME) &&
		 (line->ended || text[strlen(END_OF_FRAME)]))
		return read_end_of_frame(trace, text + strlen(END_OF_FRAME), error);
	else if (is_damaged_event(text))
		return input_fail(trace->input, error, "the event does not start with its time");
	else if (*text)
		note_other_line(trace->capture, trace->input, text);
	return true;
}

static bool
read_text(UTrace *trace, GError **error)
{
	Line line;

	frame_marks_follow_items(trace->marks);
	while (input_next_line(trace->input, &line))
		if (!check_for_nul(trace->input, &line, error) || !read_line(trace, &line, error))
			return false;
	trace->is_cut |= trace->in_batch;
	return true;
}

const UTraceForm u_trace_text = { recognise, read_text };
