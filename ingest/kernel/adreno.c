#include "adreno.h"

#include <inttypes.h>

#define TICKS_PER_SECOND 19.2e6

int64_t
adreno_ticks_to_ns(int64_t ticks)
{
	return round_to_integer((double)ticks / TICKS_PER_SECOND * NS_PER_SECOND);
}

Engine *
adreno_ring(Trace *trace, const Driver *driver, int64_t ring)
{
	Engine *engine = trace_coded_engine(trace, driver, ring);

	if (!engine) {
		engine = trace_named_engine(trace, driver, NULL,
					    intern_printf("ring%" PRId64, ring));
		engine->code = ring;
	}
	return engine;
}

void
adreno_hand_over(GpuJob *job, const TraceEvent *event)
{
	if (job->record.request.handed_at_ns == ABSENT)
		((AdrenoJob *)job)->handed_at_ticks = event_number(event, FIELD_TICKS);
	job_hand_over(job, job->record.engine, event->time_ns);
}

int64_t
adreno_start_ns(const GpuJob *job, const TraceEvent *retirement, int64_t elapsed_ns,
		TickAnchor spare)
{
	if (elapsed_ns <= 0 || elapsed_ns > MIN(retirement->time_ns, LONGEST_CALL_NS))
		return ABSENT;

	/* Retirement only bounds the end. */
	int64_t latest_ns = retirement->time_ns - elapsed_ns;
	int64_t ticks = event_number(retirement, FIELD_TICKS);
	TickAnchor own = { job->record.request.handed_at_ns,
			   ((const AdrenoJob *)job)->handed_at_ticks };
	TickAnchor anchor = own.ticks > 0 ? own : spare;

	if (anchor.ticks <= 0 || ticks < anchor.ticks)
		return latest_ns;

	int64_t delay_ns = adreno_ticks_to_ns(ticks - anchor.ticks);

	if (delay_ns == ABSENT || delay_ns >= latest_ns - anchor.time_ns)
		return latest_ns;
	return MIN(MAX(anchor.time_ns + delay_ns, job->record.engine->free_at_ns), latest_ns);
}
