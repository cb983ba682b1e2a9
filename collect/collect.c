/* Sets all devices to work, and tabulates what came of it. */
#include "replayers/metrics.h"
#include "worker.h"

#include "framehouse/stats.h"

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
	crew->shared.traces =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)trace_file_free);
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

static size_t
add_task_row(Table *table, const Task *task)
{
	static const Label shown[] = { LABEL_DEVICE, LABEL_WORKLOAD, LABEL_WORKLOAD_VERSION,
				       LABEL_VARIANT, LABEL_BUILD };
	size_t row = table_add_empty_row(table);

	for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
		table_set(table, row, label_names[shown[i]],
			  text_value(task->labels.text[shown[i]]));
	table_set(table, row, "recipe", text_value(task->name));
	return row;
}

static const char *
describe_address(const Address *address)
{
	if (!address->host)
		return "local";
	return intern_printf("%s%s%s%s", address->user ? address->user : "",
			     address->user ? "@" : "", address->host,
			     address->port ? intern_printf(":%u", address->port) : "");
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

		table_set(plan, row, "address", text_value(describe_address(&device->address)));
		if (device->via.host)
			table_set(plan, row, "via", text_value(describe_address(&device->via)));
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

static double
median_fps(const Table *runs)
{
	g_autoptr(GArray) rates = reals_new();

	for (size_t row = 0; row < runs->rows; row++)
		if (!isnan(table_real(runs, row, "fps")))
			reals_add(rates, table_real(runs, row, "fps"));
	return median_of(rates);
}

/* Harvest's two devices have a command each, and are compared all the same. */
static const char *
comparison_key(const Task *task)
{
	const char *recipe = task->workload->recipes->len > 1 ? task->name : "";

	return intern_printf("%s\n%s\n%p", task->workload->name, recipe,
			     (const void *)task->variant);
}

typedef struct {
	const Task *task;
	size_t place; /* of the first task with which it is compared */
	int64_t runs;
	double fps;
} Rate;

static int
compare_places(const void *a, const void *b)
{
	size_t x = ((const Rate *)a)->place, y = ((const Rate *)b)->place;

	return COMPARE(x, y);
}

static GArray *
find_rates(Crew *crew)
{
	GArray *rates = g_array_new(FALSE, FALSE, sizeof(Rate));
	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < crew->count; i++) {
		for (size_t j = 0; j < crew->workers[i].tasks->len; j++) {
			const Task *task = &g_array_index(crew->workers[i].tasks, Task, j);
			g_autoptr(Table) runs = task_runs(&crew->shared, task);
			char *key = (char *)comparison_key(task);

			if (!runs)
				return rates;
			if (!g_hash_table_contains(places, key))
				g_hash_table_insert(places, key, GUINT_TO_POINTER(rates->len));

			Rate rate = { task, GPOINTER_TO_UINT(g_hash_table_lookup(places, key)),
				      (int64_t)runs->rows, median_fps(runs) };

			g_array_append_val(rates, rate);
		}
	}
	g_array_sort(rates, compare_places);
	return rates;
}

static double
reference_fps(const GArray *rates, size_t place, const char *reference)
{
	for (size_t i = 0; i < rates->len; i++) {
		const Rate *rate = &g_array_index(rates, Rate, i);

		if (rate->place == place && rate->task->labels.text[LABEL_DEVICE] == reference)
			return rate->fps > 0 ? rate->fps : NAN;
	}
	return NAN;
}

static Table *
tabulate_rates(Crew *crew)
{
	const Farm *farm = crew->shared.farm;
	g_autoptr(GArray) rates = find_rates(crew);
	Table *table = table_new(
		"workload workload_version variant build recipe device runs failed fps relative_pct");

	for (size_t i = 0; i < rates->len; i++) {
		const Rate *rate = &g_array_index(rates, Rate, i);
		size_t row = add_task_row(table, rate->task);
		double relative =
			100 * (rate->fps / reference_fps(rates, rate->place, farm->reference));

		table_set(table, row, "runs", integer_value(rate->runs));
		table_set(table, row, "failed", integer_value(rate->task->failed));
		table_set(table, row, "fps", real_value(rate->fps));
		if (crew->count > 1 && !isnan(relative)) {
			table_set(table, row, "relative_pct", real_value(relative));
			table_note(table,
				   "fps is the median of the runs, and relative to that of %s",
				   farm->reference);
		}
	}
	table_hide(table, "workload_version");
	table_hide_constant(table, "variant recipe");
	table_hide_empty(table);
	table_note(table, "stored %" PRId64 " new run%s", crew->shared.new_runs,
		   plural(crew->shared.new_runs));
	return table;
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
	return unless_failed(&crew, tabulate_rates(&crew), error);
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
