/* msm is the one driver that reports when a job ran by the GPU's own clock. */
#include "tracker.h"

#include <inttypes.h>

#define TICKS_PER_SECOND 19.2e6

typedef struct {
	GpuJob base;
	int64_t handed_at_ticks; /* not above zero if it is unknown */
} MsmJob;

extern const Driver msm_driver;

static GpuJob *
job_of(Trace *trace, const TraceEvent *event)
{
	int64_t ring = event_number(event, FIELD_RING);
	Context *context = trace_context(trace, (ContextKey){ &msm_driver, 0, ring });
	JobKey key = { context, event_number(event, FIELD_ID) };
	GpuJob *job = trace_find_job(trace, key);

	if (!job || job->done) {
		Engine *engine = trace_coded_engine(trace, &msm_driver, ring);

		if (!engine) {
			engine = trace_named_engine(trace, &msm_driver, NULL,
						    intern_printf("ring%" PRId64, ring));
			engine->code = ring;
		}
		job = trace_new_job(trace, &msm_driver, key);
		job->record.engine = engine;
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
	GpuJob *job = job_of(trace, event);

	job_hand_over(job, job->record.engine, event->time_ns);
	((MsmJob *)job)->handed_at_ticks = event_number(event, FIELD_TICKS);
}

/* The flush ties the GPU's counter to the trace's clock. Retirement only bounds the end. */
static int64_t
start_of(const GpuJob *job, const TraceEvent *retirement, int64_t latest_ns)
{
	int64_t ticks = event_number(retirement, FIELD_TICKS);
	int64_t handed_at_ticks = ((const MsmJob *)job)->handed_at_ticks;
	int64_t handed_at_ns = job->record.request.handed_at_ns;

	if (handed_at_ticks <= 0 || ticks < handed_at_ticks)
		return latest_ns;

	double delay_ns = (double)(ticks - handed_at_ticks) / TICKS_PER_SECOND * NS_PER_SECOND;

	if (delay_ns >= (double)(latest_ns - handed_at_ns))
		return latest_ns;
	return MIN(MAX(handed_at_ns + round_to_integer(delay_ns), job->record.engine->free_at_ns),
		   latest_ns);
}

static void
track_retired(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = job_of(trace, event);
	int64_t elapsed_ns = event_number(event, FIELD_ELAPSED);

	/* Older GPUs measure nothing. */
	if (elapsed_ns <= 0 || elapsed_ns > MIN(event->time_ns, LONGEST_CALL_NS)) {
		job_end(trace, job, event->time_ns);
		return;
	}

	int64_t start_ns = start_of(job, event, event->time_ns - elapsed_ns);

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
	.job_size = sizeof(MsmJob),
};
