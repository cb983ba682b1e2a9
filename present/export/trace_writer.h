/* Chrome's trace event format. Times are nanoseconds on the run's clock. */
#pragma once

#include "framehouse/store.h"

#include <stdio.h>

typedef struct TraceWriter TraceWriter;

/*
 * Viewers drop what is before time 0, so events are given twice. At first the writer only notes the
 * earliest. After trace_writer_start() it writes them, later by the amount that this returns.
 */
TraceWriter *trace_writer_new(const char *title);
uint64_t trace_writer_start(TraceWriter *writer, FILE *out);
void trace_writer_free(TraceWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceWriter, trace_writer_free)

/*
 * Adds a slice to @track. Viewers drop slices that overlap on a thread, so a track has
 * as many threads as it needs, and the fewest if its slices come in the order of their starts.
 */
void trace_slice(TraceWriter *writer, const char *track, const char *name, int64_t start_ns,
		 int64_t duration_ns, const Parameter *details);

/* The same, but a slice within another shares its thread. They must come by start, outer first. */
void trace_nested_slice(TraceWriter *writer, const char *track, const char *name, int64_t start_ns,
			int64_t duration_ns, const Parameter *details);

void trace_counter(TraceWriter *writer, const char *name, int64_t time_ns, double value);

/* Returns false, having written nothing, if there was no event. */
bool trace_writer_finish(TraceWriter *writer);
