/* The end of a trace: its window is chosen, and its jobs become records and measurements. */
#include "tracker.h"

#include <inttypes.h>

static char *
advice_on_recording(void)
{
	GString *advice = g_string_new("record ");

	for (size_t i = 0; drivers[i]; i++) {
		if (i > 0)
			g_string_append(advice, drivers[i + 1] ? ", " : " or ");
		g_string_append(advice, drivers[i]->to_record);
	}
	g_string_append(advice, ", together with dma_fence:dma_fence_signaled");
	return g_string_free(advice, FALSE);
}

/* A CPU that starts late may only have been idle, so that alone does not move the window. */
static TraceWindow
choose_window(const Trace *trace)
{
	int64_t lost = MAX(trace->marked_loss, trace->declared_loss);
	int64_t all_recording_ns = trace->first_ns;

	for (size_t cpu = 0; cpu < MAX_CPUS; cpu++)
		all_recording_ns = MAX(all_recording_ns, trace->cpu_start_ns[cpu]);

	bool signs_of_loss = lost || trace->has_marks || trace->first_orphan_ns < all_recording_ns;

	return (TraceWindow){ .start_ns = signs_of_loss ? all_recording_ns : trace->first_ns,
			      .end_ns = trace->last_ns,
			      .first_event_ns = trace->first_ns,
			      .events = trace->events,
			      .lost_events = lost };
}

static void
diagnose_loss(const Trace *trace, const TraceWindow *window)
{
	double skipped = (double)(window->start_ns - window->first_event_ns) / NS_PER_SECOND;
	double length = (double)(window->end_ns - window->start_ns) / NS_PER_SECOND;

	capture_diagnose(trace->capture, "lost_events", MAX(window->lost_events, trace->has_marks),
			 "the kernel lost events%s; a larger buffer (trace-cmd -b) keeps more",
			 trace->gap_at_ns > window->start_ns
				 ? " amid the trace, so its engines were busier than they appear"
				 : "");
	capture_diagnose(
		trace->capture, "unfinished_requests", trace->orphans,
		"requests lack their end though later ones have theirs, so events were lost");
	capture_diagnose(trace->capture, "shortened_window", window->start_ns > trace->first_ns,
			 "the figures cover the last %.6f s, when every CPU was recording, and not "
			 "the %.6f s before",
			 length, skipped);
}

static bool
is_schedulers_view(const Engine *other, const Engine *own)
{
	return other->driver->is_scheduler && same_text(other->ring, own->ring);
}

/*
 * Where a driver and the scheduler both report a ring, the driver's engine is kept, unless only the
 * scheduler has times for it or tells several devices apart.
 */
static void
drop_duplicate(const Trace *trace, Engine *own)
{
	int64_t devices = 0, timed = 0;

	for (guint i = 0; i < trace->engines->len; i++) {
		const Engine *other = trace->engines->pdata[i];

		if (is_schedulers_view(other, own)) {
			devices++;
			timed += other->timed;
		}
	}
	own->duplicate = devices > 1 || (timed && !own->timed);
	if (own->duplicate)
		return;
	for (guint i = 0; i < trace->engines->len; i++) {
		Engine *other = trace->engines->pdata[i];

		other->duplicate |= is_schedulers_view(other, own);
	}
}

/* A ring's name gets its device's in front only if another device has the same ring. */
static void
name_engine(const Trace *trace, Engine *engine)
{
	engine->name = intern(engine->ring);
	for (guint i = 0; engine->device && i < trace->engines->len; i++) {
		const Engine *other = trace->engines->pdata[i];

		if (other != engine && !other->duplicate && same_text(other->ring, engine->ring)) {
			engine->name = intern_printf("%s/%s", engine->device, engine->ring);
			return;
		}
	}
}

/* Returns whether any of the scheduler's engines were dropped. */
static bool
settle_engines(const Trace *trace)
{
	bool dropped = false;

	for (guint i = 0; i < trace->engines->len; i++) {
		Engine *engine = trace->engines->pdata[i];

		if (engine->driver->uses_scheduler)
			drop_duplicate(trace, engine);
	}
	for (guint i = 0; i < trace->engines->len; i++) {
		Engine *engine = trace->engines->pdata[i];

		name_engine(trace, engine);
		dropped |= engine->duplicate && engine->driver->is_scheduler;
	}
	return dropped;
}

static void
add_stretch(Trace *trace, EngineUsage *usage, const Request *request, const Stretch *stretch)
{
	RequestInterval interval = {
		.engine = stretch->engine ? stretch->engine->name : request->engine,
		.virtual_engine = request->virtual_engine,
		.process = request->process,
		.context = request->context,
		.seqno = request->seqno,
		.kind = stretch->kind,
		.start_ns = stretch->start_ns,
		.end_ns = stretch->end_ns,
	};

	if (stretch->kind == INTERVAL_HELD && request->spans == 1)
		return;
	capture_add(trace->capture, &request_interval_records, &interval);
	engine_usage_add_interval(usage, &interval);
}

static void
add_request(Trace *trace, EngineUsage *usage, JobRecord *job)
{
	Tracker *tracker = trace_tracker(trace, job->driver);
	RequestCounts *tally = &tracker->counts;
	Request *request = &job->request;

	request->engine = job->engine ? job->engine->name : NULL;
	if (tracker->saw_waits)
		request->wait_ns = MAX(request->wait_ns, 0);
	tally->requests++;
	tally->handed += request->handed_at_ns != ABSENT;
	tally->timed += request->gpu_ns != ABSENT;
	tally->estimated += request->estimated;
	capture_add(trace->capture, &request_records, request);
	engine_usage_add_request(usage, request);
}

static bool
add_requests(Trace *trace, EngineUsage *usage, GError **error)
{
	bool scheduler_repeats = settle_engines(trace);
	JobRecord job;
	Stretch stretch;

	if (!spool_rewind(trace->written, error))
		return false;
	while (!spool_at_end(trace->written)) {
		if (!spool_read(trace->written, &job, sizeof(job), error))
			return false;

		bool duplicate = job.engine ? job.engine->duplicate
					    : job.driver->is_scheduler && scheduler_repeats;

		if (!duplicate)
			add_request(trace, usage, &job);
		for (guint i = 0; i < job.stretch_count; i++) {
			if (!spool_read(trace->written, &stretch, sizeof(stretch), error))
				return false;
			if (!duplicate)
				add_stretch(trace, usage, &job.request, &stretch);
		}
	}
	return true;
}

static void
diagnose_untimed(Trace *trace, const Driver *driver)
{
	const RequestCounts *tally = &trace_tracker(trace, driver)->counts;
	Capture *capture = trace->capture;

	capture_diagnose(
		capture, "estimated_requests", tally->estimated,
		"requests ran back to back with no signal between them, and share their GPU "
		"time evenly; dma_fence_signaled tells them apart");
	if (tally->timed)
		return;
	if (driver->gives_only_latency)
		capture_diagnose(
			capture, "untimed_requests", tally->requests,
			"busy time is unknown, since the driver does not say when a request starts; latency needs %s",
			driver->to_time);
	else if (!tally->handed && driver->diagnose_none_handed)
		driver->diagnose_none_handed(capture, tally->requests);
	else
		capture_diagnose(
			capture, "untimed_requests", tally->requests,
			"busy time is unknown, since no request has both a start and an end; "
			"record %s",
			driver->to_time);
}

static void
diagnose_requests(Trace *trace)
{
	g_autofree char *advice = advice_on_recording();

	/* The first advice is the one that is shown, and a driver's own beats the scheduler's. */
	for (size_t i = 0; drivers[i]; i++)
		if (!drivers[i]->is_scheduler)
			diagnose_untimed(trace, drivers[i]);
	for (size_t i = 0; drivers[i]; i++)
		if (drivers[i]->is_scheduler)
			diagnose_untimed(trace, drivers[i]);
	capture_diagnose(trace->capture, "no_requests", !spool_size(trace->written),
			 "the trace has no GPU requests; %s", advice);
}

static bool
gives_only_latency(const Trace *trace, const char *name)
{
	for (guint i = 0; i < trace->engines->len; i++) {
		const Engine *engine = trace->engines->pdata[i];

		if (same_text(engine->name, name))
			return engine->driver->gives_only_latency;
	}
	return false;
}

static void
measure_engine(const Trace *trace, const EngineSummary *summary)
{
	bool by_latency = gives_only_latency(trace, summary->engine);
	const Measurement figures[] = {
		{ "busy_pct", summary->busy_pct },
		{ "batch_ns", summary->batch_ns },
		{ "queue_latency_ns", summary->queue_latency_ns },
		{ "queue_p99_ns", summary->queue_p99_ns },
		{ "wait_pct", summary->wait_pct },
		{ "latency_p50_ns", by_latency ? summary->latency_p50_ns : NAN },
		{ "latency_p99_ns", by_latency ? summary->latency_p99_ns : NAN },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
		capture_measure(trace->capture,
				intern_printf("engine.%s.%s", summary->engine, figures[i].metric),
				figures[i].value);
}

static void
add_summaries(const Trace *trace, EngineUsage *usage)
{
	Capture *capture = trace->capture;
	g_autoptr(GArray) summaries = engine_usage_summarise(usage);

	for (guint i = 0; i < summaries->len; i++) {
		const EngineSummary *summary = &g_array_index(summaries, EngineSummary, i);

		capture_add(capture, &engine_summary_records, summary);
		if (same_text(summary->scope, "engine"))
			measure_engine(trace, summary);
		if (same_text(summary->scope, "gpu"))
			capture_measure(capture, "gpu.busy_pct", summary->busy_pct);
	}
}

bool
fail_on_empty_trace(const Capture *capture, const Input *input, const char *advice, GError **error)
{
	const char *cause = capture->problem;

	if (!cause && capture->diagnostics->len)
		cause = g_array_index(capture->diagnostics, Diagnostic, 0).detail;
	if (cause)
		return fail(error, ERROR_INPUT, "%s: no GPU events can be read: %s",
			    input_name(input), cause);
	return fail(error, ERROR_INPUT, "%s: the trace has no GPU events; %s", input_name(input),
		    advice);
}

bool
trace_add_results(Trace *trace, GError **error)
{
	TraceWindow window = choose_window(trace);
	g_autoptr(EngineUsage) usage =
		engine_usage_new((TimeRange){ window.start_ns, window.end_ns }, GROUP_BY_PROCESS);

	if (!add_requests(trace, usage, error))
		return false;
	diagnose_loss(trace, &window);
	diagnose_requests(trace);
	capture_add(trace->capture, &trace_window_records, &window);
	add_summaries(trace, usage);
	trace->capture->span_ns = trace->last_ns - trace->first_ns;
	return true;
}

bool
trace_end(Trace *trace)
{
	trace_settle(trace);
	frequency_finish(trace, trace->last_ns);
	trace_write_jobs(trace);
	return spool_size(trace->written) > 0;
}

bool
trace_finish(Trace *trace, Reading *reading, GError **error)
{
	g_autofree char *advice = advice_on_recording();
	bool has_requests = trace_end(trace);

	if (!trace_is_refused(trace)) {
		if (!has_requests && !capture_records(trace->capture, &sample_records))
			return fail_on_empty_trace(trace->capture, reading->input, advice, error);
		if (!trace_add_results(trace, error))
			return false;
	}
	return reading_add(reading, trace_take_capture(trace), error);
}
