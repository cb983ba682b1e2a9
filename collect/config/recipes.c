/* The ways in which a configuration of our own form has a trace measured. */
#include "../replayers/instruments.h"
#include "../replayers/metrics.h"

#include "framehouse/selection.h"

#include <inttypes.h>

static void
require(const Section *setting, const Workload *workload, Ability ability, const char *deed)
{
	if (!replayer_can(workload->replayer, ability))
		section_fail(
			setting, NULL,
			"%s, which replays '%s', cannot %s; give this only to the other workloads",
			workload->replayer->name, workload->name, deed);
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
	return texts_printf(texts, "%s%s%s%s " TRACE_PLACEHOLDER, workload->program,
			    *switches ? " " : "", switches, arguments);
}

static Recipe
read_metrics_recipe(const Section *section, const Workload *workload, const char *arguments)
{
	g_autoptr(GString) switches = g_string_new(NULL);
	Recipe recipe = { .mode = "metrics" };

	require(section, workload, CAN_READ_COUNTERS, "read metrics of frames, calls or draws");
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

static const Measure *
find_measure(const Replayer *replayer, const char *name)
{
	for (const Measure *measure = replayer->measures; measure->name; measure++)
		if (g_ascii_strcasecmp(name, measure->name) == 0)
			return measure;
	return NULL;
}

static const Instrument *
find_instrument(const Replayer *replayer, const char *name)
{
	for (const Instrument *instrument = instruments; instrument->name; instrument++)
		if (g_ascii_strcasecmp(name, instrument->name) == 0 &&
		    replayer_can(replayer, instrument->needs))
			return instrument;
	return NULL;
}

static void
refuse_measure(const Section *section, const Workload *workload)
{
	const Replayer *replayer = workload->replayer;
	g_autoptr(GString) choices = g_string_new(replayer->measures->name);

	for (const Measure *measure = replayer->measures + 1; measure->name; measure++)
		g_string_append_printf(choices, ", %s", measure->name);
	for (const Instrument *instrument = instruments; instrument->name; instrument++)
		if (replayer_can(replayer, instrument->needs))
			g_string_append_printf(choices, ", %s", instrument->name);
	if (replayer_can(replayer, CAN_READ_COUNTERS))
		g_string_append(choices, " or an object of metrics");
	section_fail(section, NULL, "%s, which replays '%s', has only: %s", replayer->name,
		     workload->name, choices->str);
}

static Recipe
read_recipe(const Section *section, const Workload *workload, const char *arguments)
{
	const Replayer *replayer = workload->replayer;
	Texts *texts = section->texts;

	if (section->json && !section_is_text(section))
		return read_metrics_recipe(section, workload, arguments);

	const char *name =
		section->json ? json_object_get_string(section->json) : replayer->measures->name;
	const Measure *measure = find_measure(replayer, name);
	const Instrument *instrument = find_instrument(replayer, name);

	if (measure)
		return (Recipe){ measure->name, measure->mode,
				 replay_command(texts, workload, measure->switches, arguments),
				 replay_command(texts, workload, measure->gpu_switches, arguments),
				 .measure = measure };
	if (instrument)
		return (Recipe){ instrument->name, instrument->mode,
				 replay_command(texts, workload, replayer->plain_switches,
						arguments),
				 .instrument = instrument };
	refuse_measure(section, workload);
	return command_recipe(texts, "");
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

	if (pictures.json && !setting_is_flag(section, "pictures"))
		*chosen = read_snapshots(&pictures);
	else if (!setting_flag(section, "pictures", false))
		return;
	require(&pictures, workload, CAN_TAKE_PICTURES, "take pictures");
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
read_loop(Workload *workload, const Section *section)
{
	Section loop = section_at(section, "frame_loop");

	workload->loop = setting_frame_loop(section, "frame_loop");
	if (workload->loop.count)
		require(&loop, workload, CAN_LOOP, "loop frames");
}

void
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
	read_loop(workload, section);
}
