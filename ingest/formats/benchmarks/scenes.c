#include "scenes.h"

#include "lines.h"
#include "suite.h"

#define LARGEST_FIGURE 1e12

const char *const figure_names[FIGURE_COUNT] = {
	[FIGURE_FPS] = "fps",
	[FIGURE_FRAME_TIME] = "frame_time",
	[FIGURE_USER_TIME] = "user_time",
	[FIGURE_SYSTEM_TIME] = "system_time",
	[FIGURE_CPU_BUSY] = "cpu_busy",
	[FIGURE_SHADER_TIME] = "shader_comp_time",
};

const char *const detail_names[DETAIL_COUNT] = {
	[DETAIL_COMMAND] = "cmdline",
	[DETAIL_EXECUTABLE] = "executable",
	[DETAIL_VERSION] = "version",
	[DETAIL_VENDOR] = "gl_vendor",
	[DETAIL_RENDERER] = "gl_renderer",
	[DETAIL_GL_VERSION] = "gl_version",
	[DETAIL_SURFACE_CONFIG] = "surface_config",
	[DETAIL_SURFACE_SIZE] = "surface_size",
};

Execution
execution_start(Reading *reading, const char *format, const char *tool)
{
	return (Execution){ reading, format, .tool = tool,
			    .scenes = g_array_new(FALSE, FALSE, sizeof(Scene)) };
}

void
execution_release(Execution *execution)
{
	texts_release(&execution->texts);
	g_array_unref(execution->scenes);
}

bool
execution_begin_scene(Execution *execution, const char *title, GError **error)
{
	const Input *input = execution->reading->input;
	g_auto(GStrv) parts = line_fields(title, "^\\[([\\w-]+)\\]\\h*(?:<default>)?(.*)");
	Scene scene = { 0 };

	if (!parts)
		return input_fail(input, error,
				  "'%.40s' is not a scene, such as '[build] use-vbo=true'", title);
	scene.name =
		texts_printf(&execution->texts, "%s%s%s", parts[1], *parts[2] ? ":" : "", parts[2]);
	if (!suite_check_limits(input, execution->scenes->len, scene.name, error))
		return false;
	for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
		scene.figures[figure] = NAN;
	g_array_append_val(execution->scenes, scene);
	return true;
}

Scene *
execution_open_scene(const Execution *execution)
{
	const GArray *scenes = execution->scenes;
	Scene *last = scenes->len ? &g_array_index(scenes, Scene, scenes->len - 1) : NULL;

	return last && last->outcome == SCENE_UNFINISHED ? last : NULL;
}

bool
execution_set_figure(Execution *execution, Figure figure, double value, GError **error)
{
	execution_open_scene(execution)->figures[figure] = value;
	return isnan(value) || (value >= 0 && value <= LARGEST_FIGURE) ||
	       input_fail(execution->reading->input, error, "'%s' cannot be %g",
			  figure_names[figure], value);
}

bool
execution_parse_figure(Execution *execution, Figure figure, const char *text, GError **error)
{
	double value;

	/* The time of a frame at 0 FPS. */
	if (figure == FIGURE_FRAME_TIME && g_ascii_strcasecmp(text, "inf") == 0)
		return true;
	if (!parse_real(text, &value))
		return input_fail(execution->reading->input, error,
				  "'%.40s' for '%s' is not a number with a decimal point", text,
				  figure_names[figure]);
	return execution_set_figure(execution, figure, value, error);
}

static bool
has_figures(const Scene *scene)
{
	for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
		if (!isnan(scene->figures[figure]))
			return true;
	return false;
}

bool
execution_end_scene(Execution *execution, SceneOutcome outcome, GError **error)
{
	Scene *scene = execution_open_scene(execution);

	scene->outcome = outcome;
	if (outcome != SCENE_RAN)
		return true;
	if (scene->figures[FIGURE_FPS] == 0) {
		scene->outcome = SCENE_FAILED;
		scene->cause = "it ran below 1 FPS, which this version cannot measure";
	}
	return has_figures(scene) ||
	       input_fail(execution->reading->input, error,
			  "the scene %.60s has no figures; --validate times nothing", scene->name);
}

SceneOutcome
outcome_of_status(const char *status)
{
	if (g_ascii_strcasecmp(status, "success") == 0)
		return SCENE_RAN;
	if (g_ascii_strcasecmp(status, "failure") == 0)
		return SCENE_FAILED;
	if (g_ascii_strcasecmp(status, "unsupported") == 0)
		return SCENE_UNSUPPORTED;
	return SCENE_UNFINISHED;
}
