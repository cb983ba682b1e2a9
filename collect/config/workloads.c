/* A workload in a configuration of our own form: a trace to replay, or a command. */
#include "../patterns.h"
#include "../replayers/replayer.h"

#define VULKAN_PROGRAMS "\\b(vkmark|gfxrecon-replay)\\b"

static void
read_pattern(Workload *workload, const Section *metrics, const char *name, json_object *value)
{
	MetricPattern pattern = { intern(name),
				  texts_keep(metrics->texts, json_object_get_string(value)) };
	g_autoptr(GError) cause = NULL;

	if (!*pattern.metric)
		section_fail(metrics, name, "a metric needs a name");
	if (!json_object_is_type(value, json_type_string))
		section_fail(metrics, name, "a regular expression in quotes is expected");
	else if (!metric_pattern_check(pattern.expression, &cause))
		section_fail(metrics, name, "%s", cause->message);
	g_array_append_val(workload->patterns, pattern);
}

static void
read_patterns(Workload *workload, Recipe *recipe, const Section *section)
{
	Section metrics = section_object(section, "metrics");

	if (!metrics.json)
		return;
	json_object_object_foreach (metrics.json, name, value)
		read_pattern(workload, &metrics, name, value);
	if (!workload->patterns->len)
		section_fail(&metrics, NULL, "it needs a name with a regular expression");
	recipe->name = recipe_name(section->texts, "command",
				   texts_printf(section->texts, "%s\n%s", recipe->command,
						json_object_to_json_string(metrics.json)));
}

static GraphicsApi
read_api(const Section *section, const char *command)
{
	bool seems_vulkan = g_regex_match(fixed_regex(VULKAN_PROGRAMS), command, 0, NULL);
	const char *api = setting_text(section, "api", seems_vulkan ? "vulkan" : "gl");

	if (g_ascii_strcasecmp(api, "vulkan") == 0)
		return API_VULKAN;
	if (g_ascii_strcasecmp(api, "gl") != 0)
		section_fail(section, "api", "gl or vulkan is expected");
	return API_GL;
}

static void
read_command(Workload *workload, const Section *section, const char *command)
{
	Recipe recipe = command_recipe(section->texts, command);

	section_allow(section, "name command trace version timeout metrics api");
	if (!workload->trace_path && strstr(command, TRACE_PLACEHOLDER))
		section_fail(section, "trace", "the command needs it for " TRACE_PLACEHOLDER);
	if (!workload->trace_path && !workload->version)
		workload->version = texts_printf(section->texts, "%.16s",
						 hash_bytes(command, strlen(command)).digits);
	workload->api = read_api(section, command);
	read_patterns(workload, &recipe, section);
	g_array_append_val(workload->recipes, recipe);
}

static void
read_replay(Workload *workload, const Section *section, const Section *device)
{
	if (!section_is_text(section))
		section_allow(section, "name trace command version " WORKLOAD_KEYS);
	check_trace(section, workload->trace_path);
	/* Looking into what is no file could wait for ever. */
	if (*section->error)
		return;

	const Replayer *replayer = replayer_of_trace(workload->trace_path);

	workload->replayer = replayer;
	workload->program = shell_word(
		section->texts, setting_text(device, replayer->program_key, replayer->program));
	read_recipes(workload, section);
}

void
read_workload(Workload *workload, const Section *section, const Section *device)
{
	const char *trace = section_is_text(section) ? section_text(section)
						     : setting_text(section, "trace", NULL);
	const char *command = setting_text(section, "command", NULL);

	if (!section_is_text(section))
		section_allow(section, "name trace command version metrics api " WORKLOAD_KEYS);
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
	if (command)
		read_command(workload, section, command);
	else if (trace)
		read_replay(workload, section, device);
}
