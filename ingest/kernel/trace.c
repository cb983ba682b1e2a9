/* A trace while it is being read: its extent, its losses, its engines and its contexts. */
#include "tracker.h"

#define MAX_CONTEXTS 500000

/* Events of different CPUs can be slightly out of order. More than this is damage. */
#define TOLERATED_DISORDER_NS NS_PER_SECOND

static guint
hash_context(const void *data)
{
	const ContextKey *key = data;

	return (g_int64_hash(&key->id) * 31 + key->device) * 31 + GPOINTER_TO_UINT(key->driver);
}

static gboolean
same_context(const void *a, const void *b)
{
	const ContextKey *x = a, *y = b;

	return x->id == y->id && x->driver == y->driver && x->device == y->device;
}

static guint
hash_job(const void *data)
{
	const JobKey *key = data;

	return g_direct_hash(key->owner) * 8191 + g_int64_hash(&key->number);
}

static gboolean
same_job(const void *a, const void *b)
{
	const JobKey *x = a, *y = b;

	return x->owner == y->owner && x->number == y->number;
}

static void
engine_free(void *data)
{
	Engine *engine = data;

	g_free(engine->device);
	g_free(engine->ring);
	g_free(engine);
}

Trace *
trace_new(const char *format)
{
	Trace *trace = g_new0(Trace, 1);

	trace->capture = capture_new(format, RANK_KERNEL_TRACE, "kernel");
	trace->first_ns = trace->first_orphan_ns = INT64_MAX;
	for (size_t cpu = 0; cpu < MAX_CPUS; cpu++)
		trace->cpu_start_ns[cpu] = ABSENT;
	for (size_t crtc = 0; crtc < MAX_CRTCS; crtc++)
		trace->vblanks[crtc].time_ns = ABSENT;
	trace->trackers = g_ptr_array_new_with_free_func(g_free);
	trace->engines = g_ptr_array_new_with_free_func(engine_free);
	trace->all_contexts = g_ptr_array_new_with_free_func(g_free);
	trace->contexts = g_hash_table_new(hash_context, same_context);
	trace->jobs = g_hash_table_new(hash_job, same_job);
	trace->tasks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	trace->written = spool_new();
	return trace;
}

void
trace_free(Trace *trace)
{
	if (!trace)
		return;
	trace_write_jobs(trace);
	capture_free(trace->capture);
	g_ptr_array_unref(trace->trackers);
	g_ptr_array_unref(trace->engines);
	g_ptr_array_unref(trace->all_contexts);
	g_hash_table_unref(trace->contexts);
	g_hash_table_unref(trace->jobs);
	g_hash_table_unref(trace->tasks);
	spool_free(trace->written);
	g_free(trace);
}

Capture *
trace_capture(Trace *trace)
{
	return trace->capture;
}

Capture *
trace_take_capture(Trace *trace)
{
	return g_steal_pointer(&trace->capture);
}

bool
trace_is_refused(const Trace *trace)
{
	return trace->capture->error != NULL;
}

static void
check_limit(Trace *trace, guint count, guint limit, const char *what)
{
	if (count > limit && !trace_is_refused(trace))
		fail(&trace->capture->error, ERROR_INPUT, "more than %u %s, which is the limit",
		     limit, what);
}

void
trace_count_events(Trace *trace, unsigned cpu, int64_t count, int64_t first_ns, int64_t last_ns)
{
	trace->events += count;
	trace->first_ns = MIN(trace->first_ns, first_ns);
	trace->last_ns = MAX(trace->last_ns, last_ns);
	if (trace->cpu_start_ns[cpu] == ABSENT || first_ns < trace->cpu_start_ns[cpu])
		trace->cpu_start_ns[cpu] = first_ns;
}

void
trace_count_event(Trace *trace, unsigned cpu, int64_t time_ns)
{
	trace_count_events(trace, cpu, 1, time_ns, time_ns);
}

void
trace_skip_event(Trace *trace, const TraceEvent *event)
{
	capture_diagnose(trace->capture, "unreadable_events", 1,
			 "%s at %.6f s lacks a field that it needs, and was skipped",
			 event->type->name, (double)event->time_ns / NS_PER_SECOND);
}

void
trace_add_event(Trace *trace, const TraceEvent *event)
{
	if (event->type->needed & ~event->present) {
		trace_skip_event(trace, event);
		return;
	}
	if (trace->previous_ns - event->time_ns > TOLERATED_DISORDER_NS &&
	    trace->capture->status == STATUS_COMPLETE)
		capture_degrade(trace->capture, STATUS_INCOMPLETE,
				"its time jumps back from %.6f s to %.6f s",
				(double)trace->previous_ns / NS_PER_SECOND,
				(double)event->time_ns / NS_PER_SECOND);
	trace->cpu_was_heard[event->cpu] = true;
	trace->previous_ns = event->time_ns;
	event->type->track(trace, event);
	trace_write_old_jobs(trace);
}

void
trace_settle(Trace *trace)
{
	for (guint i = 0; i < trace->trackers->len; i++) {
		const Tracker *tracker = trace->trackers->pdata[i];

		if (tracker->driver->settle)
			tracker->driver->settle(trace);
	}
}

void
trace_mark_loss(Trace *trace, unsigned cpu, int64_t time_ns, int64_t count)
{
	trace->has_marks = true;
	trace->marked_loss += MIN(count, INT64_MAX - trace->marked_loss);
	/* Whatever the CPU recorded earlier, as in another instance, was of no use. */
	if (!trace->cpu_was_heard[cpu]) {
		trace->cpu_start_ns[cpu] = time_ns;
		return;
	}
	trace_settle(trace);
	trace->gap_at_ns = time_ns;
}

void
trace_declare_loss(Trace *trace, int64_t count)
{
	trace->declared_loss += CLAMP(count, 0, INT64_MAX - trace->declared_loss);
}

Tracker *
trace_tracker(Trace *trace, const Driver *driver)
{
	Tracker *tracker;

	for (guint i = 0; i < trace->trackers->len; i++) {
		tracker = trace->trackers->pdata[i];
		if (tracker->driver == driver)
			return tracker;
	}
	tracker = g_malloc0(MAX(driver->tracker_size, sizeof(Tracker)));
	tracker->driver = driver;
	g_ptr_array_add(trace->trackers, tracker);
	return tracker;
}

Engine *
trace_named_engine(Trace *trace, const Driver *driver, const char *device, const char *ring)
{
	Engine *engine;

	if (!ring || !*ring)
		ring = UNKNOWN;
	for (guint i = 0; i < trace->engines->len; i++) {
		engine = trace->engines->pdata[i];
		if (engine->driver == driver && same_text(engine->ring, ring) &&
		    same_text(engine->device, device))
			return engine;
	}
	trace_tracker(trace, driver); /* from now on its operations are called */
	engine = g_malloc0(MAX(driver->engine_size, sizeof(Engine)));
	engine->driver = driver;
	engine->device = g_strdup(device);
	engine->ring = g_strdup(ring);
	g_ptr_array_add(trace->engines, engine);
	check_limit(trace, trace->engines->len, MAX_ENGINES, "engines");
	return engine;
}

Engine *
trace_coded_engine(const Trace *trace, const Driver *driver, int64_t code)
{
	for (guint i = 0; i < trace->engines->len; i++) {
		Engine *engine = trace->engines->pdata[i];

		if (engine->code == code && engine->driver == driver)
			return engine;
	}
	return NULL;
}

Context *
trace_find_context(Trace *trace, ContextKey key)
{
	if (trace->recent_context && same_context(trace->recent_context, &key))
		return trace->recent_context;

	Context *context = g_hash_table_lookup(trace->contexts, &key);

	if (context)
		trace->recent_context = context;
	return context;
}

Context *
trace_new_context(Trace *trace, ContextKey key)
{
	Context *context = g_malloc0(MAX(key.driver->context_size, sizeof(Context)));

	context->key = key;
	context->number = key.id;
	context->latest_done = ABSENT;
	g_hash_table_add(trace->contexts, context);
	g_ptr_array_add(trace->all_contexts, context);
	check_limit(trace, trace->all_contexts->len, MAX_CONTEXTS, "contexts");
	return trace->recent_context = context;
}

Context *
trace_context(Trace *trace, ContextKey key)
{
	Context *context = trace_find_context(trace, key);

	return context ? context : trace_new_context(trace, key);
}

GpuJob *
trace_find_job(Trace *trace, JobKey key)
{
	if (!trace->recent_job || !same_job(trace->recent_job, &key))
		trace->recent_job = g_hash_table_lookup(trace->jobs, &key);
	return trace->recent_job;
}

void
job_set_process(Trace *trace, GpuJob *job, const TraceEvent *event)
{
	const char *name = event->task ? g_hash_table_lookup(trace->tasks, event->task) : NULL;

	if (!name && event->task) {
		name = intern(event->task);
		g_hash_table_insert(trace->tasks, g_strdup(event->task), (char *)name);
		check_limit(trace, g_hash_table_size(trace->tasks), MAX_NAMES, "names of tasks");
	}
	job->record.request.process = name;
	job->record.request.pid = event->pid;
}
