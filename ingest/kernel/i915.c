/*
 * i915. A request goes `in` to one of an engine's two ports, where it may wait behind the other.
 * Requests of one context share a port, and only the last of them comes `out`. So time is given
 * out when something comes out: the engine was its since it went in or since the previous `out`.
 * Under GuC nothing comes out, and the fence's signal takes that part.
 */
#include "tracker.h"

#include <inttypes.h>

#define MAX_DEVICES 64

/* Past the numbers of real contexts. */
#define FIRST_RING_CONTEXT (INT64_C(1) << 32)

/* More than a context's ring holds: the oldest of so many has lost its events. */
#define MAX_PENDING 4096

/* With so many signalled since, no `out` is coming for a request. */
#define MAX_SIGNALLED 512

typedef struct {
	Tracker base;
	GQueue signalled; /* jobs that are complete and still in a port */
	uint64_t devices; /* a bit for each that was seen */
} I915Tracker;

typedef struct {
	Context base;
	GQueue pending;			      /* its unfinished jobs, by seqno */
	int64_t latest_added, latest_written; /* seqnos */
} I915Context;

typedef struct {
	Engine base;
	I915Context *ports[2];
	int64_t switches; /* of the context in port 0, since the last request came out */
	int64_t switched_at_ns, gap_at_ns;
} I915Engine;

typedef struct {
	GpuJob base;
	Place in_context, among_signalled;
	int64_t in_port_since_ns, left_port_at_ns, global_seqno, waiting_since_ns;
	int64_t entries, waiters;
	bool rides_along; /* it went in with a later request, without an event of its own */
} I915Job;

extern const Driver i915_driver;

static I915Tracker *
tracker_of(Trace *trace)
{
	return (I915Tracker *)trace_tracker(trace, &i915_driver);
}

static I915Context *
context_of(const I915Job *job)
{
	return (I915Context *)job->base.context;
}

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
	Engine *engine = trace_coded_engine(trace, &i915_driver, code);

	if (!engine) {
		engine = trace_named_engine(trace, &i915_driver,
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

/* The oldest kernels name no context. A ring stands in, since its requests too end in order. */
static ContextKey
context_key(const TraceEvent *event, uint32_t device)
{
	if (!event_has(event, FIELD_CONTEXT))
		return (ContextKey){ &i915_driver, device,
				     FIRST_RING_CONTEXT +
					     (uint16_t)event_number(event, FIELD_RING) };
	/* A signal shows only the low half of a context's number. */
	return (ContextKey){ &i915_driver, device,
			     event_number(event, FIELD_CONTEXT) & UINT32_MAX };
}

static I915Context *
new_context(Trace *trace, ContextKey key)
{
	I915Context *context = (I915Context *)trace_new_context(trace, key);

	if (key.id >= FIRST_RING_CONTEXT)
		context->base.number = ABSENT;
	context->latest_added = context->latest_written = ABSENT;
	tracker_of(trace)->devices |= UINT64_C(1) << key.device;
	return context;
}

/* The oldest unfinished job in the context of @job. */
static I915Job *
first_pending(const I915Job *job)
{
	return g_queue_peek_head(&context_of(job)->pending);
}

static I915Job *
next_job(const I915Job *job)
{
	return job->in_context.node.next ? job->in_context.node.next->data : NULL;
}

static bool
is_in_port(const I915Job *job)
{
	return job->in_port_since_ns != ABSENT;
}

static void
leave_queues(I915Job *job)
{
	place_move(&job->in_context, NULL);
	place_move(&job->among_signalled, NULL);
}

static void
close_job(Trace *trace, I915Job *job, bool done)
{
	leave_queues(job);
	job_close(trace, &job->base, done);
	if (job->waiters)
		job_keep_open(trace, &job->base);
}

static void
forget_job(GpuJob *base)
{
	I915Job *job = (I915Job *)base;
	I915Context *context = context_of(job);

	context->latest_written = MAX(context->latest_written, base->order);
	leave_queues(job);
}

static I915Job *
new_job(Trace *trace, I915Context *context, int64_t seqno)
{
	I915Job *job =
		(I915Job *)trace_new_job(trace, &i915_driver, (JobKey){ &context->base, seqno });
	GList *earlier = context->pending.tail;

	job->in_context.node.data = job->among_signalled.node.data = job;
	job->in_port_since_ns = job->global_seqno = ABSENT;
	job_identify(&job->base, &context->base, seqno);
	while (earlier && ((I915Job *)earlier->data)->base.order > seqno)
		earlier = earlier->prev;
	g_queue_insert_after_link(&context->pending, earlier, &job->in_context.node);
	job->in_context.queue = &context->pending;
	if (context->pending.length > MAX_PENDING)
		close_job(trace, g_queue_peek_head(&context->pending), false);
	return job;
}

/* Without a context the seqno is the ring's, which can be 0 until the request is in the ring. */
static bool
is_nameless(const TraceEvent *event)
{
	return !event_has(event, FIELD_CONTEXT) && event_number(event, FIELD_SEQNO) == 0;
}

/* NULL for an event that names no request, or one that is spooled already. */
static I915Job *
job_of(Trace *trace, const TraceEvent *event)
{
	if (is_nameless(event)) {
		trace_skip_event(trace, event);
		return NULL;
	}

	ContextKey key = context_key(event, device_of(event));
	I915Context *context = (I915Context *)trace_find_context(trace, key);

	if (!context)
		context = new_context(trace, key);

	int64_t seqno = event_number(event, FIELD_SEQNO);
	I915Job *job = (I915Job *)trace_find_job(trace, (JobKey){ &context->base, seqno });

	if (!job && seqno <= context->latest_written)
		return NULL;
	if (!job)
		job = new_job(trace, context, seqno);
	if (is_virtual(event) && !job->base.record.request.virtual_engine)
		job->base.record.request.virtual_engine = intern(engine_of(trace, event)->ring);
	if (!job->base.record.engine)
		job->base.record.engine = physical_engine_of(trace, event);
	return job;
}

/* A seqno that does not rise shows that the context's number has gone to a new context. */
static I915Job *
fresh_job_of(Trace *trace, const TraceEvent *event)
{
	ContextKey key = context_key(event, device_of(event));
	const I915Context *context = (I915Context *)trace_find_context(trace, key);

	if (context && !is_nameless(event) &&
	    event_number(event, FIELD_SEQNO) <=
		    MAX(context->latest_added,
			MAX(context->base.latest_done, context->latest_written)))
		new_context(trace, key);
	return job_of(trace, event);
}

static void
track_queue(Trace *trace, const TraceEvent *event)
{
	I915Job *job = fresh_job_of(trace, event);

	if (job)
		job_queue(trace, &job->base, event);
}

static void
track_add(Trace *trace, const TraceEvent *event)
{
	I915Job *job = fresh_job_of(trace, event);

	if (!job)
		return;
	if (job->base.record.request.pid == ABSENT)
		job_set_process(trace, &job->base, event);
	job->base.record.request.queued_at_ns = event->time_ns;
	context_of(job)->latest_added = job->base.order;
}

static void
track_submit(Trace *trace, const TraceEvent *event)
{
	I915Job *job = job_of(trace, event);

	if (job && job->base.record.request.ready_at_ns == ABSENT)
		job->base.record.request.ready_at_ns = event->time_ns;
}

static void
enter_port(I915Job *job, Engine *engine, int64_t time_ns)
{
	if (!is_in_port(job) || job->base.record.engine != engine)
		job->in_port_since_ns = time_ns;
	job->base.record.request.preemptions = MAX(job->base.record.request.preemptions, 0);
	job_hand_over(&job->base, engine, time_ns);
}

/* Newer kernels log `in` only for the last request of a port. */
static void
take_earlier_along(const I915Job *last, int64_t time_ns)
{
	for (GList *node = last->in_context.node.prev; node; node = node->prev) {
		I915Job *job = node->data;
		const Request *request = &job->base.record.request;

		if (is_in_port(job) || request->ready_at_ns == ABSENT ||
		    request->signalled_at_ns != ABSENT ||
		    (request->handed_at_ns != ABSENT && !job->rides_along))
			return;
		job->rides_along = true;
		enter_port(job, last->base.record.engine, time_ns);
	}
}

static void
track_in(Trace *trace, const TraceEvent *event)
{
	I915Job *job = job_of(trace, event);
	I915Engine *engine = (I915Engine *)physical_engine_of(trace, event);
	bool second_port = event_number(event, FIELD_PORT) > 0;

	if (!job || !job->in_context.queue)
		return;
	job->entries++;
	job->global_seqno = event_number(event, FIELD_GLOBAL_SEQNO);
	enter_port(job, (Engine *)engine, event->time_ns);
	take_earlier_along(job, event->time_ns);
	if (!engine)
		return;
	if (!second_port && engine->ports[0] != context_of(job)) {
		engine->switches++;
		engine->switched_at_ns = event->time_ns;
	}
	engine->ports[second_port] = context_of(job);
}

/* The requests that share a stretch of time because nothing says when each but the last ended. */
typedef struct {
	int64_t requests, end_ns;
} Share;

static Share
share_from(I915Job *first, const I915Job *last, int64_t time_ns)
{
	Share share = { 0, time_ns };

	for (I915Job *job = first;; job = next_job(job)) {
		int64_t signalled_at_ns = job->base.record.request.signalled_at_ns;

		share.requests += is_in_port(job);
		if (job == last)
			return share;
		if (is_in_port(job) && signalled_at_ns != ABSENT)
			return (Share){ share.requests, MIN(signalled_at_ns, time_ns) };
	}
}

/* Gives the engine's time up to now to the requests in a port, of which @last is the last. */
static void
divide_time(I915Job *last, int64_t time_ns)
{
	const Engine *engine = last->base.record.engine;
	Share share = { 0 };
	bool shared = false;

	for (I915Job *job = first_pending(last); job != next_job(last); job = next_job(job)) {
		if (!is_in_port(job))
			continue;
		if (!share.requests) {
			share = share_from(job, last, time_ns);
			shared = share.requests > 1;
		}

		int64_t start_ns = MAX(job->in_port_since_ns,
				       engine ? engine->free_at_ns : job->base.context->free_at_ns);
		int64_t end_ns = start_ns + (share.end_ns - start_ns) / share.requests;

		/* The port was in use without a break. */
		if (--share.requests)
			end_ns = MIN(MAX(end_ns, next_job(job)->in_port_since_ns), share.end_ns);
		job->base.record.request.estimated |= shared;
		job_hold(&job->base, start_ns, end_ns);
		job->left_port_at_ns = end_ns;
	}
}

/* Nothing can be said of the time of a request that was in a port while events were lost. */
static void
forget_ports_before_gap(Trace *trace, const I915Job *last)
{
	const I915Engine *engine = (I915Engine *)last->base.record.engine;
	int64_t gap_at_ns = MAX(trace->gap_at_ns, engine ? engine->gap_at_ns : 0);

	for (I915Job *job = first_pending(last); job != next_job(last); job = next_job(job))
		if (job->in_port_since_ns < gap_at_ns)
			job->in_port_since_ns = ABSENT;
}

/* Ends a request and all before it in its context. */
static void
complete(Trace *trace, I915Job *last, int64_t time_ns)
{
	for (I915Job *job = NULL; job != last;) {
		job = first_pending(last);

		Request *request = &job->base.record.request;

		if (job == last)
			request->ended_at_ns = time_ns;
		else if (request->signalled_at_ns != ABSENT || request->gpu_ns == ABSENT)
			request->ended_at_ns = request->signalled_at_ns;
		if (job != last && request->gpu_ns != ABSENT)
			request->ended_at_ns = MAX(request->ended_at_ns, job->left_port_at_ns);
		job->in_port_since_ns = ABSENT;
		/* Where nothing goes in, as on a stock kernel, no event is missing. */
		close_job(trace, job,
			  request->ended_at_ns != ABSENT ||
				  last->base.record.request.handed_at_ns == ABSENT);
	}
}

/* Newer kernels log the `in` of a new submission before the `out` of the one that it replaces. */
static void
interrupt(I915Job *last, int64_t time_ns)
{
	const I915Engine *engine = (I915Engine *)last->base.record.engine;
	bool resubmitted = last->entries > 1 || (next_job(last) && is_in_port(next_job(last)));
	bool runs_on = resubmitted && engine && engine->ports[0] == context_of(last);

	last->base.record.request.preemptions =
		MAX(last->base.record.request.preemptions, 0) + !runs_on;
	for (I915Job *job = first_pending(last); job != next_job(last); job = next_job(job)) {
		bool stays = resubmitted && is_in_port(job);

		job->in_port_since_ns = stays ? time_ns : ABSENT;
		job->entries = stays && job->entries > 0 ? job->entries - 1 : 0;
	}
}

static void
leave_port(Trace *trace, I915Job *last, int64_t time_ns, bool completed)
{
	Engine *engine = last->base.record.engine;
	bool was_handed = last->base.record.request.handed_at_ns != ABSENT;

	forget_ports_before_gap(trace, last);
	divide_time(last, time_ns);
	if (engine && (was_handed || last->base.record.request.signalled_at_ns != time_ns))
		engine->free_at_ns = MAX(engine->free_at_ns, time_ns);
	if (completed)
		complete(trace, last, time_ns);
	else
		interrupt(last, time_ns);
}

static void
track_out(Trace *trace, const TraceEvent *event)
{
	I915Job *job = job_of(trace, event);
	I915Engine *engine = (I915Engine *)physical_engine_of(trace, event);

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
	GQueue *signalled = &tracker_of(trace)->signalled;

	while (signalled->length > kept) {
		I915Job *job = g_queue_peek_head(signalled);

		leave_port(trace, job, job->base.record.request.signalled_at_ns, true);
	}
}

static void
note_signal(Trace *trace, I915Job *job, int64_t time_ns)
{
	Request *request = &job->base.record.request;

	if (request->signalled_at_ns != ABSENT)
		return;
	request->signalled_at_ns = time_ns;
	if (job->in_context.queue)
		place_move(&job->among_signalled, &tracker_of(trace)->signalled);
	else if (request->ended_at_ns == ABSENT)
		request->ended_at_ns = time_ns;
}

static void
signal_on_device(Trace *trace, const TraceEvent *event, uint32_t device)
{
	const Context *context = trace_find_context(trace, context_key(event, device));
	JobKey key = { context, event_number(event, FIELD_SEQNO) };
	I915Job *job = context ? (I915Job *)trace_find_job(trace, key) : NULL;

	if (job)
		note_signal(trace, job, event->time_ns);
}

/* The event does not say on which device. */
static void
fence_signalled(Trace *trace, const TraceEvent *event)
{
	for (uint64_t devices = tracker_of(trace)->devices; devices; devices &= devices - 1)
		signal_on_device(trace, event, (uint32_t)__builtin_ctzll(devices));
	end_by_signal(trace, MAX_SIGNALLED);
}

/* Old kernels report how far an engine has come, in the numbers that requests got going in. */
static void
track_notify(Trace *trace, const TraceEvent *event)
{
	const I915Engine *engine = (I915Engine *)engine_of(trace, event);

	for (size_t port = 0; port < G_N_ELEMENTS(engine->ports); port++) {
		I915Job *job = engine->ports[port]
				       ? g_queue_peek_head(&engine->ports[port]->pending)
				       : NULL;

		for (; job && job->global_seqno <= event_number(event, FIELD_GLOBAL_SEQNO);
		     job = next_job(job))
			if (is_in_port(job) &&
			    job->global_seqno == event_number(event, FIELD_GLOBAL_SEQNO))
				note_signal(trace, job, event->time_ns);
	}
	end_by_signal(trace, MAX_SIGNALLED);
}

/* The oldest report the same in the requests' own seqnos. */
static void
track_progress(Trace *trace, const TraceEvent *event)
{
	signal_on_device(trace, event, device_of(event));
	end_by_signal(trace, MAX_SIGNALLED);
}

/* Ends the requests that are signalled, as no `out` can be expected for them any more. */
static void
settle(Trace *trace)
{
	end_by_signal(trace, 0);
}

/* Retirement can come a second after the end, and also before the `out`. */
static void
track_retire(Trace *trace, const TraceEvent *event)
{
	I915Job *job = job_of(trace, event);

	if (!job)
		return;
	job->base.done = true;
	job->base.record.request.retired_at_ns = event->time_ns;
	if (job->base.record.request.handed_at_ns == ABSENT && !job->among_signalled.queue)
		close_job(trace, job, true);
}

static void
track_wait_begin(Trace *trace, const TraceEvent *event)
{
	I915Job *job = job_of(trace, event);

	tracker_of(trace)->base.saw_waits = true;
	if (job && job->waiters++ == 0)
		job->waiting_since_ns = event->time_ns;
}

static void
track_wait_end(Trace *trace, const TraceEvent *event)
{
	I915Job *job = job_of(trace, event);

	if (!job || !job->waiters || --job->waiters)
		return;
	job_add_wait(&job->base, job->waiting_since_ns, event->time_ns);
	if (!job->in_context.queue)
		close_job(trace, job, false);
}

static void
diagnose_none_handed(Capture *capture, int64_t requests)
{
	capture_diagnose(capture, "no_low_level_events", requests,
			 "busy time is unknown without the low-level tracepoints "
			 "i915_request_submit, i915_request_in and i915_request_out, which "
			 "need a kernel with CONFIG_DRM_I915_LOW_LEVEL_TRACEPOINTS");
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
	{ "i915_gem_request_" #name, track_##name, request_fields, NEEDS(SEQNO) }
// clang-format on

static const EventType events[] = {
	REQUEST_EVENT(queue),
	REQUEST_EVENT(add),
	REQUEST_EVENT(submit),
	REQUEST_EVENT(in),
	REQUEST_EVENT(out),
	REQUEST_EVENT(retire),
	REQUEST_EVENT(wait_begin),
	REQUEST_EVENT(wait_end),
	{ "i915_gem_request_complete", track_progress, request_fields, NEEDS(SEQNO) },
	{ "i915_gem_request_notify", track_progress, request_fields, NEEDS(SEQNO) },
	{ "intel_engine_notify", track_notify, notify_fields, NEEDS(GLOBAL_SEQNO) },
	{ "intel_gpu_freq_change", track_frequency, frequency_fields, NEEDS(MHZ) },
	{ 0 },
};

const Driver i915_driver = {
	.events = events,
	.to_record = "i915:i915_request_*",
	.to_time = "i915_request_out, or under GuC dma_fence_signaled",
	.tracker_size = sizeof(I915Tracker),
	.engine_size = sizeof(I915Engine),
	.context_size = sizeof(I915Context),
	.job_size = sizeof(I915Job),
	.fence_signalled = fence_signalled,
	.settle = settle,
	.forget_job = forget_job,
	.diagnose_none_handed = diagnose_none_handed,
};
