/* Chrome's trace event format. Times are nanoseconds on the run's clock. */
#pragma once

#include "framehouse/store.h"

#include <stdio.h>

typedef struct TraceWriter TraceWriter;

/* Nothing is written before the first event. */
TraceWriter *trace_writer_new(FILE *out, const char *title);
void trace_writer_free(TraceWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceWriter, trace_writer_free)

/*
 * Adds a slice to @track. Viewers drop slices that overlap on a thread, so a track has
 * as many threads as it needs, and the fewest if its slices come in the order of their starts.
 */
void trace_slice(TraceWriter *writer, const char *track, const char *name, int64_t start_ns,
		 int64_t duration_ns, const Parameter *details);

void trace_counter(TraceWriter *writer, const char *name, int64_t time_ns, double value);

/* Returns false, having written nothing, if there was no event. */
bool trace_writer_finish(TraceWriter *writer);
