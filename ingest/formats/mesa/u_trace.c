#include "u_trace.h"

static const UTraceForm *
find_form(const char *head)
{
	static const UTraceForm *const forms[] = { &u_trace_json, &u_trace_text, &u_trace_csv };

	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
		if (forms[i]->recognise(head))
			return forms[i];
	return NULL;
}

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return find_form(head) != NULL;
}

static void
u_trace_release(UTrace *trace)
{
	capture_free(trace->capture);
	frame_marks_free(trace->marks);
	spool_free(trace->held);
	g_clear_pointer(&trace->kinds, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UTrace, u_trace_release)

bool
u_trace_mark_frame(UTrace *trace, int64_t number, int64_t context, GError **error)
{
	return frame_marks_add(trace->marks, (FrameMark){ trace->items, number, context }) ||
	       input_fail(trace->input, error, "more than %d frames, which is the limit",
			  MAX_FRAMES);
}

static void
give_frame(HeldItem *work, void *marks)
{
	work->item.frame = frame_marks_next_frame(marks);
}

static bool
read_u_trace(Reading *reading, GError **error)
{
	size_t size;
	const char *buffered = input_buffered(reading->input, &size);
	g_autofree char *head = g_strndup(buffered, MIN(size, INPUT_HEAD_SIZE));
	g_auto(UTrace) trace = {
		.input = reading->input,
		.capture = capture_new("u-trace", RANK_PROFILE, "u-trace"),
		.marks = frame_marks_new(),
		.held = spool_new(),
	};

	u_trace_pairs_init(&trace);
	if (!find_form(head)->read(&trace, error) || !input_check(trace.input, error))
		return false;
	if (trace.is_cut)
		note_cut(trace.capture, trace.input);
	u_trace_pairs_finish(&trace);
	frame_marks_settle(trace.marks, trace.capture);
	return release_work(trace.held, give_frame, trace.marks, g_steal_pointer(&trace.capture),
			    reading, error);
}

const Format u_trace_format = { "u_trace", recognise, read_u_trace };
