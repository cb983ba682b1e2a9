/* The tags that say which driver a task runs on. */
#include "../worker.h"

#include "framehouse/fetched.h"

#define GL_QUESTION "glxinfo -B; :"
/* With a display it opens windows, and says nothing at all if one of them fails. */
#define VULKAN_QUESTION "unset DISPLAY WAYLAND_DISPLAY; vulkaninfo --summary; :"

/* A copy of the value of the line "KEY = VALUE", or NULL. */
static char *
property(const char *device, const char *key)
{
	g_autofree char *pattern = g_strdup_printf("(?m)^\\h*%s\\h*= (.*)", key);
	g_autoptr(GMatchInfo) match = NULL;

	if (!g_regex_match(fixed_regex(pattern), device, 0, &match))
		return NULL;
	return g_strstrip(g_match_info_fetch(match, 1));
}

static void
set_property(GArray **tags, const char *tag, const char *device, const char *key,
	     const char *needless)
{
	g_autofree char *whole = property(device, key);
	g_autofree char *value = NULL;

	if (whole && needless)
		value = g_regex_replace_literal(fixed_regex(needless), whole, -1, 0, "", 0, NULL);
	tags_set(tags, tag, value ? value : whole);
}

/* Lavapipe is listed beside most GPUs, and nobody means it then. */
static const char *
choose_device(Worker *worker, char **devices)
{
	const char *chosen = NULL;

	for (char **device = devices; *device; device++) {
		if (strstr(*device, "PHYSICAL_DEVICE_TYPE_CPU"))
			continue;
		if (chosen)
			worker_warn_once(
				worker,
				"Vulkan has several GPUs there, and the runs' tags describe "
				"the first; leave one with VK_ICD_FILENAMES or "
				"MESA_VK_DEVICE_SELECT");
		else
			chosen = *device;
	}
	return chosen ? chosen : *devices;
}

static GArray *
vulkaninfo_tags(Worker *worker, const char *summary)
{
	g_auto(GStrv) parts = g_regex_split(fixed_regex("(?m)^GPU\\d+:$"), summary, 0);
	const char *device = *parts ? choose_device(worker, parts + 1) : NULL;
	GArray *tags = tags_new();

	if (!device)
		return tags;
	set_property(&tags, "renderer", device, "deviceName", NULL);
	set_property(&tags, "vulkan_driver", device, "driverName", NULL);
	/* Older ones print "4206816 (1.3.224)". */
	set_property(&tags, "vulkan_version", device, "apiVersion", "^\\d+ \\(|\\)$");
	/* What is left of "Mesa 22.3.6 (LLVM 15.0.6)" is what OpenGL says of the same build. */
	set_property(&tags, "driver_version", device, "driverInfo", "^Mesa | \\(LLVM [^)]*\\)");
	return tags;
}

static GraphicsApi
api_of(const Task *task)
{
	const Workload *workload = task->workload;

	return workload->replayer ? workload->replayer->api(task->trace) : workload->api;
}

/* The driver is asked for with the task's environment, which may choose another one. */
bool
describe_graphics(Worker *worker, Task *task, GError **error)
{
	bool is_vulkan = api_of(task) == API_VULKAN;
	const char *question = is_vulkan ? VULKAN_QUESTION : GL_QUESTION;
	g_autofree char *key = g_strjoin("\n", question, task->exports, task->given_build, NULL);

	if (!g_hash_table_contains(worker->graphics, key)) {
		g_autofree char *output = worker_ask(worker, task, question, error);

		if (!output)
			return false;
		g_hash_table_insert(worker->graphics, g_strdup(key),
				    is_vulkan ? vulkaninfo_tags(worker, output)
					      : glxinfo_tags(output));
	}
	tags_set_all(&task->tags, g_hash_table_lookup(worker->graphics, key));
	return true;
}
