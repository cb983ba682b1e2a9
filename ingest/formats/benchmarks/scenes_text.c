/*
 * What glmark2 and vkmark print. A scene's title is printed before it runs and its result after, so
 * a driver's messages can come between the two.
 */
#include "lines.h"
#include "scenes.h"

#define BANNER "(?:^|\\h)(glmark2|vkmark)\\h+(\\d{4}\\.\\d\\d\\S*)\\h*$"
#define SCORE "\\b(glmark2|vkmark)\\h+Score:\\h*(\\S*)(\\h?)"
#define OPTION "[\\w-]+=[^:\\r\\n]{0,1024}+"
#define TITLE "(\\[[\\w-]+\\]\\h+(?:<default>|" OPTION "(?::" OPTION ")*)):"
#define RATE "\\bFPS:\\h*\\S+\\h+FrameTime:"

static const char *const figure_patterns[FIGURE_COUNT] = {
	[FIGURE_FPS] = "\\bFPS:\\h*(\\S*)",
	[FIGURE_FRAME_TIME] = "\\bFrameTime:\\h*(\\S*)",
	[FIGURE_USER_TIME] = "\\(User:\\h*(\\S*)",
	[FIGURE_SYSTEM_TIME] = "\\bSystem:\\h*(\\S*)",
	[FIGURE_CPU_BUSY] = "\\bCpuBusy:\\h*([^\\s%]*)",
	[FIGURE_SHADER_TIME] = "\\bShaderCompTime:\\h*(\\S*)",
};

static const char *const detail_patterns[DETAIL_COUNT] = {
	[DETAIL_VENDOR] = "\\bGL_VENDOR:(.*)",
	[DETAIL_RENDERER] = "\\b(?:GL_RENDERER|Device Name):(.*)",
	[DETAIL_GL_VERSION] = "\\bGL_VERSION:(.*)",
	[DETAIL_SURFACE_CONFIG] = "\\bSurface Config:(.*)",
	[DETAIL_SURFACE_SIZE] = "\\bSurface Size:(.*)",
	[DETAIL_VENDOR_ID] = "\\bVendor ID:(.*)",
	[DETAIL_PACKED_DRIVER_VERSION] = "\\bDriver Version:(.*)",
};

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(
		head, "={20}[^=\\r\\n]{0,8}\\R+.*\\b(glmark2|vkmark)\\W+\\d{4}\\.\\d\\d|" TITLE
		      "\\h*" RATE);
}

static bool
has_begun(const Execution *execution)
{
	return execution->details[DETAIL_VERSION] || execution->scenes->len;
}

static void
set_tool(Execution *execution, const char *name)
{
	execution->tool = g_ascii_strcasecmp(name, "vkmark") == 0 ? "vkmark" : "glmark2";
}

static bool
read_banner(Execution *execution, char **fields, GError **error)
{
	if (has_begun(execution) && !execution_finish(execution, NAN, true, error))
		return false;
	set_tool(execution, fields[1]);
	execution->details[DETAIL_VERSION] = texts_keep(&execution->texts, fields[2]);
	return true;
}

static bool
read_score(Execution *execution, char **fields, bool ended, GError **error)
{
	int64_t score;

	set_tool(execution, fields[1]);
	if (!ended && !*fields[3]) /* it may have had more digits */
		return true;
	if (!parse_integer(fields[2], &score) || score < 0)
		return input_fail(execution->reading->input, error, "'%.40s' is not a score",
				  fields[2]);
	return execution_finish(execution, (double)score, false, error);
}

static void
read_details(Execution *execution, const char *text)
{
	for (Detail detail = 0; detail < DETAIL_COUNT; detail++) {
		g_auto(GStrv) fields =
			detail_patterns[detail] ? line_fields(text, detail_patterns[detail]) : NULL;

		if (fields)
			execution->details[detail] =
				texts_keep(&execution->texts, g_strstrip(fields[1]));
	}
}

static bool
read_figures(Execution *execution, const char *text, bool ended, GError **error)
{
	if (!head_matches(text, "(\\hms|%)\\h*$"))
		return !ended || input_fail(execution->reading->input, error,
					    "the scene's result does not end in a unit");
	for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
		g_auto(GStrv) fields = line_fields(text, figure_patterns[figure]);

		if (fields && !execution_parse_figure(execution, figure, fields[1], error))
			return false;
	}
	return execution_end_scene(execution, SCENE_RAN, error);
}

/* @text may be the result of the open scene, or someone else's message. */
static bool
read_result(Execution *execution, const char *text, bool ended, GError **error)
{
	g_auto(GStrv) exception = line_fields(text, "\\bFailed with exception:\\h*(.*)");

	if (exception)
		execution_open_scene(execution)->cause =
			texts_keep(&execution->texts, exception[1]);
	if (exception || head_matches(text, "(^|\\h)Set up failed\\h*$"))
		return execution_end_scene(execution, SCENE_FAILED, error);
	if (head_matches(text, "^\\h*Unsupported\\h*$"))
		return execution_end_scene(execution, SCENE_UNSUPPORTED, error);
	if (head_matches(text, "^\\h*Validation: (Success|Failure|Unknown)"))
		return execution_end_scene(execution, SCENE_RAN, error);
	if (head_matches(text, "^\\h*FPS:|\\b(FrameTime|ShaderCompTime):"))
		return read_figures(execution, text, ended, error);
	return true;
}

static bool
read_line(Execution *execution, const Line *line, GError **error)
{
	g_auto(GStrv) banner = line_fields(line->text, BANNER);
	g_auto(GStrv) score = line_fields(line->text, SCORE);
	g_auto(GStrv) scene = line_fields(line->text, TITLE "(.*)");

	if (banner)
		return read_banner(execution, banner, error);
	if (score)
		return read_score(execution, score, line->ended, error);
	if (scene)
		return execution_begin_scene(execution, scene[1], error) &&
		       read_result(execution, scene[2], line->ended, error);
	if (execution_open_scene(execution))
		return read_result(execution, line->text, line->ended, error);
	if (head_matches(line->text, RATE))
		return input_fail(execution->reading->input, error, "the result names no scene");
	if (!execution->scenes->len && line->ended)
		read_details(execution, line->text);
	return true;
}

static bool
read_output(Reading *reading, GError **error)
{
	g_auto(Execution) execution = execution_start(reading, "scenes", NULL);
	Line line;

	while (next_plain_line(reading->input, &line))
		if (!read_line(&execution, &line, error))
			return false;
	return !has_begun(&execution) || execution_finish(&execution, NAN, true, error);
}

const Format scenes_text_format = { "log of glmark2 or vkmark", recognise, read_output };
