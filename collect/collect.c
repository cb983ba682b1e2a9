/* Sets all devices to work, and tabulates what came of it. */
#include "replayers/metrics.h"
#include "worker.h"

#include <inttypes.h>

static Table *
unless_failed(Collection *collection, Table *table, GError **error)
{
	if (collection_survived(collection, error))
		return table;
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
		const Task *task = task_at(worker, i);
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
	g_auto(Collection) collection = { 0 };
	int64_t total = 0;

	if (!collection_init(&collection, farm, store, options, error) ||
	    !collection_add_tasks(&collection, error))
		return NULL;

	Table *plan = table_new(
		"device address via workload workload_version variant build recipe stored to_run command");

	for (size_t i = 0; i < collection.worker_count && worker_survey(&collection.workers[i]);
	     i++) {
		plan_device(plan, &collection.workers[i]);
		total += collection.workers[i].total;
	}
	table_hide(plan, farm->variants->len > 1 ? "workload_version" : "workload_version variant");
	table_hide_empty(plan);
	table_note(plan, "would make %" PRId64 " run%s on %zu device%s", total, plural(total),
		   collection.worker_count, plural((int64_t)collection.worker_count));
	return unless_failed(&collection, plan, error);
}

static bool
lacks_build(const Collection *collection)
{
	for (size_t i = 0; i < collection->worker_count; i++)
		if (same_text(task_at(&collection->workers[i], 0)->labels.text[LABEL_BUILD],
			      UNKNOWN))
			return true;
	return false;
}

Table *
collect(const Farm *farm, Store *store, const CollectOptions *options, GError **error)
{
	g_auto(Collection) collection = { 0 };

	if (!collection_init(&collection, farm, store, options, error) ||
	    !collection_add_tasks(&collection, error))
		return NULL;
	if (!collection_store_traces(&collection, error))
		return NULL;
	if (lacks_build(&collection))
		collection_tell(
			&collection, NEWS_WARNING,
			"runs of an unknown build stay out of every series; give --build or --build-from");
	collection_work(&collection, worker_collect);
	return unless_failed(&collection, tabulate_rates(&collection), error);
}

/* Any trace will do: glretrace needs one only to make a context. */
static const Task *
smallest_replay(const Worker *worker)
{
	const Task *best = NULL;

	for (size_t i = 0; i < worker->tasks->len; i++) {
		const Task *task = task_at(worker, i);

		if (task->workload->replayer == &glretrace_replayer && task->workload->program &&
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
		glretrace_list_metrics(worker, task, list, &error);
	worker_disconnect(worker);
	if (error)
		worker_tell(worker, NEWS_FAILURE, "%s", error->message);
}

Table *
collect_metrics(const Farm *farm, const CollectOptions *options, GError **error)
{
	g_auto(Collection) collection = { 0 };

	if (!collection_init(&collection, farm, NULL, options, error) ||
	    !collection_add_tasks(&collection, error))
		return NULL;

	Table *list = metric_list_new();

	for (size_t i = 0;
	     i < collection.worker_count && !worker_is_stopping(&collection.workers[i]); i++)
		list_on_device(&collection.workers[i], list);
	return list;
}
