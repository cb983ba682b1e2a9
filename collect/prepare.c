/* What is done once before a task's replays. */
#include "replayers/metrics.h"
#include "worker.h"

#include "framehouse/collected.h"
#include "framehouse/fetched.h"

#include <inttypes.h>
#include <unistd.h>

#define UPLOAD_SIZE ((size_t)256 * 1024)

/* Allows for hashing a trace on a slow device, at 5 MB/s. */
#define HASHING_NS_PER_BYTE 200

static bool
check_room(const GArray *facts, const TraceFile *trace, GError **error)
{
	const char *answer = tags_get(facts, "free_kb"), *folder = tags_get(facts, "folder");
	int64_t free_kb, needed_kb = trace->size / 1024 + 1;

	if (!answer || !parse_integer(answer, &free_kb) || free_kb >= needed_kb)
		return true;
	return fail(error, ERROR_DEVICE,
		    "no room for %s in %s: it needs %" PRId64 " KiB, and %" PRId64 " are free",
		    trace->name, folder ? folder : UNKNOWN, needed_kb, free_kb);
}

static bool
upload(Worker *worker, Job *job, const TraceFile *trace, GError **error)
{
	g_autofree char *buffer = g_malloc(UPLOAD_SIZE);

	if (!check_room(job_facts(job), trace, error))
		return false;
	for (int64_t done = 0; done < trace->size;) {
		gssize count = pread(trace->descriptor, buffer,
				     MIN(UPLOAD_SIZE, (size_t)(trace->size - done)), done);

		if (count <= 0)
			return fail(error, ERROR_DEVICE, "%s changed while it was copied",
				    trace->name);
		worker_show(worker, "copying %s: %" PRId64 "%%", trace->name,
			    100 * done / trace->size);
		if (!job_write(job, buffer, (size_t)count, error))
			return false;
		done += count;
	}
	return true;
}

static Job *
stage(Worker *worker, const TraceFile *trace, GError **error)
{
	int64_t limit_ns = trace->size * HASHING_NS_PER_BYTE;
	g_autofree char *size = g_strdup_printf("%" PRId64, trace->size);
	g_autoptr(Job) job =
		job_start(worker->link, "stage",
			  VARIABLES({ "NAME", trace->name }, { "DIGEST", trace->digest },
				    { "VERSION", trace->version }, { "SIZE", size },
				    { "TRACE_FOLDER", worker->device->trace_folder },
				    { "KEEP", worker->device->keeps_traces ? "yes" : NULL }),
			  error);

	worker_show(worker, "looking for %s", trace->name);
	if (!job || !job_await(job, "looked", 2 * limit_ns, error))
		return NULL;

	bool present = tags_get(job_facts(job), "present") != NULL;

	if ((!present && !upload(worker, job, trace, error)) ||
	    !job_await(job, "staged", limit_ns, error))
		return NULL;
	if (!present)
		worker_tell(worker, NEWS_NOTE, "copied %s", trace->name);
	return g_steal_pointer(&job);
}

bool
worker_stage(Worker *worker, const TraceFile *trace, GError **error)
{
	if (worker->staged_trace == trace)
		return true;
	worker_unstage(worker);
	if (trace && worker->device->address.host) {
		worker->staging = stage(worker, trace, error);
		if (!worker->staging)
			return false;
		worker->staged_path = tags_get(job_facts(worker->staging), "staged");
	} else if (trace) {
		worker->staged_path = trace->path;
	}
	worker->staged_trace = trace;
	return true;
}

void
worker_unstage(Worker *worker)
{
	g_clear_pointer(&worker->staging, job_free);
	worker->staged_trace = NULL;
	worker->staged_path = NULL;
}

bool
worker_list_metrics(Worker *worker, const Task *task, Table *list, GError **error)
{
	g_autofree char *command =
		g_strdup_printf("%s --list-metrics " TRACE_PLACEHOLDER, task->workload->replayer);
	g_autofree char *output = worker_ask(worker, task, command, error);

	if (output)
		metric_list_add(list, worker->device->name, output);
	return output != NULL;
}

static bool
check_metrics(Worker *worker, const Task *task, GError **error)
{
	g_autoptr(Table) list = NULL;

	for (MetricScope scope = 0; scope < SCOPE_COUNT; scope++) {
		const char *selection = task->recipe->metrics[scope];

		if (!selection)
			continue;
		if (!list) {
			list = metric_list_new();
			if (!worker_list_metrics(worker, task, list, error))
				return false;
		}
		if (!metric_selection_check(selection, list, error))
			return false;
	}
	return true;
}

/* Only ChromeOS's glretrace can loop a range of frames. */
static bool
find_loop_switches(Worker *worker, Task *task, GError **error)
{
	const Workload *workload = task->workload;
	bool can_loop = false;

	if (!workload->loop.count || takes_pictures(task->recipe))
		return true;
	if (workload->replayer) {
		g_autofree char *command = g_strdup_printf("%s --help 2>&1; :", workload->replayer);
		g_autofree char *help = worker_ask(worker, task, command, error);

		if (!help)
			return false;
		can_loop = strstr(help, "--loop-begin") != NULL;
	}
	if (can_loop)
		task->loop_switches = texts_printf(&worker->texts,
						   "--loop-begin=%" PRId64 " --loop-end=%" PRId64
						   " --loop-repeat-cnt=%" PRId64,
						   workload->loop.first, workload->loop.last,
						   workload->loop.count);
	else
		worker_warn_once(
			worker,
			"its glretrace has no --loop-begin and so cannot loop frames; traces are replayed once through");
	return true;
}

/* The driver is asked for with the task's environment, which may choose another one. */
static bool
describe_graphics(Worker *worker, Task *task, GError **error)
{
	g_autofree char *key = g_strjoin("\n", task->exports, task->given_build, NULL);

	if (!g_hash_table_contains(worker->graphics, key)) {
		g_autofree char *output = worker_ask(worker, task, "glxinfo -B; :", error);

		if (!output)
			return false;
		g_hash_table_insert(worker->graphics, g_strdup(key), glxinfo_tags(output));
	}
	tags_set_all(&task->tags, g_hash_table_lookup(worker->graphics, key));
	return true;
}

bool
task_describe(Worker *worker, Task *task, GError **error)
{
	g_clear_pointer(&task->tags, g_array_unref);
	tags_set_all(&task->tags, worker->description);
	tags_set(&task->tags, "driver_folder", task->driver_folder);
	if (!describe_graphics(worker, task, error))
		return false;
	tags_set_all(&task->tags, worker->collection->options->tags);
	tags_set(&task->tags, RECIPE_TAG, task->name);
	tags_set(&task->tags, ENVIRONMENT_TAG, task->environment_hash);
	return true;
}

bool
task_prepare(Worker *worker, Task *task, GError **error)
{
	if (!worker_stage(worker, task->trace, error))
		return false;
	if (!task->prepared)
		task->prepared = task_describe(worker, task, error) &&
				 check_metrics(worker, task, error) &&
				 find_loop_switches(worker, task, error);
	return task->prepared;
}

void
worker_forget_driver(Worker *worker)
{
	g_hash_table_remove_all(worker->graphics);
	for (size_t i = 0; i < worker->tasks->len; i++)
		task_at(worker, i)->prepared = false;
}
