/* Where a reader sends what it finds in a kernel trace, to get a capture of requests. */
#pragma once

#include "../format.h"
#include "events.h"

#define MAX_CPUS 8192

Trace *trace_new(const char *format);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* For the reader's own diagnostics, status and tags. */
Capture *trace_capture(Trace *trace);

/* Every event is counted, understood or not, since all of them show that a CPU was recording. */
void trace_count_event(Trace *trace, unsigned cpu, int64_t time_ns);
/* The same for all of a CPU's events at once. */
void trace_count_events(Trace *trace, unsigned cpu, int64_t count, int64_t first_ns,
			int64_t last_ns);

/* Events that are understood are also added, in the order of their times. */
void trace_add_event(Trace *trace, const TraceEvent *event);

/* The kernel marked a gap before an event that has been counted. @count is 0 if it gave none. */
void trace_mark_loss(Trace *trace, unsigned cpu, int64_t time_ns, int64_t count);

/* A header says that so many events were lost, which includes those that marks count. */
void trace_declare_loss(Trace *trace, int64_t count);

/* Whether a limit was passed, so that reading on is useless. */
bool trace_is_refused(const Trace *trace);

/* Adds the capture to @reading, or refuses the file. */
bool trace_finish(Trace *trace, Reading *reading, GError **error);

/*
 * The steps of trace_finish(), for a file that may have more than the kernel's events. The first
 * returns whether there are any requests, and the second adds them and their summaries.
 */
bool trace_end(Trace *trace);
bool trace_add_results(Trace *trace, GError **error);
Capture *trace_take_capture(Trace *trace);

/* Refuses a file without GPU events: for what went wrong in it, or else with @advice. */
bool fail_on_empty_trace(const Capture *capture, const Input *input, const char *advice,
			 GError **error);
