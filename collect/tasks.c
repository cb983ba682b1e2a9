/* Turns a device's workloads, variants and builds into tasks. */
#include "worker.h"

#include <inttypes.h>

void
task_free(Task *task)
{
	g_clear_pointer(&task->tags, g_array_unref);
	g_free(task);
}

static const char *
name_of(Worker *worker, const Task *task)
{
	const FrameLoop *loop = &task->workload->loop;
	g_autoptr(GString) name = g_string_new(task->recipe->name);

	if (takes_pictures(task->recipe))
		return task->recipe->name;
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
	g_autoptr(GString) details =
		g_string_new(takes_pictures(task->recipe) ? PICTURE_MODE : task->name);

	if (!same_text(task->variant->name, UNKNOWN))
		g_string_append_printf(details, ", %s", task->variant->name);
	if (task->given_build && worker_can_provide(worker, task->given_build))
		g_string_append_printf(details, ", %s", task->given_build);
	return texts_printf(&worker->texts, "%s (%s)", task->workload->name, details->str);
}

static Labels
labels_of(const Worker *worker, const Task *task, const char *branch)
{
	bool device_names_build =
		worker->device->build_command || worker->collection->options->build_from;
	Labels labels = { {
		[LABEL_DEVICE] = worker->device->name,
		[LABEL_WORKLOAD] = task->workload->name,
		[LABEL_WORKLOAD_VERSION] = task->workload->version,
		[LABEL_VARIANT] = task->variant->name,
		[LABEL_BRANCH] = intern(branch ? branch : DEFAULT_BRANCH),
		[LABEL_BUILD] = task->given_build,
	} };

	if (task->trace && !task->workload->version)
		labels.text[LABEL_WORKLOAD_VERSION] = task->trace->version;
	if (!task->given_build && !device_names_build)
		labels.text[LABEL_BUILD] = UNKNOWN;
	return labels;
}

Task *
worker_add_like(Worker *worker, const Task *like, const char *branch, const char *build)
{
	const Build *listed = farm_find_build(worker->collection->farm, build);
	const char *path = like->workload->trace_path;
	Task *task = g_new(Task, 1);

	*task = (Task){
		.workload = like->workload,
		.trace = path ? g_hash_table_lookup(worker->collection->traces, path) : NULL,
		.recipe = like->recipe,
		.variant = like->variant,
		.given_build = intern(build),
		.exports = texts_printf(&worker->texts, "%s%s", like->variant->exports,
					listed ? listed->exports : ""),
		.driver_folder = listed && listed->driver_folder ? listed->driver_folder
								 : worker->device->driver_folder,
	};
	task->labels = labels_of(worker, task, branch);
	task->name = name_of(worker, task);
	task->title = title_of(worker, task);
	task->environment_hash = texts_printf(
		&worker->texts, "%.8s", environment_hash(worker->device, task->exports).digits);
	g_ptr_array_add(worker->tasks, task);
	return task;
}

static void
add_tasks_of_workload(Worker *worker, const Workload *workload, const char *branch,
		      const char *const *builds, size_t count)
{
	const GArray *variants = worker->collection->farm->variants;

	for (size_t i = 0; i < workload->recipes->len; i++) {
		for (size_t j = 0; j < variants->len; j++) {
			Task setup = { .workload = workload,
				       .recipe = &g_array_index(workload->recipes, Recipe, i),
				       .variant = &g_array_index(variants, Variant, j) };

			for (size_t k = 0; k < count; k++)
				worker_add_like(worker, &setup, branch, builds[k]);
		}
	}
}

void
worker_add_tasks(Worker *worker, const char *branch, const char *const *builds, size_t count)
{
	const GArray *workloads = worker->device->workloads;

	for (size_t i = 0; i < workloads->len; i++)
		add_tasks_of_workload(worker, &g_array_index(workloads, Workload, i), branch,
				      builds, count);
}

bool
collection_add_tasks(Collection *collection, GError **error)
{
	const GArray *listed = collection->farm->builds;
	const char *build = collection->options->build;
	g_autoptr(GPtrArray) builds = g_ptr_array_new();

	for (size_t i = 0; i < listed->len && !build; i++)
		g_ptr_array_add(builds, (char *)g_array_index(listed, Build, i).name);
	if (!builds->len)
		g_ptr_array_add(builds, (char *)build);
	for (size_t i = 0; i < collection->worker_count; i++) {
		Worker *worker = &collection->workers[i];

		if (build && listed->len && !worker_can_provide(worker, build))
			return fail(error, ERROR_USAGE,
				    "'%s' is not among the builds of the configuration", build);
		worker_add_tasks(worker, collection->options->branch,
				 (const char *const *)builds->pdata, builds->len);
	}
	return true;
}
