/* What is done once before a task's replays. */
#include "worker.h"

#include "framehouse/collected.h"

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
	worker->staged_frames = 0;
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

static bool
prepare_replayer(Worker *worker, Task *task, GError **error)
{
	const Replayer *replayer = task->workload->replayer;

	task->switches = NULL;
	task->loops = false;
	return !replayer || !replayer->prepare || replayer->prepare(worker, task, error);
}

bool
task_prepare(Worker *worker, Task *task, GError **error)
{
	if (!worker_stage(worker, task->trace, error))
		return false;
	if (!task->prepared)
		task->prepared =
			task_describe(worker, task, error) && prepare_replayer(worker, task, error);
	return task->prepared;
}

void
worker_forget_driver(Worker *worker)
{
	g_hash_table_remove_all(worker->graphics);
	for (size_t i = 0; i < worker->tasks->len; i++)
		task_at(worker, i)->prepared = false;
}
