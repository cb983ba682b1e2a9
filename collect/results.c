/* Makes a run of what a replay sent back. */
#include "results.h"

#include "monitor/monitor.h"

#include "framehouse/collected.h"
#include "framehouse/fetched.h"
#include "framehouse/merge.h"

#define KEPT_OUTPUT ((size_t)16 * 1024)
#define LONGEST_MONITOR_LOG ((size_t)256 << 20)

void
make_unique(Capture *capture)
{
	g_autofree char *random = g_uuid_string_random();

	capture->hash = hash_bytes(random, strlen(random));
}

const char *
capture_name(Texts *texts, const Worker *worker, const Task *task, const char *part)
{
	return texts_printf(texts, "%s: %s%s%s", worker->device->name, task->workload->name,
			    part ? " " : "", part ? part : "");
}

Capture *
command_capture(const Worker *worker, const Task *task)
{
	Capture *capture = capture_new("command", RANK_RESULT, task->recipe->mode);

	capture->name = capture_name(&capture->texts, worker, task, NULL);
	make_unique(capture);
	return capture;
}

void
attach_output(Capture *capture, const Job *job)
{
	static const char *const files[] = { "stdout", "output", "stderr" };

	for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
		g_autoptr(GString) text = job_text(job, files[i], KEPT_OUTPUT);

		for (size_t j = 0; j < text->len; j++)
			if (!text->str[j])
				text->str[j] = ' ';
		if (text->len)
			capture_diagnose(capture, intern_printf("replay_%s", files[i]), 1, "%s",
					 text->str);
	}
}

bool
holds_unread_output(const Capture *capture)
{
	return same_text(capture->format, "command") && capture->diagnostics->len;
}

static Capture *
failure_capture(const Worker *worker, const Task *task, const Job *job, const char *problem)
{
	Capture *capture = command_capture(worker, task);

	capture_degrade(capture, STATUS_FAILED, "%s", problem);
	if (job)
		attach_output(capture, job);
	capture_finish(capture, NULL);
	return capture;
}

static bool
read_kernel_trace(const Results *results, GError **error)
{
	Worker *worker = results->worker;
	const KernelCapture *kernel = &worker->collection->farm->kernel;
	const Job *tracer = results->replay->tracer;
	g_auto(Texts) texts = { 0 };
	const char *kept[2] = { NULL };
	const char *const kinds[] = { job_file(tracer, "dat") >= 0 ? "dat" : "txt", "i915-dat" };

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		const char *suffix = texts_printf(&texts, ".%s.%s", worker->device->name, kinds[i]);
		int file = job_file(tracer, kinds[i]);

		if (file >= 0)
			kept[i] =
				texts_take(&texts, keep_file(worker, results->task, results->replay,
							     file, kernel->folder, suffix));
	}
	if (kept[0] && (kernel->opens_gpuvis || worker->collection->options->open_gpuvis))
		open_gpuvis(worker, kept[0], kept[1]);
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		GPtrArray *captures = captures_of_descriptor(
			job_file(tracer, kinds[i]),
			kept[i] ? kept[i] : capture_name(&texts, worker, results->task, kinds[i]),
			NULL, error);

		if (!captures)
			return false;

		bool lacks_trace = i == 0 && !captures->len;

		for (size_t j = 0; j < captures->len; j++)
			((Capture *)captures->pdata[j])->clock_offset_ns =
				results->replay->trace_offset_ns;
		g_ptr_array_extend_and_steal(results->captures, captures);
		if (lacks_trace)
			return fail(error, ERROR_DEVICE, "the kernel trace holds no events");
	}
	return true;
}

static Capture *
read_gpu_top(const Results *results, const Readings *readings)
{
	const Job *job = results->replay->workload;
	g_autoptr(GError) cause = NULL;
	g_autoptr(GString) errors = job_text(job, "gpu_top_errors", KEPT_OUTPUT);
	g_autoptr(GPtrArray) captures =
		captures_of_descriptor(job_file(job, "gpu_top"), "output", NULL, &cause);
	Capture *capture = NULL;

	if (captures && captures->len)
		capture = attribute_gpu_top(g_ptr_array_steal_index(captures, 0), readings, &cause);
	if (capture) {
		capture->name = capture_name(&capture->texts, results->worker, results->task,
					     "intel_gpu_top");
		return capture;
	}
	if (cause || errors->len)
		worker_warn_once(results->worker, "intel_gpu_top gave nothing: %.*s",
				 (int)strcspn(cause ? cause->message : errors->str, "\n"),
				 cause ? cause->message : errors->str);
	return NULL;
}

static void
read_monitors(const Results *results)
{
	g_autoptr(GString) log =
		job_text(results->replay->workload, "monitor", LONGEST_MONITOR_LOG);
	g_auto(Readings) readings = readings_parse(log->str);
	Capture *gpu_top = read_gpu_top(results, &readings);
	Capture *monitor = monitor_capture(&readings, gpu_top);

	if (gpu_top)
		g_ptr_array_add(results->captures, gpu_top);
	if (!monitor)
		return;
	monitor->name = capture_name(&monitor->texts, results->worker, results->task, "monitor");
	make_unique(monitor);
	g_ptr_array_add(results->captures, monitor);
}

static Run *
labelled_run(const Task *task, GPtrArray *captures, const char *captured_at, const char *command)
{
	Run *run = run_of_captures(captures,
				   &(IngestOptions){ .labels = task->labels, .tags = task->tags });

	run->captured_at = texts_keep(&run->texts, captured_at);
	tags_set(&run->tags, "command", command);
	return run;
}

/* A run for a further result in a replay's output. It is named after that, and is no repetition. */
static Run *
further_run(const Task *task, Capture *capture, const Run *first)
{
	GPtrArray *one = g_ptr_array_new();
	Labels named = capture->labels;

	g_ptr_array_add(one, capture);

	Run *run = labelled_run(task, one, first->captured_at, tags_get(first->tags, "command"));

	if (named.text[LABEL_WORKLOAD])
		run->labels.text[LABEL_WORKLOAD] =
			intern_printf("%s/%s", task->workload->name, named.text[LABEL_WORKLOAD]);
	if (named.text[LABEL_WORKLOAD_VERSION])
		run->labels.text[LABEL_WORKLOAD_VERSION] = named.text[LABEL_WORKLOAD_VERSION];
	tags_set(&run->tags, RECIPE_TAG,
		 texts_printf(&run->texts, "%s (further result)", task->name));
	return run;
}

GPtrArray *
replay_runs(Worker *worker, const Task *task, const Replay *replay)
{
	g_autoptr(GPtrArray) others = captures_new();
	g_autoptr(GError) problem = replay->error ? g_error_copy(replay->error) : NULL;
	Results results = { worker, task, replay, captures_new(), others };
	GPtrArray *runs = runs_new();

	/* The kernel trace goes first: that of a replay that failed is worth keeping. */
	if (!problem && (!replay->tracer || read_kernel_trace(&results, &problem)))
		read_output(&results, &problem);
	if (problem)
		g_ptr_array_add(results.captures,
				failure_capture(worker, task, replay->workload, problem->message));
	read_monitors(&results);

	g_autofree char *started = format_time(replay->started);

	g_ptr_array_add(runs, labelled_run(task, results.captures, started, replay->command));
	while (others->len)
		g_ptr_array_add(runs, further_run(task, g_ptr_array_steal_index(others, 0),
						  runs->pdata[0]));
	return runs;
}

Run *
undeployed_run(Worker *worker, const Task *task, const Job *job, const char *problem)
{
	GPtrArray *captures = captures_new();

	g_ptr_array_add(captures, failure_capture(worker, task, job, problem));

	Run *run = run_of_captures(captures, &(IngestOptions){ .labels = task->labels });

	tags_set_all(&run->tags, worker->collection->options->tags);
	tags_set(&run->tags, RECIPE_TAG, task->name);
	return run;
}

/* Moves all but the primary capture from one run to an array. */
static void
take_companions(Run *run, GPtrArray *companions)
{
	const Capture *primary = run_primary(run);

	for (guint i = run->captures->len; i--;)
		if (run->captures->pdata[i] != primary)
			g_ptr_array_add(companions, g_ptr_array_steal_index(run->captures, i));
}

static Run *
merge_profiles(Run *cpu, Run *gpu, GError **error)
{
	g_autoptr(Store) scratch = store_open_temporary(error);
	g_autoptr(GPtrArray) passes = g_ptr_array_new();

	g_ptr_array_add(passes, cpu);
	g_ptr_array_add(passes, gpu);
	return scratch && store_add_runs(scratch, passes, error)
		       ? merge_runs(scratch, cpu->id, gpu->id, error)
		       : NULL;
}

/* The monitors and the kernel trace of the GPU pass are the ones that are kept. */
GPtrArray *
merge_passes(Worker *worker, const Task *task, Run *cpu, Run *gpu)
{
	GPtrArray *runs = runs_new(), *captures = captures_new();
	g_autoptr(GError) problem = NULL;

	take_companions(gpu, captures);

	g_autoptr(Run) merged = merge_profiles(cpu, gpu, &problem);
	g_autofree char *commands = g_strjoin("; ", tags_get(cpu->tags, "command"),
					      tags_get(gpu->tags, "command"), NULL);
	Capture *capture = merged ? g_ptr_array_steal_index(merged->captures, 0)
				  : failure_capture(worker, task, NULL, problem->message);

	capture->name = capture_name(&capture->texts, worker, task, NULL);
	g_ptr_array_add(captures, capture);
	g_ptr_array_add(runs, labelled_run(task, captures, cpu->captured_at, commands));
	return runs;
}
