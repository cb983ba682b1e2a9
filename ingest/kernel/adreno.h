/* Adreno GPUs time their jobs by a counter of their own, under msm and under kgsl alike. */
#pragma once

#include "tracker.h"

typedef struct {
	GpuJob base;
	int64_t handed_at_ticks; /* not above zero if it is unknown */
} AdrenoJob;

/* ABSENT if that is too long. */
int64_t adreno_ticks_to_ns(int64_t ticks);

Engine *adreno_ring(Trace *trace, const Driver *driver, int64_t ring);

/* The event's ticks tie the GPU's counter to the trace's clock. */
void adreno_hand_over(GpuJob *job, const TraceEvent *event);

/* One moment on the trace's clock and on the GPU's counter. */
typedef struct {
	int64_t time_ns;
	int64_t ticks; /* not above zero if it is unknown */
} TickAnchor;

/*
 * When a job started, of which @retirement gives the ticks at the start and @elapsed_ns the length.
 * ABSENT if the GPU did not measure it. @spare serves if its hand-over gave no ticks.
 */
int64_t adreno_start_ns(const GpuJob *job, const TraceEvent *retirement, int64_t elapsed_ns,
			TickAnchor spare);
