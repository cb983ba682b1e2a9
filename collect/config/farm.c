/* What the two forms of configuration share. */
#include "farm.h"

#include "../patterns.h"

#include <unistd.h>

static void
workload_release(void *data)
{
	Workload *workload = data;

	g_array_unref(workload->recipes);
	g_array_unref(workload->patterns);
}

static void
device_release(void *data)
{
	Device *device = data;

	g_clear_pointer(&device->tags, g_array_unref);
	g_array_unref(device->workloads);
}

Device *
farm_add_device(Farm *farm)
{
	Device device = { .workloads = g_array_new(FALSE, FALSE, sizeof(Workload)) };

	g_array_set_clear_func(device.workloads, workload_release);
	g_array_append_val(farm->devices, device);
	return &g_array_index(farm->devices, Device, farm->devices->len - 1);
}

Workload *
device_add_workload(Device *device)
{
	Workload workload = { .recipes = g_array_new(FALSE, FALSE, sizeof(Recipe)),
			      .patterns = g_array_new(FALSE, FALSE, sizeof(MetricPattern)) };

	g_array_append_val(device->workloads, workload);
	return &g_array_index(device->workloads, Workload, device->workloads->len - 1);
}

const Build *
farm_find_build(const Farm *farm, const char *name)
{
	for (size_t i = 0; i < farm->builds->len; i++)
		if (same_text(g_array_index(farm->builds, Build, i).name, name))
			return &g_array_index(farm->builds, Build, i);
	return NULL;
}

void
farm_warn(Farm *farm, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const char *message = texts_take(&farm->texts, g_strdup_vprintf(format, arguments));
	va_end(arguments);
	if (!g_ptr_array_find_with_equal_func(farm->warnings, message, g_str_equal, NULL))
		g_ptr_array_add(farm->warnings, (char *)message);
}

const GPtrArray *
farm_warnings(const Farm *farm)
{
	return farm->warnings;
}

const char *
recipe_name(Texts *texts, const char *name, const char *details)
{
	return texts_printf(texts, "%s-%.6s", name, hash_bytes(details, strlen(details)).digits);
}

Recipe
command_recipe(Texts *texts, const char *command)
{
	return (Recipe){ recipe_name(texts, "command", command), "command", command };
}

FrameLoop
setting_frame_loop(const Section *section, const char *key)
{
	const char *text = setting_text(section, key, NULL);
	g_auto(GStrv) parts =
		g_regex_split_simple("^ *(\\d+) *- *(\\d+) *, *(\\d+) *$", text ? text : "", 0, 0);
	FrameLoop loop = { 0 };

	if (text && (g_strv_length(parts) < 4 || !parse_integer(parts[1], &loop.first) ||
		     !parse_integer(parts[2], &loop.last) ||
		     !parse_integer(parts[3], &loop.count) || loop.last < loop.first))
		section_fail(section, key, "FIRST-LAST,COUNT is expected, as in \"100-110,20\"");
	return loop;
}

/* Two things of one name would pass for repetitions of one another. */
static void
check_name(const Section *top, GHashTable *seen, const char *kind, const char *name)
{
	if (!g_hash_table_add(seen, (char *)texts_printf(top->texts, "%s %s", kind, name)))
		section_fail(top, NULL, "two %ss are called '%s'", kind, name);
}

void
check_trace(const Section *section, const char *path)
{
	if (access(path, R_OK) != 0 || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
		section_fail(section, NULL, "the trace '%s' is not a file that can be read", path);
}

static void
check_workloads(const Device *device, const Section *top)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	if (!device->workloads->len)
		section_fail(top, NULL, "no trace or command is named for %s", device->name);
	for (size_t i = 0; i < device->workloads->len; i++) {
		const Workload *workload = &g_array_index(device->workloads, Workload, i);

		check_name(top, seen, "workload", workload->name);
		if (workload->trace_path)
			check_trace(top, workload->trace_path);
	}
}

static void
check_farm(const Farm *farm, const Section *top)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	if (!farm->devices->len)
		section_fail(top, NULL, "it names no device");
	for (size_t i = 0; i < farm->devices->len; i++) {
		check_name(top, seen, "device", g_array_index(farm->devices, Device, i).name);
		check_workloads(&g_array_index(farm->devices, Device, i), top);
	}
	for (size_t i = 0; i < farm->variants->len; i++)
		check_name(top, seen, "variant", g_array_index(farm->variants, Variant, i).name);
	for (size_t i = 0; i < farm->builds->len; i++)
		check_name(top, seen, "build", g_array_index(farm->builds, Build, i).name);
}

Farm *
farm_load(const char *path, bool kernel_trace, GError **error)
{
	g_autoptr(json_object) json = json_parse_file(path, error);
	g_autoptr(Farm) farm = g_new(Farm, 1);
	GError *fault = NULL;
	const Section top = { json, path, "", NULL, &fault, &farm->texts };

	*farm = (Farm){
		.devices = g_array_new(FALSE, FALSE, sizeof(Device)),
		.variants = g_array_new(FALSE, FALSE, sizeof(Variant)),
		.builds = g_array_new(FALSE, FALSE, sizeof(Build)),
		.repetitions = 1,
		.monitor_interval_ns = NS_PER_SECOND,
		.kernel = { .wanted = kernel_trace, .folder = "kernel-traces", .buffer_kb = 8000 },
		.warnings = g_ptr_array_new(),
	};
	g_array_set_clear_func(farm->devices, device_release);
	farm->folder = texts_take(&farm->texts, g_path_get_dirname(path));
	if (!json)
		return NULL;
	if (is_harvest_configuration(json))
		read_harvest_farm(farm, &top);
	else
		read_own_farm(farm, &top);
	if (!farm->variants->len)
		g_array_append_vals(farm->variants, &(Variant){ UNKNOWN, "" }, 1);
	check_farm(farm, &top);
	if (!fault)
		return g_steal_pointer(&farm);
	g_propagate_error(error, fault);
	return NULL;
}

void
farm_free(Farm *farm)
{
	if (!farm)
		return;
	g_array_unref(farm->devices);
	g_array_unref(farm->variants);
	g_array_unref(farm->builds);
	g_ptr_array_unref(farm->warnings);
	texts_release(&farm->texts);
	g_free(farm);
}

static bool
is_wanted(const char *const *wanted, const char *name, GHashTable *seen)
{
	g_hash_table_add(seen, (char *)name);
	return !*wanted || g_strv_contains(wanted, name);
}

static bool
check_seen(const char *const *wanted, GHashTable *seen, const char *kind, GError **error)
{
	for (; *wanted; wanted++)
		if (!g_hash_table_contains(seen, *wanted))
			return fail(error, ERROR_USAGE, "the configuration has no %s '%s'", kind,
				    *wanted);
	return true;
}

bool
farm_narrow(Farm *farm, const char *const *devices, const char *const *workloads, GError **error)
{
	g_autoptr(GHashTable) seen_devices = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) seen_workloads = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = farm->devices->len; i--;) {
		const Device *device = &g_array_index(farm->devices, Device, i);

		for (guint j = device->workloads->len; j--;)
			if (!is_wanted(workloads,
				       g_array_index(device->workloads, Workload, j).name,
				       seen_workloads))
				g_array_remove_index(device->workloads, j);
		if (!is_wanted(devices, device->name, seen_devices) || !device->workloads->len)
			g_array_remove_index(farm->devices, i);
	}
	return check_seen(devices, seen_devices, "device", error) &&
	       check_seen(workloads, seen_workloads, "workload", error);
}
