/* What one device has to do, and in which order. */
#include "worker.h"

#include "framehouse/collected.h"

#include <inttypes.h>

#define NAP_US 50000

static Task *
task_at(const Worker *worker, size_t index)
{
	return &g_array_index(worker->tasks, Task, index);
}

static void
task_release(void *data)
{
	g_clear_pointer(&((Task *)data)->tags, g_array_unref);
}

/* NULL if only the device can say. */
static const char *
known_build(const Worker *worker, const Variant *variant)
{
	const CollectOptions *options = worker->collection->options;

	if (variant->build)
		return variant->build;
	if (options->build)
		return intern(options->build);
	if (worker->device->build_command || options->build_from)
		return NULL;
	return UNKNOWN;
}

static const char *
name_of(Worker *worker, const Task *task)
{
	const FrameLoop *loop = &task->workload->loop;
	g_autoptr(GString) name = g_string_new(task->recipe->name);

	if (loop->count)
		g_string_append_printf(name, "+loop-%" PRId64 "-%" PRId64 "x%" PRId64, loop->first,
				       loop->last, loop->count);
	if (worker->collection->farm->kernel.wanted)
		g_string_append(name, "+kernel");
	return texts_keep(&worker->texts, name->str);
}

static const char *
title_of(Worker *worker, const Task *task)
{
	g_autoptr(GString) details = g_string_new(task->name);

	if (!same_text(task->variant->name, UNKNOWN))
		g_string_append_printf(details, ", %s", task->variant->name);
	if (task->variant->build)
		g_string_append_printf(details, ", %s", task->variant->build);
	return texts_printf(&worker->texts, "%s (%s)", task->workload->name, details->str);
}

static void
add_task(Worker *worker, const Workload *workload, const Recipe *recipe, const Variant *variant)
{
	const Collection *collection = worker->collection;
	const char *branch = collection->options->branch;
	const char *path = workload->trace_path;
	const TraceFile *trace = path ? g_hash_table_lookup(collection->traces, path) : NULL;
	Task task = {
		workload,
		trace,
		recipe,
		variant,
		.labels.text = {
			[LABEL_DEVICE] = worker->device->name,
			[LABEL_WORKLOAD] = workload->name,
			[LABEL_WORKLOAD_VERSION] = workload->version,
			[LABEL_VARIANT] = variant->name,
			[LABEL_BRANCH] = intern(branch ? branch : DEFAULT_BRANCH),
			[LABEL_BUILD] = known_build(worker, variant),
		},
	};

	if (trace && !workload->version)
		task.labels.text[LABEL_WORKLOAD_VERSION] = trace->version;
	task.name = name_of(worker, &task);
	task.title = title_of(worker, &task);
	task.environment_hash = texts_printf(&worker->texts, "%.8s",
					     environment_hash(worker->device, variant).digits);
	if (!collection->options->build ||
	    same_text(task.labels.text[LABEL_BUILD], collection->options->build))
		g_array_append_val(worker->tasks, task);
}

void
worker_init(Worker *worker, Collection *collection, const Device *device)
{
	const GArray *variants = collection->farm->variants;

	*worker = (Worker){
		collection,
		device,
		.tasks = g_array_new(FALSE, FALSE, sizeof(Task)),
		.warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.graphics = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
	};
	g_array_set_clear_func(worker->tasks, task_release);
	for (size_t i = 0; i < device->workloads->len; i++) {
		const Workload *workload = &g_array_index(device->workloads, Workload, i);

		for (size_t j = 0; j < workload->recipes->len; j++)
			for (size_t k = 0; k < variants->len; k++)
				add_task(worker, workload,
					 &g_array_index(workload->recipes, Recipe, j),
					 &g_array_index(variants, Variant, k));
	}
}

void
worker_release(Worker *worker)
{
	g_array_unref(worker->tasks);
	texts_release(&worker->texts);
	g_free(worker->activity);
	g_hash_table_unref(worker->warned);
	g_hash_table_unref(worker->graphics);
	g_clear_pointer(&worker->description, g_array_unref);
}

/* With the store's lock held. */
static bool
store_survived(Collection *collection)
{
	if (collection->error)
		g_atomic_int_set(&collection->options->access->stopping, true);
	return !collection->error;
}

Table *
task_runs(Collection *collection, const Task *task)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collection->store_lock);
	Table *runs = collection->error ? NULL
					: store_collected_runs(collection->store, &task->labels,
							       task->name, &collection->error);

	return store_survived(collection) ? runs : NULL;
}

bool
worker_survey(Worker *worker)
{
	Collection *collection = worker->collection;

	worker->total = 0;
	for (size_t i = 0; i < worker->tasks->len; i++) {
		Task *task = task_at(worker, i);
		g_autoptr(Table) runs = task_runs(collection, task);

		if (!runs)
			return false;
		task->stored = (int64_t)runs->rows;
		task->wanted = MAX(collection->farm->repetitions - task->stored, 0) +
			       collection->options->more;
		worker->total += task->wanted;
	}
	return true;
}

static bool
ask_build(Worker *worker, Task *task, GError **error)
{
	const char *tag = worker->collection->options->build_from;
	const char *command = worker->device->build_command;

	if (tag) {
		if (!task_describe(worker, task, error))
			return false;
		task->labels.text[LABEL_BUILD] = intern(tags_get(task->tags, tag));
		return task->labels.text[LABEL_BUILD] ||
		       fail(error, ERROR_DEVICE, "it has no tag '%s' to take the build from", tag);
	}

	g_autofree char *output = worker_ask(worker, NULL, command, error);

	if (!output)
		return false;
	if (!*g_strstrip(output) || strchr(output, '\n'))
		return fail(error, ERROR_DEVICE, "'%s' must print the build, on one line", command);
	for (size_t i = 0; i < worker->tasks->len; i++)
		task_at(worker, i)->labels.text[LABEL_BUILD] = intern(output);
	return true;
}

static bool
find_builds(Worker *worker, GError **error)
{
	for (size_t i = 0; i < worker->tasks->len; i++)
		if (!task_at(worker, i)->labels.text[LABEL_BUILD] &&
		    !(worker_connect(worker, error) &&
		      ask_build(worker, task_at(worker, i), error)))
			return false;
	return true;
}

/*
 * A replay whose output equals a stored one's gets a new hash, so that it counts as a repetition.
 */
static bool
store_replay(Collection *collection, GPtrArray *runs)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collection->store_lock);

	if (!collection->error && store_match_runs(collection->store, runs, &collection->error)) {
		for (size_t i = 0; i < runs->len; i++) {
			const Run *run = runs->pdata[i];

			if (!run->is_new || run->twin)
				make_unique(run_primary(run));
		}
		if (store_add_runs(collection->store, runs, &collection->error))
			collection->new_runs += runs->len;
	}
	return store_survived(collection);
}

static void
pass_on_warnings(Worker *worker, const Run *run)
{
	const Capture *primary = run_primary(run);
	g_autoptr(GPtrArray) warnings = run_warnings(run);
	g_autofree char *own_name = g_strconcat(worker->device->name, ": ", NULL);
	g_autofree char *primary_name = g_strconcat(primary->name, ": ", NULL);

	for (size_t i = 0; i < warnings->len; i++) {
		const char *warning = warnings->pdata[i];

		/* Those are the output itself, which is too long for a message. */
		if (holds_unread_output(primary) && g_str_has_prefix(warning, primary_name))
			continue;
		if (g_str_has_prefix(warning, own_name))
			warning += strlen(own_name);
		worker_warn_once(worker, "%s", warning);
	}
}

static void
announce(Worker *worker, Task *task, const Run *run)
{
	const Capture *primary = run_primary(run);
	double fps = capture_measurement(primary, "fps");

	if (primary->status != STATUS_COMPLETE) {
		task->failed++;
		worker_tell(worker, NEWS_FAILURE, "%s: run %" PRId64 " failed: %s", task->title,
			    run->id, primary->problem);
		return;
	}
	if (isnan(fps))
		worker_tell(worker, NEWS_NOTE, "%s: run %" PRId64, task->title, run->id);
	else
		worker_tell(worker, NEWS_NOTE, "%s: run %" PRId64 ", %.6g fps", task->title,
			    run->id, fps);
	if (holds_unread_output(primary) && !task->warned_of_output) {
		task->warned_of_output = true;
		worker_tell(worker, NEWS_WARNING,
			    "%s: its output is in no known format, so only its time is measured, "
			    "whether it worked or not; `framehouse show %" PRId64
			    "` has the output",
			    task->title, run->id);
	}
	pass_on_warnings(worker, run);
}

static GPtrArray *
run_pass(Worker *worker, const Task *task, const char *command, GError **error)
{
	g_auto(Replay) replay = { 0 };

	worker_show(worker, "running %s", task->title);
	if (!replay_perform(worker, task, command, &replay, error) ||
	    !replay_check_driver(worker, task, &replay, error))
		return NULL;

	/* What the user cut short has not failed. */
	if (replay.error && worker_is_stopping(worker)) {
		g_propagate_error(error, g_steal_pointer(&replay.error));
		return NULL;
	}
	worker_show(worker, "reading %s", task->title);
	return replay_runs(worker, task, &replay);
}

static bool
succeeded(const GPtrArray *runs)
{
	return runs && run_primary(runs->pdata[0])->status == STATUS_COMPLETE;
}

static GPtrArray *
run_passes(Worker *worker, const Task *task, GError **error)
{
	g_autoptr(GPtrArray) first = run_pass(worker, task, task->recipe->command, error);

	if (!task->recipe->gpu_command || !succeeded(first))
		return g_steal_pointer(&first);

	g_autoptr(GPtrArray) second = run_pass(worker, task, task->recipe->gpu_command, error);

	return succeeded(second) ? merge_passes(worker, task, first->pdata[0], second->pdata[0])
				 : g_steal_pointer(&second);
}

static void
pause_between(Worker *worker)
{
	int64_t pause_us = worker->done ? worker->collection->farm->pause_ns / 1000 : 0;
	int64_t until_us = g_get_monotonic_time() + pause_us;

	while (g_get_monotonic_time() < until_us && !worker_is_stopping(worker)) {
		worker_show(worker, "pausing");
		g_usleep(NAP_US);
	}
}

/*
 * A replay that loses the connection is stored as failed, and the next one connects again. This
 * fails, giving up the device, only when not even a new connection can start a replay.
 */
static bool
repeat_task(Worker *worker, Task *task, GError **error)
{
	g_autoptr(GError) obstacle = NULL;
	bool was_connected = worker_is_connected(worker);

	pause_between(worker);
	if (worker_is_stopping(worker) || !worker_connect(worker, error))
		return false;

	g_autoptr(GPtrArray) runs =
		task_prepare(worker, task, &obstacle) ? run_passes(worker, task, &obstacle) : NULL;

	if (runs) {
		if (!store_replay(worker->collection, runs))
			return false;
		task->wanted--;
		worker->done++;
		announce(worker, task, runs->pdata[0]);
		if (!succeeded(runs))
			worker_forget_driver(worker);
		return true;
	}
	if (was_connected && !worker_is_connected(worker))
		return true;
	if (worker_is_stopping(worker) || !worker_is_connected(worker)) {
		g_propagate_error(error, g_steal_pointer(&obstacle));
		return false;
	}
	worker_tell(worker, NEWS_FAILURE, "%s: %s", task->title, obstacle->message);
	worker->total -= task->wanted;
	task->wanted = 0;
	return true;
}

/* The tasks of a workload take turns, so that a device that drifts does so for all of them. */
static bool
interleave(Worker *worker, const Workload *workload, GError **error)
{
	for (bool more = true; more;) {
		more = false;
		for (size_t i = 0; i < worker->tasks->len; i++) {
			Task *task = task_at(worker, i);

			if (task->workload != workload || !task->wanted)
				continue;
			if (!repeat_task(worker, task, error))
				return false;
			more = true;
		}
	}
	return true;
}

void
worker_collect(Worker *worker)
{
	const GArray *workloads = worker->device->workloads;
	g_autoptr(GError) error = NULL;
	bool going = find_builds(worker, &error) && worker_survey(worker);

	for (size_t i = 0; going && i < workloads->len; i++)
		going = interleave(worker, &g_array_index(workloads, Workload, i), &error);
	worker_disconnect(worker);
	worker_show(worker, going ? "done" : "stopped");
	if (error && !worker_is_stopping(worker))
		worker_tell(worker, NEWS_FAILURE, "%s", error->message);
}
