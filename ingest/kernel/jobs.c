/* A job, from its first event until it is spooled. */
#include "tracker.h"

#define MAX_OPEN_JOBS 100000
#define MAX_CLOSED_JOBS 1024

void
place_move(Place *place, GQueue *queue)
{
	if (place->queue)
		g_queue_unlink(place->queue, &place->node);
	if (queue)
		g_queue_push_tail_link(queue, &place->node);
	place->queue = queue;
}

GpuJob *
trace_new_job(Trace *trace, const Driver *driver, JobKey key)
{
	size_t size = MAX(driver->job_size, sizeof(GpuJob));
	GpuJob *job = g_malloc(size);

	memset(job + 1, 0, size - sizeof(GpuJob));
	*job = (GpuJob){
		.key = key,
		.record.driver = driver,
		.record.request = {
			.pid = ABSENT,
			.context = ABSENT,
			.seqno = ABSENT,
			.queued_at_ns = ABSENT,
			.ready_at_ns = ABSENT,
			.handed_at_ns = ABSENT,
			.started_at_ns = ABSENT,
			.signalled_at_ns = ABSENT,
			.ended_at_ns = ABSENT,
			.retired_at_ns = ABSENT,
			.gpu_ns = ABSENT,
			.wait_ns = ABSENT,
			.preemptions = ABSENT,
		},
		.by_age.node.data = job,
	};
	g_hash_table_add(trace->jobs, job);
	place_move(&job->by_age, &trace->open_jobs);
	return trace->recent_job = job;
}

void
job_identify(GpuJob *job, Context *context, int64_t seqno)
{
	job->context = context;
	job->record.request.context = context->number;
	job->record.request.seqno = job->order = seqno;
}

void
job_queue(Trace *trace, GpuJob *job, const TraceEvent *event)
{
	job->record.request.queued_at_ns = event->time_ns;
	job_set_process(trace, job, event);
}

void
job_hand_over(GpuJob *job, Engine *engine, int64_t time_ns)
{
	job->record.engine = engine;
	if (job->record.request.handed_at_ns == ABSENT)
		job->record.request.handed_at_ns = time_ns;
}

static void
add_stretch(GpuJob *job, Stretch stretch)
{
	guint count = job->record.stretch_count++;

	/* The array doubles, and so is full at each power of two. */
	if ((count & (count - 1)) == 0)
		job->stretches = g_renew(Stretch, job->stretches, MAX(2 * (gsize)count, 1));
	job->stretches[count] = stretch;
}

static void
add_time(int64_t *total, int64_t time_ns)
{
	*total = MAX(*total, 0);
	*total += MIN(time_ns, LATEST_TIME_NS - *total);
}

void
job_hold(GpuJob *job, int64_t start_ns, int64_t end_ns)
{
	Request *request = &job->record.request;
	Engine *engine = job->record.engine;
	int64_t *free_at_ns = engine ? &engine->free_at_ns : &job->context->free_at_ns;
	Stretch span = { INTERVAL_HELD, engine, MAX(start_ns, *free_at_ns), end_ns };

	if (engine)
		engine->timed++;
	if (!request->spans)
		request->started_at_ns = MIN(span.start_ns, end_ns);
	add_time(&request->gpu_ns, MAX(end_ns - span.start_ns, 0));
	if (end_ns <= span.start_ns)
		return;
	*free_at_ns = end_ns;
	if (request->spans) {
		Stretch *previous = &job->stretches[job->latest_span];

		if (previous->end_ns == span.start_ns && previous->engine == engine) {
			previous->end_ns = end_ns;
			return;
		}
		if (previous->end_ns < span.start_ns)
			add_stretch(job, (Stretch){ INTERVAL_PREEMPTED, engine, previous->end_ns,
						    span.start_ns });
	}
	request->spans++;
	job->latest_span = job->record.stretch_count;
	add_stretch(job, span);
}

void
job_add_wait(GpuJob *job, int64_t start_ns, int64_t end_ns)
{
	end_ns = MAX(end_ns, start_ns);
	add_time(&job->record.request.wait_ns, end_ns - start_ns);
	add_stretch(job, (Stretch){ INTERVAL_WAITED, NULL, start_ns, end_ns });
}

void
job_close(Trace *trace, GpuJob *job, bool done)
{
	job->done |= done;
	if (done && job->context)
		job->context->latest_done = MAX(job->context->latest_done, job->order);
	place_move(&job->by_age, &trace->closed_jobs);
}

void
job_keep_open(Trace *trace, GpuJob *job)
{
	place_move(&job->by_age, &trace->open_jobs);
}

void
job_end(Trace *trace, GpuJob *job, int64_t time_ns)
{
	Engine *engine = job->record.engine;

	if (job->record.request.handed_at_ns >= trace->gap_at_ns &&
	    !job->record.driver->gives_only_latency)
		job_hold(job, job->record.request.handed_at_ns, time_ns);
	if (engine)
		engine->free_at_ns = MAX(engine->free_at_ns, time_ns);
	job->record.request.ended_at_ns = time_ns;
	job_close(trace, job, true);
}

static void
write_job(Trace *trace, GpuJob *job)
{
	int64_t last_seen_ns = job->done ? ABSENT : request_life(&job->record.request).end_ns;

	if (job->context && last_seen_ns != ABSENT && job->context->latest_done > job->order) {
		trace->orphans++;
		trace->first_orphan_ns = MIN(trace->first_orphan_ns, last_seen_ns);
	}
	spool_write(trace->written, &job->record, sizeof(job->record));
	if (job->stretches)
		spool_write(trace->written, job->stretches,
			    job->record.stretch_count * sizeof(Stretch));
	if (g_hash_table_lookup(trace->jobs, job) == job)
		g_hash_table_remove(trace->jobs, job);
	if (trace->recent_job == job)
		trace->recent_job = NULL;
	if (job->record.driver->forget_job)
		job->record.driver->forget_job(job);
	place_move(&job->by_age, NULL);
	g_free(job->stretches);
	g_free(job);
}

/* Inline, since this runs after every event and seldom has anything to do. */
static inline void
write_all_but(Trace *trace, GQueue *jobs, guint kept)
{
	while (jobs->length > kept)
		write_job(trace, g_queue_peek_head(jobs));
}

void
trace_write_old_jobs(Trace *trace)
{
	write_all_but(trace, &trace->closed_jobs, MAX_CLOSED_JOBS);
	write_all_but(trace, &trace->open_jobs, MAX_OPEN_JOBS);
}

void
trace_write_jobs(Trace *trace)
{
	write_all_but(trace, &trace->closed_jobs, 0);
	write_all_but(trace, &trace->open_jobs, 0);
}
