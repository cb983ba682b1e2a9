/* Mesa's u_trace prints the same events in three forms. Each has a reader that fills a UTrace. */
#pragma once

#include "held_work.h"
#include "lines.h"
#include "u_trace_frames.h"

#define MAX_EVENT_KINDS 1000

typedef char EventText[MAX_WORK_NAME + 1];

typedef struct {
	const char *name;
	int64_t time_ns;
	int64_t context;	 /* ABSENT unless the event's own line names it */
	EventText shader, label; /* empty for none */
} UTraceEvent;

typedef struct {
	Input *input;
	Capture *capture;
	FrameMarks *marks;
	Spool *held;
	int64_t items;
	GHashTable *kinds;
	struct Kind *latest_kind;
	bool in_batch;	       /* an event has come since the last batch ended */
	int64_t open_in_batch; /* how many of those still wait for their end */
	bool is_cut;
} UTrace;

/* Keeps as much of @text as fits. */
void event_text_set(EventText to, const char *text, size_t length);

/* Leaves an event without arguments, and without a context. */
void u_trace_event_clear(UTraceEvent *event);

/* Takes note of an argument, if it is a shader's hash or a label. Neither text need end in a NUL.
 */
void u_trace_event_argument(UTraceEvent *event, const char *key, size_t key_length,
			    const char *value, size_t value_length);
/* The same for all that the text form prints: "key=value, key=value, ". */
void u_trace_event_arguments(UTraceEvent *event, const char *text);

void u_trace_pairs_init(UTrace *trace);
bool u_trace_add_event(UTrace *trace, const UTraceEvent *event, GError **error);
void u_trace_end_batch(UTrace *trace);
/* Counts the events that never found their end. */
void u_trace_pairs_finish(UTrace *trace);

/* The file states a frame's number here. @context may be ABSENT. */
bool u_trace_mark_frame(UTrace *trace, int64_t number, int64_t context, GError **error);

typedef struct {
	bool (*recognise)(const char *head);
	bool (*read)(UTrace *trace, GError **error);
} UTraceForm;

extern const UTraceForm u_trace_json, u_trace_text, u_trace_csv;
