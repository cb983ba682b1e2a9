/*
 * xe leaves it to the firmware to choose among its queues, and no event says when a job starts.
 * The scheduler's events give its jobs their engine and their end. xe's own give neither, and count
 * only in a trace that lacks the scheduler's.
 */
#include "xe.h"

#define ANY_ENGINE "xe"

#define QUEUE_BITS 16

Engine *
xe_engine_of_queue(Trace *trace, const char *device, const char *ring)
{
	static const char *const classes[] = { "rcs", "bcs", "vcs", "vecs", "ccs", "gsccs" };
	size_t length = ring ? strcspn(ring, "0123456789") : 0;
	int64_t number;

	if (!length || !parse_integer(ring + length, &number))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
		if (strlen(classes[i]) == length && g_str_has_prefix(ring, classes[i]))
			return trace_named_engine(trace, &xe_driver, device, classes[i]);
	return NULL;
}

/* Each GT of each device numbers its queues from 0. Older kernels name neither. */
static Context *
queue_of(Trace *trace, const TraceEvent *event)
{
	const char *device = event_text(event, FIELD_DEVICE);
	int64_t gt = MAX(event_number(event, FIELD_INSTANCE), 0) & UINT8_MAX;
	int64_t queue = event_number(event, FIELD_CONTEXT) & UINT16_MAX;

	return trace_context(trace, (ContextKey){ &xe_driver, device ? g_str_hash(device) : 0,
						  gt << QUEUE_BITS | queue });
}

static GpuJob *
new_job(Trace *trace, const TraceEvent *event)
{
	Context *queue = queue_of(trace, event);
	JobKey key = { queue, event_number(event, FIELD_SEQNO) };
	GpuJob *job = trace_new_job(trace, &xe_driver, key);

	job_identify(job, queue, key.number);
	/* A queue's number is used again, and its jobs' numbers wrap after the first 127. */
	job->order = ABSENT;
	job->record.engine =
		trace_named_engine(trace, &xe_driver, event_text(event, FIELD_DEVICE), ANY_ENGINE);
	return job;
}

static GpuJob *
job_of(Trace *trace, const TraceEvent *event)
{
	JobKey key = { queue_of(trace, event), event_number(event, FIELD_SEQNO) };
	GpuJob *job = trace_find_job(trace, key);

	return job && !job->done ? job : new_job(trace, event);
}

static void
track_exec(Trace *trace, const TraceEvent *event)
{
	job_queue(trace, new_job(trace, event), event);
}

static void
track_run(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = job_of(trace, event);

	job_hand_over(job, job->record.engine, event->time_ns);
}

/* A worker frees a job some time after its end. */
static void
track_free(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = job_of(trace, event);

	job->record.request.retired_at_ns = event->time_ns;
	job_close(trace, job, true);
}

static bool
is_own(const Engine *engine)
{
	return engine->driver == &xe_driver && same_text(engine->ring, ANY_ENGINE);
}

static void
settle(Trace *trace)
{
	bool has_schedulers = false;

	for (guint i = 0; i < trace->engines->len; i++) {
		const Engine *engine = trace->engines->pdata[i];

		has_schedulers |= engine->driver == &xe_driver && !is_own(engine);
	}
	for (guint i = 0; i < trace->engines->len; i++) {
		Engine *engine = trace->engines->pdata[i];

		engine->duplicate |= has_schedulers && is_own(engine);
	}
}

static const FieldSource job_fields[] = {
	{ "dev", "dev", FIELD_DEVICE, FORM_TEXT },
	{ "gt_id", "gt", FIELD_INSTANCE },
	{ "guc_id", "guc_id", FIELD_CONTEXT },
	{ "seqno", "seqno", FIELD_SEQNO },
	{ 0 },
};

static const EventType events[] = {
	{ "xe_sched_job_exec", track_exec, job_fields, NEEDS(CONTEXT) | NEEDS(SEQNO) },
	{ "xe_sched_job_run", track_run, job_fields, NEEDS(CONTEXT) | NEEDS(SEQNO) },
	{ "xe_sched_job_free", track_free, job_fields, NEEDS(CONTEXT) | NEEDS(SEQNO) },
	{ 0 },
};

const Driver xe_driver = {
	.events = events,
	.to_record = "xe:xe_sched_job_*",
	.to_time = "all of gpu_scheduler's events",
	.gives_only_latency = true,
	.settle = settle,
};
