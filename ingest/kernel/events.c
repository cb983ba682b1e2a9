/* Every driver, and the events that they understand. */
#include "tracker.h"

extern const Driver i915_driver, amdgpu_driver, scheduler_driver, msm_driver, kgsl_driver;
extern const Driver xe_driver;

const Driver *const drivers[] = {
	&i915_driver, &xe_driver, &amdgpu_driver, &scheduler_driver, &msm_driver, &kgsl_driver, NULL
};

static void
add_event_types(GHashTable *types, const EventType *list)
{
	for (const EventType *type = list; type->name; type++)
		g_hash_table_insert(types, (char *)type->name, (EventType *)type);
}

static void *
index_event_types(G_GNUC_UNUSED void *unused)
{
	GHashTable *types = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; drivers[i]; i++)
		add_event_types(types, drivers[i]->events);
	add_event_types(types, shared_events);
	return types;
}

const EventType *
find_event_type(const char *name)
{
	static GOnce types = G_ONCE_INIT;

	return g_hash_table_lookup(g_once(&types, index_event_types, NULL), name);
}
