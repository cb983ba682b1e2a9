/* The kernel's events, which come in bundles from one CPU and go to the drivers' trackers. */
#pragma once

#include "../../kernel/trace.h"
#include "counters.h"

typedef struct Ftrace Ftrace;

Ftrace *ftrace_new(Import *import, Trace *trace, Counters *counters);
void ftrace_free(Ftrace *ftrace);

void ftrace_read(Ftrace *ftrace, Message bundle);

/* Gives the trace all events, in the order of time. */
bool ftrace_finish(Ftrace *ftrace, GError **error);
