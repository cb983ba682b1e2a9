/*
 * kgsl, Qualcomm's own driver for Adreno, as on Android. It names a job by its context and its
 * "timestamp", which is a seqno. Its rings are priorities on one GPU, so the time from a job's
 * start to its end includes that of the jobs that preempted it.
 */
#include "adreno.h"

/* Ring 0 is the most urgent. A ring after these is for compute jobs, which run alongside. */
#define PRIORITY_RINGS 4

/* How many ended jobs are remembered, to take their time out of a job that they preempted. */
#define MAX_RECENT 256

typedef struct {
	int64_t ring, start_ticks, end_ticks;
} Execution;

typedef struct {
	Tracker base;
	Execution recent[MAX_RECENT]; /* a circle */
	size_t executions;
} KgslTracker;

typedef struct {
	Context base;
	Engine *ring; /* the event that queues a job does not name it */
	TickAnchor synced;
} KgslContext;

extern const Driver kgsl_driver;

static KgslContext *
context_of(Trace *trace, const TraceEvent *event)
{
	ContextKey key = { &kgsl_driver, 0, event_number(event, FIELD_CONTEXT) };

	return (KgslContext *)trace_context(trace, key);
}

static GpuJob *
new_job(Trace *trace, const KgslContext *context, int64_t seqno)
{
	GpuJob *job = trace_new_job(trace, &kgsl_driver, (JobKey){ &context->base, seqno });

	job->record.request.context = context->base.number;
	job->record.request.seqno = seqno;
	job->record.engine = context->ring;
	return job;
}

/* Old kernels have one ring, and do not name it. */
static GpuJob *
job_on_ring(Trace *trace, const TraceEvent *event)
{
	KgslContext *context = context_of(trace, event);
	int64_t seqno = event_number(event, FIELD_SEQNO);
	GpuJob *job = trace_find_job(trace, (JobKey){ &context->base, seqno });

	if (!job || job->done)
		job = new_job(trace, context, seqno);
	context->ring = adreno_ring(trace, &kgsl_driver, MAX(event_number(event, FIELD_RING), 0));
	job->record.engine = context->ring;
	return job;
}

static void
track_queued(Trace *trace, const TraceEvent *event)
{
	int64_t seqno = event_number(event, FIELD_SEQNO);

	/* What has no seqno is a wait for a fence, and no work. */
	if (seqno)
		job_queue(trace, new_job(trace, context_of(trace, event), seqno), event);
}

static void
track_submitted(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = job_on_ring(trace, event);

	/* Seqnos start again when a context's number is reused, so they do not give the order. */
	job->context = &context_of(trace, event)->base;
	job->order = event->time_ns;
	adreno_hand_over(job, event);
}

static void
track_sync(Trace *trace, const TraceEvent *event)
{
	context_of(trace, event)->synced =
		(TickAnchor){ event->time_ns, event_number(event, FIELD_TICKS) };
}

/* The earliest that preempted @execution and starts at @ticks or later; NULL if there is none. */
static const Execution *
next_preemption(const KgslTracker *tracker, const Execution *execution, int64_t ticks)
{
	const Execution *earliest = NULL;

	if (execution->ring >= PRIORITY_RINGS)
		return NULL;
	for (size_t i = 0; i < MIN(tracker->executions, MAX_RECENT); i++) {
		const Execution *other = &tracker->recent[i];

		if (other->ring < execution->ring && other->start_ticks >= ticks &&
		    other->end_ticks <= execution->end_ticks &&
		    (!earliest || other->start_ticks < earliest->start_ticks))
			earliest = other;
	}
	return earliest;
}

/* Gives @job the parts of @execution that no other had, but no more than @active_ticks. */
static void
hold_between_preemptions(const KgslTracker *tracker, GpuJob *job, const Execution *execution,
			 int64_t start_ns, int64_t active_ticks)
{
	int64_t from = execution->start_ticks;

	while (active_ticks > 0 && from < execution->end_ticks) {
		const Execution *other = next_preemption(tracker, execution, from);
		int64_t length = MIN((other ? other->start_ticks : execution->end_ticks) - from,
				     active_ticks);
		int64_t from_ns = start_ns + adreno_ticks_to_ns(from - execution->start_ticks);

		job_hold(job, from_ns, from_ns + adreno_ticks_to_ns(length));
		active_ticks -= length;
		from = other ? other->end_ticks : execution->end_ticks;
	}
	if (job->record.request.spans > 1)
		job->record.request.preemptions = job->record.request.spans - 1;
}

static void
end_measured(Trace *trace, GpuJob *job, const TraceEvent *event, const Execution *execution,
	     int64_t start_ns)
{
	KgslTracker *tracker = (KgslTracker *)trace_tracker(trace, &kgsl_driver);
	int64_t whole_ticks = execution->end_ticks - execution->start_ticks;
	int64_t active_ticks = event_number(event, FIELD_ACTIVE_TICKS);

	hold_between_preemptions(tracker, job, execution, start_ns,
				 active_ticks > 0 ? active_ticks : whole_ticks);
	tracker->recent[tracker->executions++ % MAX_RECENT] = *execution;
	job->record.request.ended_at_ns = start_ns + adreno_ticks_to_ns(whole_ticks);
	job_close(trace, job, true);
}

static void
track_retired(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = job_on_ring(trace, event);
	Execution execution = { job->record.engine->code, event_number(event, FIELD_TICKS),
				event_number(event, FIELD_END_TICKS) };
	int64_t start_ns = ABSENT;

	if (execution.start_ticks > 0 && execution.end_ticks > execution.start_ticks)
		start_ns = adreno_start_ns(
			job, event, adreno_ticks_to_ns(execution.end_ticks - execution.start_ticks),
			context_of(trace, event)->synced);
	if (start_ns != ABSENT) {
		end_measured(trace, job, event, &execution, start_ns);
	} else if (job->record.request.handed_at_ns != ABSENT) {
		job_end(trace, job, event->time_ns);
	} else { /* a marker, which retires without the ring, while another job may have that */
		job->record.request.ended_at_ns = event->time_ns;
		job_close(trace, job, true);
	}
}

static void
track_power_level(Trace *trace, const TraceEvent *event)
{
	frequency_change(trace, event->time_ns, (double)event_number(event, FIELD_HZ) / 1e6);
}

static const FieldSource job_fields[] = {
	{ "id", "ctx", FIELD_CONTEXT },
	{ "timestamp", "ts", FIELD_SEQNO },
	{ "rb_id", "rb_id", FIELD_RING },
	{ "ticks", "ticks", FIELD_TICKS },
	{ "start", "start", FIELD_TICKS },
	{ "retire", "retire", FIELD_END_TICKS },
	{ "active", "active", FIELD_ACTIVE_TICKS },
	{ 0 },
};

static const FieldSource power_level_fields[] = {
	{ "freq", "freq", FIELD_HZ },
	{ 0 },
};

static const EventType events[] = {
	{ "adreno_cmdbatch_queued", track_queued, job_fields, NEEDS(CONTEXT) | NEEDS(SEQNO) },
	{ "adreno_cmdbatch_submitted", track_submitted, job_fields, NEEDS(CONTEXT) | NEEDS(SEQNO) },
	{ "adreno_cmdbatch_sync", track_sync, job_fields, NEEDS(CONTEXT) | NEEDS(TICKS) },
	{ "adreno_cmdbatch_retired", track_retired, job_fields, NEEDS(CONTEXT) | NEEDS(SEQNO) },
	{ "kgsl_pwrlevel", track_power_level, power_level_fields, NEEDS(HZ) },
	{ 0 },
};

const Driver kgsl_driver = {
	.events = events,
	.to_record = "kgsl:adreno_cmdbatch_*",
	.to_time = "adreno_cmdbatch_submitted and adreno_cmdbatch_retired",
	.tracker_size = sizeof(KgslTracker),
	.context_size = sizeof(KgslContext),
	.job_size = sizeof(AdrenoJob),
};
