/* msm, the upstream driver for Adreno. */
#include "adreno.h"

extern const Driver msm_driver;

static GpuJob *
job_of(Trace *trace, const TraceEvent *event)
{
	int64_t ring = event_number(event, FIELD_RING);
	Context *context = trace_context(trace, (ContextKey){ &msm_driver, 0, ring });
	JobKey key = { context, event_number(event, FIELD_ID) };
	GpuJob *job = trace_find_job(trace, key);

	if (!job || job->done) {
		job = trace_new_job(trace, &msm_driver, key);
		job->record.engine = adreno_ring(trace, &msm_driver, ring);
	}
	/* Jobs are in order only once they are in the ring, which is when they get a seqno. */
	if (event_has(event, FIELD_SEQNO)) {
		job->context = context;
		job->record.request.seqno = job->order = event_number(event, FIELD_SEQNO);
	}
	return job;
}

static void
track_submit(Trace *trace, const TraceEvent *event)
{
	job_queue(trace, job_of(trace, event), event);
}

static void
track_flush(Trace *trace, const TraceEvent *event)
{
	adreno_hand_over(job_of(trace, event), event);
}

static void
track_retired(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = job_of(trace, event);
	int64_t elapsed_ns = event_number(event, FIELD_ELAPSED);
	int64_t start_ns = adreno_start_ns(job, event, elapsed_ns, (TickAnchor){ 0 });

	/* Older GPUs measure nothing. */
	if (start_ns == ABSENT) {
		job_end(trace, job, event->time_ns);
		return;
	}
	job_hold(job, start_ns, start_ns + elapsed_ns);
	job->record.request.ended_at_ns = start_ns + elapsed_ns;
	job_close(trace, job, true);
}

static const FieldSource submit_fields[] = {
	{ "id", "id", FIELD_ID },
	{ "ringid", "ring", FIELD_RING },
	{ "seqno", "ring", FIELD_SEQNO, FORM_AFTER_COLON },
	{ "ticks", "ticks", FIELD_TICKS },
	{ "start_ticks", "start", FIELD_TICKS },
	{ "elapsed", "elapsed", FIELD_ELAPSED },
	{ 0 },
};

static const EventType events[] = {
	{ "msm_gpu_submit", track_submit, submit_fields, NEEDS(ID) | NEEDS(RING) },
	{ "msm_gpu_submit_flush", track_flush, submit_fields, NEEDS(ID) | NEEDS(RING) },
	{ "msm_gpu_submit_retired", track_retired, submit_fields, NEEDS(ID) | NEEDS(RING) },
	{ "msm_gpu_freq_change", track_frequency, frequency_fields, NEEDS(MHZ) },
	{ 0 },
};

const Driver msm_driver = {
	.events = events,
	.to_record = "drm_msm_gpu:*",
	.to_time = "msm_gpu_submit_flush and msm_gpu_submit_retired",
	.uses_scheduler = true,
	.job_size = sizeof(AdrenoJob),
};
