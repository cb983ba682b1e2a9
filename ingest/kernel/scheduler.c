/*
 * The DRM scheduler. From Linux 6.17 its events name a job by its fence's context and number.
 * Before, they give the fence's address, which is soon used again.
 */
#include "xe.h"

typedef struct {
	Tracker base;
	int64_t entities;
} SchedulerTracker;

extern const Driver scheduler_driver;

/* A job on one of xe's queues is xe's from here on. */
static void
place_job(Trace *trace, GpuJob *job, const TraceEvent *event)
{
	const char *device = event_text(event, FIELD_DEVICE), *ring = event_text(event, FIELD_RING);
	Engine *engine = xe_engine_of_queue(trace, device, ring);

	if (engine)
		job->record.driver = &xe_driver;
	else
		engine = trace_named_engine(trace, &scheduler_driver, device, ring);
	job->record.engine = engine;
}

/* One form of a trace hashes addresses and another does not, so entities are counted instead. */
static Context *
entity_of(Trace *trace, const TraceEvent *event)
{
	ContextKey key = { &scheduler_driver, 0, event_number(event, FIELD_ENTITY) };
	Context *entity = trace_find_context(trace, key);

	if (!entity) {
		SchedulerTracker *tracker =
			(SchedulerTracker *)trace_tracker(trace, &scheduler_driver);

		entity = trace_new_context(trace, key);
		entity->number = ++tracker->entities;
	}
	return entity;
}

static GpuJob *
job_by_address(Trace *trace, const TraceEvent *event)
{
	JobKey key = { NULL, event_number(event, FIELD_FENCE) };
	int64_t id = event_number(event, FIELD_ID);
	GpuJob *job = trace_find_job(trace, key);

	if (job && !job->done && (id == ABSENT || id == job->record.request.seqno))
		return job;
	job = trace_new_job(trace, &scheduler_driver, key);
	if (event_has(event, FIELD_ENTITY)) {
		job_identify(job, entity_of(trace, event), id);
		/* Ids count a ring's jobs, and an entity can move to another ring. */
		job->order = event->time_ns;
	}
	return job;
}

static GpuJob *
job_by_number(Trace *trace, const TraceEvent *event)
{
	Context *context = trace_context(
		trace, (ContextKey){ &scheduler_driver, 0, event_number(event, FIELD_CONTEXT) });
	JobKey key = { context, event_number(event, FIELD_SEQNO) };
	GpuJob *job = trace_find_job(trace, key);

	if (job && !job->done)
		return job;
	job = trace_new_job(trace, &scheduler_driver, key);
	job_identify(job, context, key.number);
	return job;
}

static GpuJob *
job_of(Trace *trace, const TraceEvent *event)
{
	return event_has(event, FIELD_FENCE) ? job_by_address(trace, event)
					     : job_by_number(trace, event);
}

static void
track_queue(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = job_of(trace, event);

	place_job(trace, job, event);
	job_queue(trace, job, event);
}

static void
track_run(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = job_of(trace, event);

	/* A job that was queued before the trace began sorts before all whose queueing was seen. */
	if (!job->key.owner && job->record.request.queued_at_ns == ABSENT)
		job->order = event->time_ns - LATEST_TIME_NS;
	place_job(trace, job, event);
	job_hand_over(job, job->record.engine, event->time_ns);
}

static void
track_done(Trace *trace, const TraceEvent *event)
{
	job_end(trace, job_of(trace, event), event->time_ns);
}

static const FieldSource by_address[] = {
	{ "entity", "entity", FIELD_ENTITY, FORM_POINTER },
	{ "id", "id", FIELD_ID },
	{ "fence", "fence", FIELD_FENCE, FORM_POINTER },
	{ "name", "ring", FIELD_RING, FORM_TEXT },
	{ "dev", "dev", FIELD_DEVICE, FORM_TEXT },
	{ 0 },
};

static const FieldSource by_number[] = {
	{ "dev", "dev", FIELD_DEVICE, FORM_TEXT },
	{ "fence_context", "fence", FIELD_CONTEXT },
	{ "fence_seqno", "fence", FIELD_SEQNO, FORM_AFTER_COLON },
	{ "name", "ring", FIELD_RING, FORM_TEXT },
	{ 0 },
};

static const EventType events[] = {
	{ "drm_sched_job", track_queue, by_address, NEEDS(FENCE) | NEEDS(ID) },
	{ "drm_run_job", track_run, by_address, NEEDS(FENCE) | NEEDS(ID) },
	{ "drm_sched_process_job", track_done, by_address, NEEDS(FENCE) },
	{ "drm_sched_job_queue", track_queue, by_number, NEEDS(CONTEXT) | NEEDS(SEQNO) },
	{ "drm_sched_job_run", track_run, by_number, NEEDS(CONTEXT) | NEEDS(SEQNO) },
	{ "drm_sched_job_done", track_done, by_number, NEEDS(CONTEXT) | NEEDS(SEQNO) },
	{ 0 },
};

const Driver scheduler_driver = {
	.events = events,
	.to_record = "gpu_scheduler:*",
	.to_time = "all of gpu_scheduler's events",
	.is_scheduler = true,
	.tracker_size = sizeof(SchedulerTracker),
};
