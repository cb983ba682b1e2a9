/*
 * i915. A request goes `in` to one of an engine's two ports, where it may wait behind the other.
 * Requests of one context share a port, and only the last of them comes `out`. So time is given
 * out when something comes out: the engine was its since it went in or since the previous `out`.
 * Under GuC nothing comes out, and the fence's signal takes that part.
 */
#include "tracker.h"

#include <inttypes.h>

#define MAX_DEVICES 64

/* More than a context's ring holds: the oldest of so many has lost its events. */
#define MAX_PENDING 4096

/* With so many signalled since, no `out` is coming for a request. */
#define MAX_SIGNALLED 512

static bool
is_virtual(const TraceEvent *event)
{
	int64_t instance = event_number(event, FIELD_INSTANCE);

	return instance == 254 || instance == 65534;
}

static uint32_t
device_of(const TraceEvent *event)
{
	return (uint32_t)event_number(event, FIELD_DEVICE) % MAX_DEVICES;
}

static Engine *
engine_of(Trace *trace, const TraceEvent *event)
{
	bool by_class = event_has(event, FIELD_CLASS);
	uint16_t major = (uint16_t)event_number(event, by_class ? FIELD_CLASS : FIELD_RING);
	uint16_t minor = (uint16_t)event_number(event, FIELD_INSTANCE);
	int64_t code = (((int64_t)device_of(event) * 2 + by_class) * 65536 + major) * 65536 + minor;
	Engine *engine = trace_coded_engine(trace, DRIVER_I915, code);

	if (!engine) {
		engine = trace_named_engine(trace, DRIVER_I915,
					    intern_printf("card%" PRIu32, device_of(event)),
					    by_class ? intern_printf("%d:%d", major, minor)
						     : intern_printf("ring%d", major));
		engine->code = code;
	}
	return engine;
}

static Engine *
physical_engine_of(Trace *trace, const TraceEvent *event)
{
	return is_virtual(event) ? NULL : engine_of(trace, event);
}

static ContextKey
context_key(const TraceEvent *event, uint32_t device)
{
	/* A signal shows only the low half of a context's number. */
	return (ContextKey){ DRIVER_I915, device, event_number(event, FIELD_CONTEXT) & UINT32_MAX };
}

static GpuJob *
next_job(const GpuJob *job)
{
	return job->in_context.node.next ? job->in_context.node.next->data : NULL;
}

static bool
is_in_port(const GpuJob *job)
{
	return job->in_port_since_ns != ABSENT;
}

static GpuJob *
new_job(Trace *trace, Context *context, int64_t seqno)
{
	GpuJob *job = trace_new_job(trace, DRIVER_I915, (JobKey){ context, seqno });
	GList *earlier = context->pending.tail;

	job_identify(job, context, seqno);
	while (earlier && ((GpuJob *)earlier->data)->order > seqno)
		earlier = earlier->prev;
	g_queue_insert_after_link(&context->pending, earlier, &job->in_context.node);
	job->in_context.queue = &context->pending;
	if (context->pending.length > MAX_PENDING)
		job_close(trace, g_queue_peek_head(&context->pending), false);
	return job;
}

/* NULL for a late event of a request that is spooled already. */
static GpuJob *
job_of(Trace *trace, const TraceEvent *event)
{
	Context *context = trace_context(trace, context_key(event, device_of(event)));
	int64_t seqno = event_number(event, FIELD_SEQNO);
	GpuJob *job = trace_find_job(trace, (JobKey){ context, seqno });

	trace->i915_devices |= UINT64_C(1) << device_of(event);
	if (!job && seqno <= context->latest_written)
		return NULL;
	if (!job)
		job = new_job(trace, context, seqno);
	if (is_virtual(event) && !job->record.request.virtual_engine)
		job->record.request.virtual_engine = intern(engine_of(trace, event)->ring);
	if (!job->record.engine)
		job->record.engine = physical_engine_of(trace, event);
	return job;
}

/* A seqno that does not rise shows that the context's number has gone to a new context. */
static GpuJob *
fresh_job_of(Trace *trace, const TraceEvent *event)
{
	ContextKey key = context_key(event, device_of(event));
	const Context *context = trace_find_context(trace, key);

	if (context &&
	    event_number(event, FIELD_SEQNO) <=
		    MAX(context->latest_added, MAX(context->latest_done, context->latest_written)))
		trace_new_context(trace, key);
	return job_of(trace, event);
}

static void
track_queue(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = fresh_job_of(trace, event);

	if (job)
		job_queue(trace, job, event);
}

static void
track_add(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = fresh_job_of(trace, event);

	if (!job)
		return;
	if (job->record.request.pid == ABSENT)
		job_set_process(trace, job, event);
	job->record.request.queued_at_ns = event->time_ns;
	job->context->latest_added = job->order;
}

static void
track_submit(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = job_of(trace, event);

	if (job && job->record.request.ready_at_ns == ABSENT)
		job->record.request.ready_at_ns = event->time_ns;
}

static void
enter_port(GpuJob *job, Engine *engine, int64_t time_ns)
{
	if (!is_in_port(job) || job->record.engine != engine)
		job->in_port_since_ns = time_ns;
	job->record.request.preemptions = MAX(job->record.request.preemptions, 0);
	job_hand_over(job, engine, time_ns);
}

/* Newer kernels log `in` only for the last request of a port. */
static void
take_earlier_along(const GpuJob *last, int64_t time_ns)
{
	for (GList *node = last->in_context.node.prev; node; node = node->prev) {
		GpuJob *job = node->data;
		const Request *request = &job->record.request;

		if (is_in_port(job) || request->ready_at_ns == ABSENT ||
		    request->signalled_at_ns != ABSENT ||
		    (request->handed_at_ns != ABSENT && !job->rides_along))
			return;
		job->rides_along = true;
		enter_port(job, last->record.engine, time_ns);
	}
}

static void
track_in(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = job_of(trace, event);
	Engine *engine = physical_engine_of(trace, event);
	bool second_port = event_number(event, FIELD_PORT) > 0;

	if (!job || !job->in_context.queue)
		return;
	job->entries++;
	job->global_seqno = event_number(event, FIELD_GLOBAL_SEQNO);
	enter_port(job, engine, event->time_ns);
	take_earlier_along(job, event->time_ns);
	if (!engine)
		return;
	if (!second_port && engine->ports[0] != job->context) {
		engine->switches++;
		engine->switched_at_ns = event->time_ns;
	}
	engine->ports[second_port] = job->context;
}

/* The requests that share a stretch of time because nothing says when each but the last ended. */
typedef struct {
	int64_t requests, end_ns;
} Share;

static Share
share_from(GpuJob *first, const GpuJob *last, int64_t time_ns)
{
	Share share = { 0, time_ns };

	for (GpuJob *job = first;; job = next_job(job)) {
		int64_t signalled_at_ns = job->record.request.signalled_at_ns;

		share.requests += is_in_port(job);
		if (job == last)
			return share;
		if (is_in_port(job) && signalled_at_ns != ABSENT)
			return (Share){ share.requests, MIN(signalled_at_ns, time_ns) };
	}
}

/* Gives the engine's time up to now to the requests in a port, of which @last is the last. */
static void
divide_time(GpuJob *last, int64_t time_ns)
{
	const Engine *engine = last->record.engine;
	Share share = { 0 };
	bool shared = false;

	for (GpuJob *job = g_queue_peek_head(&last->context->pending); job != next_job(last);
	     job = next_job(job)) {
		if (!is_in_port(job))
			continue;
		if (!share.requests) {
			share = share_from(job, last, time_ns);
			shared = share.requests > 1;
		}

		int64_t start_ns = MAX(job->in_port_since_ns,
				       engine ? engine->free_at_ns : job->context->free_at_ns);
		int64_t end_ns = start_ns + (share.end_ns - start_ns) / share.requests;

		/* The port was in use without a break. */
		if (--share.requests)
			end_ns = MIN(MAX(end_ns, next_job(job)->in_port_since_ns), share.end_ns);
		job->record.request.estimated |= shared;
		job_hold(job, start_ns, end_ns);
		job->left_port_at_ns = end_ns;
	}
}

/* Nothing can be said of the time of a request that was in a port while events were lost. */
static void
forget_ports_before_gap(Trace *trace, const GpuJob *last)
{
	const Engine *engine = last->record.engine;
	int64_t gap_at_ns = MAX(trace->gap_at_ns, engine ? engine->gap_at_ns : 0);

	for (GpuJob *job = g_queue_peek_head(&last->context->pending); job != next_job(last);
	     job = next_job(job))
		if (job->in_port_since_ns < gap_at_ns)
			job->in_port_since_ns = ABSENT;
}

/* Ends a request and all before it in its context. */
static void
complete(Trace *trace, GpuJob *last, int64_t time_ns)
{
	GQueue *pending = &last->context->pending;

	for (GpuJob *job = NULL; job != last;) {
		job = g_queue_peek_head(pending);

		Request *request = &job->record.request;

		if (job == last)
			request->ended_at_ns = time_ns;
		else if (request->signalled_at_ns != ABSENT || request->gpu_ns == ABSENT)
			request->ended_at_ns = request->signalled_at_ns;
		if (job != last && request->gpu_ns != ABSENT)
			request->ended_at_ns = MAX(request->ended_at_ns, job->left_port_at_ns);
		job->in_port_since_ns = ABSENT;
		/* Where nothing goes in, as on a stock kernel, no event is missing. */
		job_close(trace, job,
			  request->ended_at_ns != ABSENT ||
				  last->record.request.handed_at_ns == ABSENT);
	}
}

/* Newer kernels log the `in` of a new submission before the `out` of the one that it replaces. */
static void
interrupt(GpuJob *last, int64_t time_ns)
{
	const Engine *engine = last->record.engine;
	bool resubmitted = last->entries > 1 || (next_job(last) && is_in_port(next_job(last)));
	bool runs_on = resubmitted && engine && engine->ports[0] == last->context;

	last->record.request.preemptions = MAX(last->record.request.preemptions, 0) + !runs_on;
	for (GpuJob *job = g_queue_peek_head(&last->context->pending); job != next_job(last);
	     job = next_job(job)) {
		bool stays = resubmitted && is_in_port(job);

		job->in_port_since_ns = stays ? time_ns : ABSENT;
		job->entries = stays && job->entries > 0 ? job->entries - 1 : 0;
	}
}

static void
leave_port(Trace *trace, GpuJob *last, int64_t time_ns, bool completed)
{
	Engine *engine = last->record.engine;
	bool was_handed = last->record.request.handed_at_ns != ABSENT;

	forget_ports_before_gap(trace, last);
	divide_time(last, time_ns);
	if (engine && (was_handed || last->record.request.signalled_at_ns != time_ns))
		engine->free_at_ns = MAX(engine->free_at_ns, time_ns);
	if (completed)
		complete(trace, last, time_ns);
	else
		interrupt(last, time_ns);
}

static void
track_out(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = job_of(trace, event);
	Engine *engine = physical_engine_of(trace, event);

	if (engine) {
		/* Port 0 can change hands twice between two of these, but no more. */
		if (engine->switches > 2)
			engine->gap_at_ns = engine->switched_at_ns;
		engine->switches = 0;
	}
	if (job && job->in_context.queue)
		leave_port(trace, job, event->time_ns, event_number(event, FIELD_COMPLETED) != 0);
}

static void
end_by_signal(Trace *trace, guint kept)
{
	while (trace->signalled.length > kept) {
		GpuJob *job = g_queue_peek_head(&trace->signalled);

		leave_port(trace, job, job->record.request.signalled_at_ns, true);
	}
}

static void
note_signal(Trace *trace, GpuJob *job, int64_t time_ns)
{
	Request *request = &job->record.request;

	if (request->signalled_at_ns != ABSENT)
		return;
	request->signalled_at_ns = time_ns;
	if (job->in_context.queue)
		place_move(&job->among_signalled, &trace->signalled);
	else if (request->ended_at_ns == ABSENT)
		request->ended_at_ns = time_ns;
}

void
i915_fence_signalled(Trace *trace, const TraceEvent *event)
{
	for (uint64_t devices = trace->i915_devices; devices; devices &= devices - 1) {
		const Context *context = trace_find_context(
			trace, context_key(event, (uint32_t)__builtin_ctzll(devices)));
		JobKey key = { context, event_number(event, FIELD_SEQNO) };
		GpuJob *job = context ? trace_find_job(trace, key) : NULL;

		if (job)
			note_signal(trace, job, event->time_ns);
	}
	end_by_signal(trace, MAX_SIGNALLED);
}

/* Old kernels report how far an engine has come, in the numbers that requests got going in. */
static void
track_notify(Trace *trace, const TraceEvent *event)
{
	const Engine *engine = engine_of(trace, event);

	for (size_t port = 0; port < G_N_ELEMENTS(engine->ports); port++) {
		GpuJob *job = engine->ports[port] ? g_queue_peek_head(&engine->ports[port]->pending)
						  : NULL;

		for (; job && job->global_seqno <= event_number(event, FIELD_GLOBAL_SEQNO);
		     job = next_job(job))
			if (is_in_port(job) &&
			    job->global_seqno == event_number(event, FIELD_GLOBAL_SEQNO))
				note_signal(trace, job, event->time_ns);
	}
	end_by_signal(trace, MAX_SIGNALLED);
}

void
i915_settle(Trace *trace)
{
	end_by_signal(trace, 0);
}

/* Retirement can come a second after the end, and also before the `out`. */
static void
track_retire(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = job_of(trace, event);

	if (!job)
		return;
	job->done = true;
	job->record.request.retired_at_ns = event->time_ns;
	if (job->record.request.handed_at_ns == ABSENT && !job->among_signalled.queue)
		job_close(trace, job, true);
}

static void
track_wait_begin(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = job_of(trace, event);

	trace->saw_waits = true;
	if (job && job->waiters++ == 0)
		job->waiting_since_ns = event->time_ns;
}

static void
track_wait_end(Trace *trace, const TraceEvent *event)
{
	GpuJob *job = job_of(trace, event);

	if (!job || !job->waiters || --job->waiters)
		return;
	job_add_wait(job, job->waiting_since_ns, event->time_ns);
	if (!job->in_context.queue)
		job_close(trace, job, false);
}

static const FieldSource request_fields[] = {
	{ "dev", "dev", FIELD_DEVICE },
	{ "class", "engine", FIELD_CLASS },
	{ "instance", "engine", FIELD_INSTANCE, FORM_AFTER_COLON },
	{ "ring", "ring", FIELD_RING },
	{ "ctx", "ctx", FIELD_CONTEXT },
	{ "seqno", "seqno", FIELD_SEQNO },
	{ "global_seqno", "global", FIELD_GLOBAL_SEQNO },
	{ "port", "port", FIELD_PORT },
	{ "completed", "completed?", FIELD_COMPLETED },
	{ 0 },
};

static const FieldSource notify_fields[] = {
	{ "dev", "dev", FIELD_DEVICE },
	{ "class", "engine", FIELD_CLASS },
	{ "instance", "engine", FIELD_INSTANCE, FORM_AFTER_COLON },
	{ "ring", "ring", FIELD_RING },
	{ "seqno", "seqno", FIELD_GLOBAL_SEQNO },
	{ 0 },
};

// clang-format off
#define REQUEST_EVENT(name) \
	{ "i915_request_" #name, track_##name, request_fields, NEEDS(CONTEXT) | NEEDS(SEQNO) }, \
	{ "i915_gem_request_" #name, track_##name, request_fields, NEEDS(CONTEXT) | NEEDS(SEQNO) }
// clang-format on

const EventType i915_events[] = {
	REQUEST_EVENT(queue),
	REQUEST_EVENT(add),
	REQUEST_EVENT(submit),
	REQUEST_EVENT(in),
	REQUEST_EVENT(out),
	REQUEST_EVENT(retire),
	REQUEST_EVENT(wait_begin),
	REQUEST_EVENT(wait_end),
	{ "intel_engine_notify", track_notify, notify_fields, NEEDS(GLOBAL_SEQNO) },
	{ 0 },
};
