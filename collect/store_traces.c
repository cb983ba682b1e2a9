/* Stores what each trace says of its shaders, before any replay that it could disturb. */
#include "worker.h"

#include "framehouse/fetched.h"

static bool
lists_calls(const Recipe *recipe)
{
	return strstr(recipe->command, "--pcpu") || strstr(recipe->command, "--pgpu");
}

/* The replays are worth making without it, so only the store's failure is an error. */
static bool
store_trace(Collection *collection, const Task *task, GError **error)
{
	g_autoptr(GError) problem = NULL;
	bool is_stored;

	if (!store_has_trace(collection->store, &task->labels, &is_stored, error))
		return false;
	if (is_stored)
		return true;

	g_autoptr(ApiTrace) trace =
		describe_trace(task->trace->descriptor, task->trace->name, &problem);

	if (trace)
		return store_add_trace(collection->store, &task->labels, task->trace->name, trace,
				       error);
	collection_tell(collection, NEWS_WARNING, "the shaders of %s are not stored: %s",
			task->workload->name, problem->message);
	return true;
}

bool
collection_store_traces(Collection *collection, GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < collection->worker_count; i++) {
		for (size_t j = 0; j < collection->workers[i].tasks->len; j++) {
			const Task *task = task_at(&collection->workers[i], j);

			if (task->trace && lists_calls(task->recipe) &&
			    g_hash_table_add(seen, (char *)task->workload->name) &&
			    !store_trace(collection, task, error))
				return false;
		}
	}
	return true;
}
