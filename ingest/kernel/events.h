/* The tracepoints that are understood, in the one form that every kind of trace file is read to. */
#pragma once

#include "framehouse/base.h"

/* Later times are damage. The limit keeps sums and differences of times from overflowing. */
#define LATEST_TIME_NS (INT64_C(1) << 62)

typedef enum {
	FIELD_DEVICE,
	FIELD_RING,
	FIELD_CLASS,
	FIELD_INSTANCE,
	FIELD_CONTEXT,
	FIELD_SEQNO,
	FIELD_GLOBAL_SEQNO,
	FIELD_PORT,
	FIELD_COMPLETED,
	FIELD_ENTITY,
	FIELD_FENCE,
	FIELD_ID,
	FIELD_TICKS,
	FIELD_END_TICKS,
	FIELD_ACTIVE_TICKS,
	FIELD_ELAPSED,
	FIELD_MHZ,
	FIELD_HZ,
	FIELD_CRTC,
	FIELD_TIME,
	FIELD_PRECISE,
	FIELD_COUNT,
} Field;

typedef enum {
	FORM_NUMBER,
	FORM_AFTER_COLON, /* the second number of "2:1" */
	FORM_POINTER,
	FORM_BOOLEAN,
	FORM_TEXT,
} FieldForm;

/* Where a field is found. Kernels differ, so an event may have several sources for one. */
typedef struct {
	const char *member; /* its name in the binary record */
	const char *label;  /* what is printed before its "=" */
	Field field;
	FieldForm form;
} FieldSource;

#define MAX_FIELD_SOURCES 12
#define NEEDS(field) (1U << FIELD_##field)

typedef struct Trace Trace;
typedef struct TraceEvent TraceEvent;

typedef struct {
	const char *name;
	void (*track)(Trace *trace, const TraceEvent *event);
	const FieldSource *sources; /* ends with a NULL member */
	unsigned needed;	    /* the fields without which it says nothing */
} EventType;

struct TraceEvent {
	const EventType *type;
	unsigned cpu;
	int64_t time_ns;
	int64_t pid;
	const char *task; /* like the texts below, valid only until the next event */
	unsigned present; /* a bit for each field */
	union {
		int64_t number;
		const char *text;
	} fields[FIELD_COUNT];
};

static inline bool
event_has(const TraceEvent *event, Field field)
{
	return event->present & (1U << field);
}

static inline int64_t
event_number(const TraceEvent *event, Field field)
{
	return event_has(event, field) ? event->fields[field].number : ABSENT;
}

static inline const char *
event_text(const TraceEvent *event, Field field)
{
	return event_has(event, field) ? event->fields[field].text : NULL;
}

/* The type of the event called @name, without its system; NULL for one that is of no use. */
const EventType *find_event_type(const char *name);
