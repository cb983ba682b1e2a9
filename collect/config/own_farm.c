/* Our own form of configuration. docs/collect.md describes it. */
#include "../replayers/metrics.h"
#include "farm.h"

#include "framehouse/selection.h"

#include <inttypes.h>

/* These may also stand at the top, for every device or workload. */
#define DEVICE_KEYS                                                                                \
	"environment glretrace trace_folder work_folder keep_traces build_command deploy deploy_timeout driver_folder"
#define WORKLOAD_KEYS "measure arguments timeout frame_loop pictures"

#define SHORTEST_INTERVAL_NS (NS_PER_SECOND / 50)
#define MAX_BUFFER_KB (4 << 20)

/* Without this, glretrace leaves out short calls, and which ones differs from run to run. */
#define EVERY_CALL " --min-cpu-time=0"

static const struct {
	const char *name, *switches, *gpu_switches;
} measures[] = {
	{ "benchmark", "-b" },
	{ "frame-times", "--pframe-times" },
	{ "cpu", "--pcpu" EVERY_CALL },
	{ "gpu", "--pgpu" },
	{ "cpu+gpu", "--pcpu --pgpu" EVERY_CALL },
	{ "merged", "--pcpu" EVERY_CALL, "--pgpu" },
};

static bool
is_text(const Section *section)
{
	return json_object_is_type(section->json, json_type_string);
}

static bool
is_flag(const Section *section, const char *key)
{
	return json_object_is_type(section_at(section, key).json, json_type_boolean);
}

/* As shell text. */
static const char *
read_environment(const Section *owner)
{
	Section section = section_object(owner, "environment");
	g_autoptr(GString) exports = g_string_new(NULL);

	if (!section.json)
		return "";
	json_object_object_foreach (section.json, name, value) {
		if (!g_regex_match_simple("^[A-Za-z_]\\w*\\z", name, G_REGEX_RAW, 0))
			section_fail(&section, name, "a variable's name has letters, digits and _");
		else if (!value || json_object_is_type(value, json_type_array) ||
			 json_object_is_type(value, json_type_object))
			section_fail(&section, name, "a text or a number is expected");
		else
			g_string_append(exports, shell_export(owner->texts, name,
							      json_object_get_string(value)));
	}
	return texts_keep(owner->texts, exports->str);
}

static Address
read_address(const Section *section)
{
	Address address = { 0 };
	g_autoptr(GError) cause = NULL;
	const char *text = is_text(section) ? section_text(section) : NULL;

	if (!text) {
		section_allow(section, "host port user key password password_env host_key_alias");
		text = setting_required(section, "host");
	}
	if (same_text(text, "local"))
		return address;
	if (!address_parse(text, &address, section->texts, &cause))
		section_fail(section, NULL, "%s", cause->message);

	const char *variable = setting_text(section, "password_env", NULL);

	if (variable && !g_getenv(variable))
		section_fail(section, "password_env", "the variable is not set");
	address.port = (unsigned)setting_integer(section, "port", 1, UINT16_MAX, address.port);
	address.user = setting_text(section, "user", address.user);
	address.key = section_path(section, setting_text(section, "key", NULL));
	address.password = setting_text(section, "password", variable ? g_getenv(variable) : NULL);
	address.host_key_alias = setting_text(section, "host_key_alias", NULL);
	return address;
}

/* Each argument, with a space before it. */
static const char *
read_arguments(const Section *workload)
{
	Section list = section_at(workload, "arguments");
	g_autoptr(GString) words = g_string_new(NULL);

	for (size_t i = 0; i < section_length(&list); i++) {
		Section item = section_item(&list, i);
		const char *word = section_text(&item);

		g_string_append_printf(words, " %s", shell_word(workload->texts, word ? word : ""));
	}
	return texts_keep(workload->texts, words->str);
}

static const char *
replay_command(Texts *texts, const Workload *workload, const char *switches, const char *arguments)
{
	if (!switches)
		return NULL;
	return texts_printf(texts, "%s %s%s " TRACE_PLACEHOLDER, workload->replayer, switches,
			    arguments);
}

static Recipe
read_metrics_recipe(const Section *section, const Workload *workload, const char *arguments)
{
	g_autoptr(GString) switches = g_string_new(NULL);
	Recipe recipe = { .mode = "metrics" };

	section_allow(section, "frames calls draws");
	for (MetricScope scope = 0; scope < SCOPE_COUNT; scope++) {
		const char *text = setting_text(section, metric_scopes[scope].name, NULL);

		recipe.metrics[scope] =
			text ? texts_take(section->texts, metric_selection_tidy(text)) : NULL;
		if (recipe.metrics[scope])
			g_string_append_printf(switches, " %s=%s", metric_scopes[scope].option,
					       shell_word(section->texts, recipe.metrics[scope]));
		else if (text)
			section_fail(section, metric_scopes[scope].name,
				     "\"BACKEND: NAME, [GROUP, ID]; BACKEND: ...\" is expected");
	}
	if (!switches->len)
		section_fail(section, NULL, "it needs metrics for frames, calls or draws");
	recipe.name = recipe_name(section->texts, "metrics", switches->str);
	recipe.command =
		replay_command(section->texts, workload, g_strchug(switches->str), arguments);
	return recipe;
}

static Recipe
read_recipe(const Section *section, const Workload *workload, const char *arguments)
{
	if (section->json && !is_text(section))
		return read_metrics_recipe(section, workload, arguments);

	const char *name = section->json ? section_text(section) : measures[0].name;

	for (size_t i = 0; name && i < G_N_ELEMENTS(measures); i++)
		if (g_ascii_strcasecmp(name, measures[i].name) == 0)
			return (Recipe){ measures[i].name, measures[i].name,
					 replay_command(section->texts, workload,
							measures[i].switches, arguments),
					 replay_command(section->texts, workload,
							measures[i].gpu_switches, arguments) };
	section_fail(
		section, NULL,
		"benchmark, frame-times, cpu, gpu, cpu+gpu, merged or an object of metrics is expected");
	return command_recipe(section->texts, "");
}

static Snapshots
read_snapshots(const Section *pictures)
{
	Section frames = section_at(pictures, "frames");
	FrameRange range = ALL_FRAMES;

	section_allow(pictures, "every frames");
	if (frames.json && !frame_range_parse(json_object_get_string(frames.json), &range, NULL))
		section_fail(&frames, NULL, "a range such as \"100-200\" or \"100-\" is expected");

	int64_t every = setting_integer(pictures, "every", 1, MAX_FRAMES, 1);

	if (range.last / every * every < range.first)
		section_fail(pictures, NULL, "none of these frames is a multiple of %" PRId64,
			     every);
	return (Snapshots){ every, range.first, range.last };
}

static void
read_pictures_recipe(Workload *workload, const Section *section, const char *arguments)
{
	Section pictures = section_at(section, "pictures");
	Recipe recipe = { PICTURE_MODE, PICTURE_MODE, .snapshots = EVERY_FRAME };
	g_autoptr(GString) switches = g_string_new("-b --snapshot-format=MD5 -s -");
	Snapshots *chosen = &recipe.snapshots;

	if (pictures.json && !is_flag(section, "pictures"))
		*chosen = read_snapshots(&pictures);
	else if (!setting_flag(section, "pictures", false))
		return;
	if (chosen->every > 1)
		g_string_append_printf(switches, " --snapshot-interval=%" PRId64, chosen->every);
	recipe.name = recipe_name(
		section->texts, PICTURE_MODE,
		texts_printf(section->texts, "%" PRId64 " %" PRId64 " %" PRId64 "%s", chosen->every,
			     chosen->first_frame, chosen->last_frame, arguments));
	recipe.command = replay_command(section->texts, workload, switches->str, arguments);
	g_array_append_val(workload->recipes, recipe);
}

static void
read_recipes(Workload *workload, const Section *section)
{
	Section list = section_at(section, "measure");
	const char *arguments = read_arguments(section);

	if (!section_length(&list))
		list.json = NULL;
	for (size_t i = 0; i < MAX(section_length(&list), 1); i++) {
		Section item = section_item(&list, i);
		Recipe recipe = read_recipe(&item, workload, arguments);

		if (*arguments)
			recipe.name = recipe_name(section->texts, recipe.name, arguments);
		for (size_t j = 0; j < i; j++)
			if (same_text(g_array_index(workload->recipes, Recipe, j).name,
				      recipe.name))
				section_fail(&item, NULL, "this is in the list already");
		g_array_append_val(workload->recipes, recipe);
	}
	read_pictures_recipe(workload, section, arguments);
}

static void
read_command(Workload *workload, const Section *section, const char *command)
{
	Recipe recipe = command_recipe(section->texts, command);

	section_allow(section, "name command trace version timeout");
	if (!workload->trace_path && strstr(command, TRACE_PLACEHOLDER))
		section_fail(section, "trace", "the command needs it for " TRACE_PLACEHOLDER);
	if (!workload->trace_path && !workload->version)
		workload->version = texts_printf(section->texts, "%.16s",
						 hash_bytes(command, strlen(command)).digits);
	g_array_append_val(workload->recipes, recipe);
}

static void
read_workload(Workload *workload, const Section *section, const char *replayer)
{
	const char *trace =
		is_text(section) ? section_text(section) : setting_text(section, "trace", NULL);
	const char *command = setting_text(section, "command", NULL);

	if (!is_text(section))
		section_allow(section, "name trace command version " WORKLOAD_KEYS);
	if (!trace && !command)
		section_fail(section, NULL, "it needs a trace or a command");
	if (trace && strstr(trace, "://"))
		section_fail(section, NULL,
			     "a trace is a file on this machine: download '%s' first", trace);
	workload->trace_path = section_path(section, trace);
	workload->name = trace ? setting_text(section, "name", trace_file_name(trace))
			       : setting_required(section, "name");
	workload->version = setting_text(section, "version", NULL);
	workload->timeout_ns = setting_duration(section, "timeout", DEFAULT_TIMEOUT_NS);
	if (command) {
		read_command(workload, section, command);
		return;
	}
	workload->replayer = replayer;
	workload->loop = setting_frame_loop(section, "frame_loop");
	read_recipes(workload, section);
}

static const char *
default_name(const Device *device, Texts *texts)
{
	if (device->via.host)
		return texts_printf(texts, "%s/%s", device->via.host, device->address.host);
	return device->address.host ? device->address.host : "local";
}

static void
read_device(Device *device, const Section *section, const Section *top)
{
	Section ssh = section_at(section, "ssh"), via = section_at(section, "via");
	Section workloads = section_at(top, "workloads");
	const char *replayer =
		shell_word(section->texts, setting_text(section, "glretrace", "glretrace"));

	if (is_text(section)) {
		ssh = *section;
		ssh.defaults = NULL;
	} else {
		section_allow(section, "name ssh via " DEVICE_KEYS);
	}
	if (!ssh.json)
		section_fail(section, "ssh", "an address, or \"local\", is needed");
	device->address = read_address(&ssh);
	if (via.json)
		device->via = read_address(&via);
	if (via.json && !(device->via.host && device->address.host))
		section_fail(&via, NULL, "neither a guest nor its host can be local");
	device->name = setting_text(section, "name", default_name(device, section->texts));

	const char *shared_exports = read_environment(top);

	device->exports =
		texts_printf(section->texts, "%s%s", shared_exports, read_environment(section));
	device->trace_folder = setting_text(section, "trace_folder", NULL);
	device->work_folder = setting_text(section, "work_folder", NULL);
	device->keeps_traces = setting_flag(section, "keep_traces", true);
	device->build_command = setting_text(section, "build_command", NULL);
	device->deploy = setting_text(section, "deploy", NULL);
	device->deploy_timeout_ns =
		setting_duration(section, "deploy_timeout", DEFAULT_DEPLOY_TIMEOUT_NS);
	device->driver_folder = setting_text(section, "driver_folder", NULL);
	device->keep_folder = section_path(top, setting_text(top, "keep", NULL));
	for (size_t i = 0; i < section_length(&workloads); i++) {
		Section item = section_item(&workloads, i);

		item.defaults = top;
		read_workload(device_add_workload(device), &item, replayer);
	}
}

static void
read_variants(Farm *farm, const Section *top)
{
	Section list = section_at(top, "variants");

	for (size_t i = 0; i < section_length(&list); i++) {
		Section item = section_item(&list, i);

		section_allow(&item, "name environment");

		const char *exports = read_environment(&item);
		Variant variant = { item.json ? setting_required(&item, "name") : UNKNOWN,
				    exports };

		g_array_append_val(farm->variants, variant);
	}
}

static bool
all_devices_deploy(const Farm *farm)
{
	for (size_t i = 0; i < farm->devices->len; i++)
		if (!g_array_index(farm->devices, Device, i).deploy)
			return false;
	return true;
}

static void
read_builds(Farm *farm, const Section *top)
{
	Section list = section_at(top, "builds");

	for (size_t i = 0; i < section_length(&list); i++) {
		Section item = section_item(&list, i);
		Build build = { 0 };

		section_allow(&item, "name folder environment");
		build.name = intern(setting_required(&item, "name"));
		build.driver_folder = setting_text(&item, "folder", NULL);
		build.exports = read_environment(&item);
		if (!build.driver_folder && !section_at(&item, "environment").json &&
		    !all_devices_deploy(farm))
			section_fail(&item, "folder",
				     "a build needs a folder, an environment, or \"deploy\" for "
				     "every device");
		g_array_append_val(farm->builds, build);
	}
}

static void
read_monitor(Farm *farm, const Section *top)
{
	if (is_flag(top, "monitor")) {
		if (!setting_flag(top, "monitor", true))
			farm->monitor_interval_ns = 0;
		return;
	}
	farm->monitor_interval_ns = setting_duration(top, "monitor", farm->monitor_interval_ns);
	if (farm->monitor_interval_ns < SHORTEST_INTERVAL_NS)
		section_fail(top, "monitor", "false, or an interval of at least 20ms, is expected");
}

static const char *
read_events(const Section *kernel)
{
	Section list = section_at(kernel, "events");
	g_autoptr(GString) events = g_string_new(NULL);

	for (size_t i = 0; i < section_length(&list); i++) {
		Section item = section_item(&list, i);
		const char *event = section_text(&item);

		if (event && g_regex_match_simple("^[\\w-]+[/:][\\w*-]+\\z", event, G_REGEX_RAW, 0))
			g_string_append_printf(events, "%s ", event);
		else
			section_fail(&item, NULL, "SYSTEM/EVENT is expected, as in \"irq/*\"");
	}
	return texts_keep(kernel->texts, g_strdelimit(events->str, ":", '/'));
}

static void
read_kernel(KernelCapture *kernel, const Section *top)
{
	Section section = section_at(top, "kernel");

	if (is_flag(top, "kernel")) {
		kernel->wanted |= setting_flag(top, "kernel", false);
		section.json = NULL;
	}
	section_allow(&section, "folder events buffer_kb delay duration i915_perf gpuvis");
	kernel->wanted |= section.json != NULL;
	kernel->folder = section_path(top, setting_text(&section, "folder", kernel->folder));
	kernel->events = read_events(&section);
	kernel->buffer_kb =
		setting_integer(&section, "buffer_kb", 1, MAX_BUFFER_KB, kernel->buffer_kb);
	kernel->delay_ns = setting_duration(&section, "delay", 0);
	kernel->duration_ns = setting_duration(&section, "duration", 0);
	kernel->i915_perf = setting_text(&section, "i915_perf", NULL);
	kernel->opens_gpuvis = setting_flag(&section, "gpuvis", false);
}

void
read_own_farm(Farm *farm, const Section *top)
{
	Section devices = section_at(top, "devices");

	section_allow(
		top,
		"devices workloads repetitions variants builds pause monitor kernel keep " DEVICE_KEYS
		" " WORKLOAD_KEYS);
	for (size_t i = 0; i < section_length(&devices); i++) {
		Section item = section_item(&devices, i);

		item.defaults = top;
		read_device(farm_add_device(farm), &item, top);
	}
	if (farm->devices->len)
		farm->reference = g_array_index(farm->devices, Device, 0).name;
	farm->repetitions = setting_integer(top, "repetitions", 1, MAX_REPETITIONS, 1);
	farm->pause_ns = setting_duration(top, "pause", 0);
	read_variants(farm, top);
	read_builds(farm, top);
	read_monitor(farm, top);
	read_kernel(&farm->kernel, top);
}
