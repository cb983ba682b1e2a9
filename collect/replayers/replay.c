/* One execution of a workload, with the kernel capture around it. */
#include "../worker.h"

#include <inttypes.h>

/* For turning the kernel's buffers into a file. */
#define EXTRACTION_NS (600 * NS_PER_SECOND)

static Job *
prepare_tracer(Worker *worker, GError **error)
{
	const KernelCapture *kernel = &worker->collection->farm->kernel;
	const Device *device = worker->device;
	const char *folder = device->host_work_folder || worker->host_link
				     ? device->host_work_folder
				     : device->work_folder;
	g_auto(Texts) texts = { 0 };
	g_autoptr(Job) job = job_start(
		worker->host_link ? worker->host_link : worker->link, "kernel",
		VARIABLES({ "WORK_FOLDER", folder }, { "EVENTS", kernel->events },
			  { "BUFFER_KB", texts_printf(&texts, "%" PRId64, kernel->buffer_kb) },
			  { "I915_PERF", kernel->i915_perf },
			  { "DELAY_SECONDS", shell_seconds(&texts, kernel->delay_ns) },
			  { "DURATION_SECONDS", shell_seconds(&texts, kernel->duration_ns) }),
		error);

	if (!job || !job_await(job, "ready", 0, error))
		return NULL;
	if (tags_get(job_facts(job), "lacks_low_level"))
		worker_warn_once(
			worker,
			"the kernel lacks i915's low-level tracepoints, so busy times will be unknown; build it with CONFIG_DRM_I915_LOW_LEVEL_TRACEPOINTS");
	return g_steal_pointer(&job);
}

static bool
advance_tracer(Job *tracer, const char *answer, int64_t limit_ns, GError **error)
{
	if (job_write(tracer, "\n", 1, error) && job_await(tracer, answer, limit_ns, error))
		return true;
	g_prefix_error(error, "kernel capture: ");
	return false;
}

/* The two may be on different machines, so this machine's clock joins theirs. */
static bool
start_recording(Replay *replay, GError **error)
{
	if (!advance_tracer(replay->tracer, "recording", 0, error))
		return false;

	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	const char *clock = tags_get(job_facts(replay->tracer), "clock");
	int64_t clock_ns,
		late_us = replay->started ? g_date_time_difference(now, replay->started) : 0;

	if (clock && parse_duration(clock, NS_PER_SECOND, &clock_ns) && clock_ns >= 0)
		replay->trace_offset_ns = MAX(late_us, 0) * 1000 - clock_ns;
	return true;
}

static int
go_aheads(const Worker *worker)
{
	const CollectObserver *observer = &worker->collection->options->observer;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker =
		g_mutex_locker_new(&worker->collection->observer_lock);

	return observer->go_aheads(observer->data);
}

static bool
await_go_ahead(Worker *worker, Job *workload, GError **error)
{
	int before = go_aheads(worker);
	bool ended = false;

	worker_tell(worker, NEWS_NOTE, "press Enter to start the kernel capture");
	while (before >= 0 && go_aheads(worker) == before) {
		if (!job_listen(workload, &ended, error))
			return false;
		if (ended)
			return fail(error, ERROR_DEVICE,
				    "the workload ended before the kernel capture was started");
	}
	return true;
}

static void
show_download(int64_t done, int64_t total, void *worker)
{
	worker_show(worker, "downloading: %d%%", (int)(100.0 * (double)done / (double)total));
}

/* The capture ends with the workload, and not after its output is downloaded. */
static bool
follow(Worker *worker, const Task *task, Replay *replay, bool waits, GError **error)
{
	int64_t timeout_ns = task->workload->timeout_ns;

	job_accompany(replay->workload, replay->tracer);
	if (waits &&
	    (!await_go_ahead(worker, replay->workload, error) || !start_recording(replay, error)))
		return false;
	job_watch(replay->workload, show_download, worker);
	if (!job_await(replay->workload, "status", timeout_ns ? timeout_ns : NO_LIMIT, error))
		return false;
	if (replay->tracer) {
		job_accompany(replay->tracer, replay->workload);
		job_watch(replay->tracer, show_download, worker);
		if (!advance_tracer(replay->tracer, "finished", EXTRACTION_NS, error))
			return false;
	}
	return job_await(replay->workload, "finished", 0, error);
}

/* They go before the trace, which in one of Harvest's commands need not be the last word. */
static char *
with_switches(const Task *task, const char *command)
{
	const GRegex *trace = fixed_regex("['\"]?\\Q" TRACE_PLACEHOLDER "\\E");
	const char *replay = task->switches ? strstr(command, task->workload->program) : NULL;
	g_autoptr(GMatchInfo) match = NULL;
	int start;

	if (!replay || !g_regex_match(trace, replay, 0, &match))
		return g_strdup(command);
	g_match_info_fetch_pos(match, 0, &start, NULL);
	return g_strdup_printf("%.*s%s %s", (int)(replay - command) + start, command,
			       task->switches, replay + start);
}

bool
replay_perform(Worker *worker, const Task *task, const char *command, Replay *replay,
	       GError **error)
{
	bool traces = worker->collection->farm->kernel.wanted && !takes_pictures(task->recipe);
	bool waits = traces && worker->collection->options->observer.go_aheads;

	replay->command = with_switches(task, command);
	if (traces && !(replay->tracer = prepare_tracer(worker, error)))
		return false;
	if (traces && !waits && !start_recording(replay, error))
		return false;
	replay->started = g_date_time_new_now_local();
	replay->workload = worker_start(worker, task, replay->command, task->workload->timeout_ns,
					true, error);
	if (replay->workload)
		follow(worker, task, replay, waits, &replay->error);
	return replay->workload != NULL;
}

void
replay_release(Replay *replay)
{
	g_free(replay->command);
	job_free(replay->workload);
	job_free(replay->tracer);
	g_clear_pointer(&replay->started, g_date_time_unref);
	g_clear_error(&replay->error);
}
