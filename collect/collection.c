/* What the threads of all devices share: the traces, the observer and the store. */
#include "worker.h"

#include "framehouse/collected.h"

static void
worker_init(Worker *worker, Collection *collection, const Device *device)
{
	*worker = (Worker){
		collection,
		device,
		.tasks = g_ptr_array_new_with_free_func((GDestroyNotify)task_free),
		.warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.diagnosed = { g_hash_table_new(NULL, NULL), .most_told = 1 },
		.graphics = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						  (GDestroyNotify)g_array_unref),
	};
}

static void
worker_release(Worker *worker)
{
	worker_disconnect(worker);
	g_ptr_array_unref(worker->tasks);
	texts_release(&worker->texts);
	g_free(worker->activity);
	g_hash_table_unref(worker->warned);
	g_hash_table_unref(worker->diagnosed.captures);
	g_hash_table_unref(worker->graphics);
	g_clear_pointer(&worker->description, g_array_unref);
}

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

bool
collection_init(Collection *collection, const Farm *farm, Store *store,
		const CollectOptions *options, GError **error)
{
	collection->farm = farm;
	collection->options = options;
	collection->store = store;
	collection->traces = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						   (GDestroyNotify)trace_file_free);
	collection->workers = g_new(Worker, farm->devices->len);
	for (size_t i = 0; i < farm->devices->len; i++) {
		const Device *device = &g_array_index(farm->devices, Device, i);

		if (!open_traces(collection->traces, device, error))
			return false;
		worker_init(&collection->workers[collection->worker_count++], collection, device);
	}
	return true;
}

void
collection_release(Collection *collection)
{
	for (size_t i = 0; i < collection->worker_count; i++)
		worker_release(&collection->workers[i]);
	g_free(collection->workers);
	g_clear_pointer(&collection->traces, g_hash_table_unref);
	g_clear_error(&collection->error);
	g_mutex_clear(&collection->observer_lock);
	g_mutex_clear(&collection->store_lock);
}

static void *
work_on_device(void *data)
{
	Worker *worker = data;

	worker->collection->work(worker);
	return NULL;
}

void
collection_work(Collection *collection, void (*work)(Worker *worker))
{
	Worker *workers = collection->workers;

	collection->work = work;
	for (size_t i = 0; i < collection->worker_count; i++)
		workers[i].thread = g_thread_new("device", work_on_device, &workers[i]);
	for (size_t i = 0; i < collection->worker_count; i++)
		g_thread_join(workers[i].thread);
}

bool
collection_survived(Collection *collection, GError **error)
{
	if (!collection->error)
		return true;
	g_propagate_error(error, g_steal_pointer(&collection->error));
	return false;
}

void
collection_tell(Collection *collection, NewsKind kind, const char *format, ...)
{
	const CollectObserver *observer = &collection->options->observer;
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker =
		g_mutex_locker_new(&collection->observer_lock);

	observer->news(kind, message, observer->data);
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

/*
 * A replay whose output equals a stored one's gets a new hash, so that it counts as a repetition.
 */
bool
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
