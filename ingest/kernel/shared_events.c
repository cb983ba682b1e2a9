/* The events that belong to no one driver: fences, frequencies and vertical blanks. */
#include "tracker.h"

#include <inttypes.h>

static void
track_signal(Trace *trace, const TraceEvent *event)
{
	for (guint i = 0; i < trace->trackers->len; i++) {
		const Tracker *tracker = trace->trackers->pdata[i];

		if (tracker->driver->fence_signalled)
			tracker->driver->fence_signalled(trace, event);
	}
}

void
frequency_finish(Trace *trace, int64_t time_ns)
{
	if (!trace->frequency.metric)
		return;
	trace->frequency.duration_ns = MAX(time_ns - trace->frequency.time_ns, 0);
	capture_add_sample(trace->capture, &trace->frequency);
}

void
frequency_change(Trace *trace, int64_t time_ns, double mhz)
{
	frequency_finish(trace, time_ns);
	trace->frequency = (Sample){ .metric = intern("gpu_freq_requested_mhz"),
				     .source = intern(""),
				     .time_ns = time_ns,
				     .value = mhz };
}

void
track_frequency(Trace *trace, const TraceEvent *event)
{
	frequency_change(trace, event->time_ns, (double)event_number(event, FIELD_MHZ));
}

/* The interrupt comes late by a varying amount, so the display's own time is better if given. */
static void
track_vblank(Trace *trace, const TraceEvent *event)
{
	uint64_t crtc = (uint64_t)event_number(event, FIELD_CRTC) % MAX_CRTCS;
	Vblank previous = trace->vblanks[crtc];
	Vblank now = { event->time_ns,
		       event_number(event, FIELD_PRECISE) > 0 ? event_number(event, FIELD_TIME) : 0,
		       event_number(event, FIELD_SEQNO) };
	uint32_t refreshes = (uint32_t)now.sequence - (uint32_t)previous.sequence;
	bool precise =
		previous.hardware_time_ns > 0 && now.hardware_time_ns > previous.hardware_time_ns;

	trace->vblanks[crtc] = now;
	if (previous.time_ns == ABSENT || now.time_ns <= previous.time_ns)
		return;

	int64_t duration_ns = now.time_ns - previous.time_ns;
	int64_t measured_ns =
		precise ? now.hardware_time_ns - previous.hardware_time_ns : duration_ns;

	capture_add_sample(trace->capture,
			   &(Sample){ intern("vblank_interval_ns"),
				      intern_printf("crtc%" PRIu64, crtc), previous.time_ns,
				      duration_ns, (double)measured_ns / MAX(refreshes, 1) });
}

static const FieldSource fence_fields[] = {
	{ "context", "context", FIELD_CONTEXT },
	{ "seqno", "seqno", FIELD_SEQNO },
	{ 0 },
};

const FieldSource frequency_fields[] = {
	{ "freq", "new_freq", FIELD_MHZ },
	{ 0 },
};

static const FieldSource vblank_fields[] = {
	{ "crtc", "crtc", FIELD_CRTC },
	{ "seq", "seq", FIELD_SEQNO },
	{ "time", "time", FIELD_TIME },
	{ "high_prec", "high-prec", FIELD_PRECISE, FORM_BOOLEAN },
	{ 0 },
};

const EventType shared_events[] = {
	{ "dma_fence_signaled", track_signal, fence_fields, NEEDS(CONTEXT) | NEEDS(SEQNO) },
	{ "fence_signaled", track_signal, fence_fields, NEEDS(CONTEXT) | NEEDS(SEQNO) },
	{ "drm_vblank_event", track_vblank, vblank_fields, NEEDS(CRTC) | NEEDS(SEQNO) },
	{ 0 },
};
