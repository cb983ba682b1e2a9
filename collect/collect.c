/* Sets all devices to work, and tabulates what came of it. */
#include "replayers/metrics.h"
#include "worker.h"

#include <inttypes.h>

typedef struct {
	Collection shared;
	Worker *workers;
	size_t count;
} Crew;

static void
crew_release(Crew *crew)
{
	for (size_t i = 0; i < crew->count; i++)
		worker_release(&crew->workers[i]);
	g_free(crew->workers);
	g_clear_pointer(&crew->shared.traces, g_hash_table_unref);
	g_clear_error(&crew->shared.error);
	g_mutex_clear(&crew->shared.observer_lock);
	g_mutex_clear(&crew->shared.store_lock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Crew, crew_release)

static bool
open_traces(GHashTable *traces, const Device *device, GError **error)
{
	for (size_t i = 0; i < device->workloads->len; i++) {
		const char *path = g_array_index(device->workloads, Workload, i).trace_path;

		if (!path || g_hash_table_contains(traces, path))
			continue;

		TraceFile *trace = trace_file_open(path, error);

		if (!trace)
			return false;
		g_hash_table_insert(traces, (char *)path, trace);
	}
	return true;
}

static bool
crew_init(Crew *crew, const Farm *farm, Store *store, const CollectOptions *options, GError **error)
{
	crew->shared.farm = farm;
	crew->shared.options = options;
	crew->shared.store = store;
	crew->shared.traces = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						    (GDestroyNotify)trace_file_free);
	crew->workers = g_new(Worker, farm->devices->len);
	for (size_t i = 0; i < farm->devices->len; i++) {
		const Device *device = &g_array_index(farm->devices, Device, i);

		if (!open_traces(crew->shared.traces, device, error))
			return false;
		worker_init(&crew->workers[crew->count++], &crew->shared, device);
		if (!crew->workers[i].tasks->len)
			return fail(error, ERROR_USAGE,
				    "'%s' is not among the builds of the configuration",
				    options->build);
	}
	return true;
}

static void
crew_work(Crew *crew, GThreadFunc work)
{
	for (size_t i = 0; i < crew->count; i++)
		crew->workers[i].thread = g_thread_new("device", work, &crew->workers[i]);
	for (size_t i = 0; i < crew->count; i++)
		g_thread_join(crew->workers[i].thread);
}

static Table *
unless_failed(Crew *crew, Table *table, GError **error)
{
	if (!crew->shared.error)
		return table;
	g_propagate_error(error, g_steal_pointer(&crew->shared.error));
	table_free(table);
	return NULL;
}

static void
set_address(Table *plan, size_t row, const char *column, const Address *address)
{
	g_autoptr(GString) text = g_string_new(NULL);

	if (address->host && address->user)
		g_string_append_printf(text, "%s@", address->user);
	g_string_append(text, address->host ? address->host : "local");
	if (address->host && address->port)
		g_string_append_printf(text, ":%u", address->port);
	table_set(plan, row, column, text_value(text->str));
}

static void
plan_device(Table *plan, const Worker *worker)
{
	const Device *device = worker->device;

	for (size_t i = 0; i < worker->tasks->len; i++) {
		const Task *task = &g_array_index(worker->tasks, Task, i);
		const Recipe *recipe = task->recipe;
		g_autofree char *commands =
			g_strjoin("; ", recipe->command, recipe->gpu_command, NULL);
		size_t row = add_task_row(plan, task);
		g_autoptr(Table) runs = task_runs(worker->collection, task);

		if (runs)
			warn_of_unlike_runs(plan, task, runs);
		set_address(plan, row, "address", &device->address);
		if (device->via.host)
			set_address(plan, row, "via", &device->via);
		table_set(plan, row, "to_run", integer_value(task->wanted));
		table_set(plan, row, "command", text_value(commands));
		if (task->labels.text[LABEL_BUILD])
			table_set(plan, row, "stored", integer_value(task->stored));
		else
			table_note(plan, "%s will name its build, and may then have less to run",
				   device->name);
	}
}

Table *
collect_plan(const Farm *farm, Store *store, const CollectOptions *options, GError **error)
{
	g_auto(Crew) crew = { 0 };
	int64_t total = 0;

	if (!crew_init(&crew, farm, store, options, error))
		return NULL;

	Table *plan = table_new(
		"device address via workload workload_version variant build recipe stored to_run command");

	for (size_t i = 0; i < crew.count && worker_survey(&crew.workers[i]); i++) {
		plan_device(plan, &crew.workers[i]);
		total += crew.workers[i].total;
	}
	table_hide(plan, farm->variants->len > 1 ? "workload_version" : "workload_version variant");
	table_hide_empty(plan);
	table_note(plan, "would make %" PRId64 " run%s on %zu device%s", total, plural(total),
		   crew.count, plural((int64_t)crew.count));
	return unless_failed(&crew, plan, error);
}

static void *
collect_on_device(void *worker)
{
	worker_collect(worker);
	return NULL;
}

static bool
lacks_build(const Crew *crew)
{
	for (size_t i = 0; i < crew->count; i++)
		if (same_text(
			    g_array_index(crew->workers[i].tasks, Task, 0).labels.text[LABEL_BUILD],
			    UNKNOWN))
			return true;
	return false;
}

Table *
collect(const Farm *farm, Store *store, const CollectOptions *options, GError **error)
{
	g_auto(Crew) crew = { 0 };

	if (!crew_init(&crew, farm, store, options, error))
		return NULL;
	if (lacks_build(&crew))
		options->observer.news(
			NEWS_WARNING,
			"runs of an unknown build stay out of every series; give --build or --build-from",
			options->observer.data);
	crew_work(&crew, collect_on_device);
	return unless_failed(&crew, tabulate_rates(&crew.shared, crew.workers, crew.count), error);
}

/* Any trace will do: glretrace needs one only to make a context. */
static const Task *
smallest_replay(const Worker *worker)
{
	const Task *best = NULL;

	for (size_t i = 0; i < worker->tasks->len; i++) {
		const Task *task = &g_array_index(worker->tasks, Task, i);

		if (task->trace && task->workload->replayer &&
		    (!best || task->trace->size < best->trace->size))
			best = task;
	}
	return best;
}

static void
list_on_device(Worker *worker, Table *list)
{
	const Task *task = smallest_replay(worker);
	g_autoptr(GError) error = NULL;

	if (!task)
		fail(&error, ERROR_DEVICE, "glretrace needs a trace to list its metrics");
	else if (worker_connect(worker, &error) && worker_stage(worker, task->trace, &error))
		worker_list_metrics(worker, task, list, &error);
	worker_disconnect(worker);
	if (error)
		worker_tell(worker, NEWS_FAILURE, "%s", error->message);
}

Table *
collect_metrics(const Farm *farm, const CollectOptions *options, GError **error)
{
	g_auto(Crew) crew = { 0 };

	if (!crew_init(&crew, farm, NULL, options, error))
		return NULL;

	Table *list = metric_list_new();

	for (size_t i = 0; i < crew.count && !worker_is_stopping(&crew.workers[i]); i++)
		list_on_device(&crew.workers[i], list);
	return list;
}
