/* amdgpu names a job by its "finished" fence. Its other two fences have other contexts. */
#include "tracker.h"

extern const Driver amdgpu_driver;

static ContextKey
context_key(const TraceEvent *event)
{
	/* A signal shows only the low half of a context's number. */
	return (ContextKey){ &amdgpu_driver, 0, event_number(event, FIELD_CONTEXT) & UINT32_MAX };
}

static GpuJob *
job_of(Trace *trace, const TraceEvent *event)
{
	Context *context = trace_context(trace, context_key(event));
	JobKey key = { context, event_number(event, FIELD_SEQNO) };
	GpuJob *job = trace_find_job(trace, key);

	if (!job || job->done) {
		job = trace_new_job(trace, &amdgpu_driver, key);
		job_identify(job, context, key.number);
	}
	job->record.engine =
		trace_named_engine(trace, &amdgpu_driver, NULL, event_text(event, FIELD_RING));
	return job;
}

static void
track_ioctl(Trace *trace, const TraceEvent *event)
{
	job_queue(trace, job_of(trace, event), event);
}

static void
track_run(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = job_of(trace, event);

	job_hand_over(job, job->record.engine, event->time_ns);
}

static void
fence_signalled(Trace *trace, const TraceEvent *event)
{
	const Context *context = trace_find_context(trace, context_key(event));
	JobKey key = { context, event_number(event, FIELD_SEQNO) };
	GpuJob *job = context ? trace_find_job(trace, key) : NULL;

	if (!job || job->done)
		return;
	job->record.request.signalled_at_ns = event->time_ns;
	job_end(trace, job, event->time_ns);
}

static const FieldSource job_fields[] = {
	{ "timeline", "timeline", FIELD_RING, FORM_TEXT },
	{ "context", "context", FIELD_CONTEXT },
	{ "seqno", "seqno", FIELD_SEQNO },
	{ "fence_context", "fence", FIELD_CONTEXT },
	{ "fence_seqno", "fence", FIELD_SEQNO, FORM_AFTER_COLON },
	{ 0 },
};

static const EventType events[] = {
	{ "amdgpu_cs_ioctl", track_ioctl, job_fields, NEEDS(CONTEXT) | NEEDS(SEQNO) },
	{ "amdgpu_sched_run_job", track_run, job_fields, NEEDS(CONTEXT) | NEEDS(SEQNO) },
	{ 0 },
};

const Driver amdgpu_driver = {
	.events = events,
	.to_record = "amdgpu:amdgpu_cs_ioctl and amdgpu_sched_run_job",
	.to_time = "amdgpu_sched_run_job and dma_fence_signaled",
	.uses_scheduler = true,
	.fence_signalled = fence_signalled,
};
