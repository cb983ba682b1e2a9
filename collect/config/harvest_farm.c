/*
 * ChromeOS Harvest's configurations. As there, the names of sections must match in letter case,
 * keys within them need not, unknown keys are ignored, and paths start from the current folder.
 */
#include "../replayers/replayer.h"
#include "farm.h"

#define MAX_INCLUDE_DEPTH 10
#define MAX_INCLUDES 100
#define MAX_SECONDS 1000000

static const struct {
	const char *key;
	const char *older_key, *older_guest; /* an older form holds a profile and no more */
} targets[] = {
	{ "TargetDevice1", "CrostiniProfilerConfig", "crostini" },
	{ "TargetDevice2", "CroutonProfilerConfig", "crouton" },
};

static json_object *
member(json_object *object, const char *key)
{
	return json_object_is_type(object, json_type_object) ? json_object_object_get(object, key)
							     : NULL;
}

static Section
exact_section(const Section *section, const char *key)
{
	Section found = section_at(section, key);

	found.json = member(section->json, key);
	return found;
}

bool
is_harvest_configuration(json_object *top)
{
	for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
		if (member(top, targets[i].key) || member(top, targets[i].older_key))
			return true;
	return member(top, "Harvest") || member(top, "Profile") || member(top, "include");
}

static bool
is_target(const char *key)
{
	return same_text(key, targets[0].key) || same_text(key, targets[1].key);
}

/* Keys are put in lower case, so that a later one replaces an earlier one however it is written. */
static void
overlay(json_object *base, const char *key, json_object *value)
{
	if (!json_object_is_type(value, json_type_object)) {
		json_object_object_add(base, key, json_object_get(value));
		return;
	}
	if (!json_object_is_type(member(base, key), json_type_object))
		json_object_object_add(base, key, json_object_new_object());
	json_object_object_foreach (value, name, inner) {
		g_autofree char *lower = g_ascii_strdown(name, -1);

		overlay(member(base, key), lower, inner);
	}
}

static void gather(json_object *whole, const Section *part, int depth, int *files);

static void
gather_included(json_object *whole, const Section *item, int depth, int *files)
{
	const char *path = section_path(item, section_text(item));

	if (depth == MAX_INCLUDE_DEPTH || ++*files > MAX_INCLUDES)
		section_fail(item, NULL, "the limits are %d files and %d levels: is there a loop?",
			     MAX_INCLUDES, MAX_INCLUDE_DEPTH);
	if (!path || *item->error)
		return;

	g_autoptr(json_object) json = json_parse_file(path, item->error);

	gather(whole, &(Section){ json, path, "", NULL, item->error, item->texts }, depth + 1,
	       files);
}

/* Adds a file or a device to @whole: first what it includes, then its own keys. */
static void
gather(json_object *whole, const Section *part, int depth, int *files)
{
	Section includes = exact_section(part, "include");

	if (!json_object_is_type(part->json, json_type_object)) {
		section_fail(part, NULL, "an object is expected");
		return;
	}
	for (size_t i = 0; i < section_length(&includes); i++) {
		Section item = section_item(&includes, i);

		gather_included(whole, &item, depth, files);
	}
	json_object_object_foreach (part->json, key, value) {
		Section target = exact_section(part, key);

		if (!is_target(key)) {
			overlay(whole, key, value);
			continue;
		}
		if (!member(whole, key))
			json_object_object_add(whole, key, json_object_new_object());
		gather(member(whole, key), &target, depth, files);
	}
}

static const char *
setting_path(const Section *section, const char *key)
{
	return path_from(section->texts, ".", setting_text(section, key, NULL));
}

static Address
read_address(const Section *ssh, const char *host, int64_t port)
{
	Address address = {
		.host = host ? host : setting_required(ssh, "addr"),
		.user = setting_text(ssh, "username", NULL),
		.key = setting_path(ssh, "publicKeyFilepath"),
		.password = setting_text(ssh, "password", NULL),
		.port = (unsigned)(host ? port : setting_integer(ssh, "port", 0, UINT16_MAX, 0)),
	};

	return address;
}

/* With a tunnel, sshConfig names the tunnel's near end; we go straight to the far one. */
static void
read_route(Device *device, const Section *profile)
{
	Section ssh = section_object(profile, "sshConfig");
	Section tunnel = section_object(profile, "tunnelConfig");
	Section server = section_object(&tunnel, "server");
	const char *guest = setting_text(&tunnel, "targetHostAddr", NULL);

	device->address =
		read_address(&ssh, guest, setting_integer(&tunnel, "targetPort", 0, UINT16_MAX, 0));
	if (guest)
		device->via = read_address(&server, NULL, 0);
}

static void
name_device(Device *device, const Section *about, const char *older_guest)
{
	const char *guest = setting_text(about, "execEnv", older_guest);
	const char *machine = setting_text(
		about, "name", device->via.host ? device->via.host : device->address.host);

	device->name = guest && !same_text(guest, "host")
			       ? texts_printf(about->texts, "%s/%s", machine, guest)
			       : machine;
	tags_set(&device->tags, "machine", machine);
	tags_set(&device->tags, "exec_env", guest);
}

static const char *
find_trace(const Section *item, const char *folder)
{
	const char *name = section_text(item);

	if (!name)
		return NULL;

	const char *base = texts_take(item->texts, g_path_get_basename(name));
	bool in_cloud = g_str_has_prefix(name, "gs://");
	const char *cached = path_from(item->texts, folder ? folder : ".", in_cloud ? base : name);

	if (g_file_test(cached, G_FILE_TEST_EXISTS))
		return cached;
	if (in_cloud)
		section_fail(item, NULL,
			     "cloud storage cannot be read; fetch it first with: gsutil cp %s %s",
			     shell_word(item->texts, name), shell_word(item->texts, cached));
	return g_file_test(name, G_FILE_TEST_EXISTS) ? name : cached;
}

/* The word of a command that names glretrace or eglretrace, wherever it is installed. */
static const char *
find_program(Texts *texts, const char *command)
{
	g_auto(GStrv) parts =
		g_regex_split_simple("(?:^|[\\s;&(])([^\\s;&('\"=]*retrace)(?=\\s)", command, 0, 0);

	return g_strv_length(parts) > 1 ? texts_keep(texts, parts[1]) : NULL;
}

static void
read_workloads(Device *device, const Section *profiler, const Section *harvest, FrameLoop loop)
{
	Section traces = section_at(harvest, "traces");
	const char *folder = setting_path(harvest, "traceCacheDir");
	Recipe recipe = command_recipe(profiler->texts, setting_required(profiler, "profCommand"));
	int64_t seconds = setting_integer(profiler, "timeout", -MAX_SECONDS, MAX_SECONDS, 0);

	if (!section_length(&traces)) {
		traces = section_at(profiler, "traces");
		folder = setting_path(profiler, "localTraceDir");
	}
	for (size_t i = 0; i < section_length(&traces); i++) {
		Section item = section_item(&traces, i);
		const char *path = find_trace(&item, folder);

		if (!path)
			continue;

		Workload *workload = device_add_workload(device);

		workload->trace_path = path;
		workload->name = trace_file_name(path);
		workload->replayer = &glretrace_replayer;
		workload->program = find_program(profiler->texts, recipe.command);
		workload->timeout_ns =
			seconds ? MAX(seconds, 0) * NS_PER_SECOND : DEFAULT_TIMEOUT_NS;
		workload->loop = loop;
		g_array_append_val(workload->recipes, recipe);
	}
}

static void
read_device(Farm *farm, const Section *top, const Section *about, const Section *profile,
	    const char *older_guest)
{
	Section harvest = exact_section(top, "Harvest"), gpuvis = exact_section(top, "GpuVis");
	Section profiler = section_object(profile, "profilerConfig");
	const char *display = setting_text(&profiler, "targetDisplay", NULL);
	Device *device = farm_add_device(farm);

	read_route(device, profile);
	name_device(device, about, older_guest);
	if (!farm->reference || same_text(tags_get(device->tags, "exec_env"), "crouton"))
		farm->reference = device->name;
	if (display) {
		g_autofree char *value = g_strconcat(":", display, NULL);

		device->exports = shell_export(&farm->texts, "DISPLAY", value);
	}
	device->trace_folder = setting_text(&profiler, "targetTraceDir", NULL);
	device->host_work_folder = setting_text(&gpuvis, "chromeOSWorkingDir", NULL);
	device->keeps_traces = setting_flag(&profiler, "keepTraceOnTarget", false);
	device->kill_command = setting_text(&profiler, "killCommand", NULL);
	device->keep_folder = setting_path(&profiler, "localProfileDir");
	device->keep_suffix = setting_text(&profiler, "profileNameSuffix", "");
	if (setting_text(&profiler, "localProfAppPath", NULL))
		farm_warn(
			farm,
			"%s: %s.localProfAppPath is ignored: nothing is installed, so the device must have what profCommand runs",
			top->file, profiler.place);
	read_workloads(device, &profiler, &harvest,
		       farm->kernel.wanted ? setting_frame_loop(&gpuvis, "frameLoop")
					   : (FrameLoop){ 0 });
}

/* These are the variables of gpuvis's capture scripts. */
static void
read_capture_variables(Farm *farm, const Section *gpuvis)
{
	Section list = section_at(gpuvis, "chromeOSEnvVar");
	const char *metrics = "RenderBasic";
	bool records = false;

	for (size_t i = 0; i < section_length(&list); i++) {
		Section item = section_item(&list, i);
		const char *text = section_text(&item);

		if (text && g_str_has_prefix(text, "USE_I915_PERF="))
			records = strchr(text, '=')[1] != '\0';
		else if (text && g_str_has_prefix(text, "I915_PERF_METRIC="))
			metrics = strchr(text, '=') + 1;
		else if (text)
			farm_warn(
				farm,
				"%s: %s is ignored: only USE_I915_PERF and I915_PERF_METRIC are understood",
				item.file, item.place);
	}
	farm->kernel.i915_perf = records ? metrics : NULL;
}

static void
read_gpuvis(Farm *farm, const Section *top)
{
	Section gpuvis = exact_section(top, "GpuVis");
	const char *folder = setting_path(&gpuvis, "localGpuVisDir");

	if (!farm->kernel.wanted) {
		if (gpuvis.json)
			farm_warn(
				farm,
				"%s: GpuVis is used only with --kernel-trace, as it was with Harvest's -tool gpuvis",
				top->file);
		return;
	}
	farm->kernel.folder = folder ? folder : farm->kernel.folder;
	farm->kernel.opens_gpuvis = setting_flag(&gpuvis, "runGpuVis", false);
	read_capture_variables(farm, &gpuvis);
}

static void
explain_the_rest(Farm *farm, const Section *top)
{
	Section harvest = exact_section(top, "Harvest"),
		info = exact_section(top, "DeviceInfoTool");

	if (setting_text(&info, "uploadScript", NULL))
		farm_warn(farm, "%s: %s.uploadScript is not run: results go into the warehouse",
			  top->file, info.place);
	if (setting_text(&info, "protoBufsOutputDir", NULL))
		farm_warn(
			farm,
			"%s: %s.protoBufsOutputDir is ignored: devices are described in each run's tags",
			top->file, info.place);
	if (section_at(&harvest, "crostiniBundleTemplate").json ||
	    section_at(&harvest, "croutonBundleTemplate").json)
		section_fail(
			&harvest, NULL,
			"bundle templates cannot be read; name the devices in TargetDevice1 and TargetDevice2");
}

void
read_harvest_farm(Farm *farm, const Section *file)
{
	g_autoptr(json_object) whole = json_object_new_object();
	Section top = *file;
	int files = 0;

	gather(whole, file, 0, &files);
	top.json = whole;
	explain_the_rest(farm, &top);
	for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
		Section target = exact_section(&top, targets[i].key);
		Section older = exact_section(&top, targets[i].older_key);

		/* The configuration of Harvest's `profile` tool is one device. */
		if (i == 0 && !target.json && member(whole, "Profile"))
			target = top;

		Section about = exact_section(&target, "Device");
		Section profile = exact_section(&target, "Profile");

		if (profile.json)
			read_device(farm, &top, &about, &profile, NULL);
		else if (older.json)
			read_device(farm, &top, &about, &older, targets[i].older_guest);
		else if (target.json)
			section_fail(&target, "Profile", "it is needed, in this letter case");
	}

	Section harvest = exact_section(&top, "Harvest");

	farm->pause_ns = setting_duration(&harvest, "delay", 0);
	read_gpuvis(farm, &top);
}
