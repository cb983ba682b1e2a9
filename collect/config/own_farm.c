/* Our own form of configuration. docs/collect.md describes it. */
#include "farm.h"

/* These may also stand at the top, for every device, as WORKLOAD_KEYS may. */
#define DEVICE_KEYS                                                                                \
	"environment glretrace gfxrecon_replay renderdoc_python trace_folder work_folder keep_traces build_command deploy deploy_timeout driver_folder"

#define SHORTEST_INTERVAL_NS (NS_PER_SECOND / 50)
#define MAX_BUFFER_KB (4 << 20)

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
	const char *text = section_is_text(section) ? section_text(section) : NULL;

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

	if (section_is_text(section)) {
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
		read_workload(device_add_workload(device), &item, section);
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
	if (setting_is_flag(top, "monitor")) {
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

	if (setting_is_flag(top, "kernel")) {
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
