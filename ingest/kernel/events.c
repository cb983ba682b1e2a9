#include "events.h"

static void *
index_event_types(G_GNUC_UNUSED void *unused)
{
	const EventType *const lists[] = { i915_events, amdgpu_events, scheduler_events, msm_events,
					   shared_events };
	GHashTable *types = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		for (const EventType *type = lists[i]; type->name; type++)
			g_hash_table_insert(types, (char *)type->name, (EventType *)type);
	return types;
}

const EventType *
find_event_type(const char *name)
{
	static GOnce types = G_ONCE_INIT;

	return g_hash_table_lookup(g_once(&types, index_event_types, NULL), name);
}
