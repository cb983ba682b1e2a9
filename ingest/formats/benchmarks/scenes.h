/* One execution of glmark2 or vkmark, in whichever form it was saved. */
#pragma once

#include "../../format.h"

/* In the order in which glmark2 writes them. Times are in milliseconds. */
typedef enum {
	FIGURE_FPS,
	FIGURE_FRAME_TIME,
	FIGURE_USER_TIME,
	FIGURE_SYSTEM_TIME,
	FIGURE_CPU_BUSY,
	FIGURE_SHADER_TIME,
	FIGURE_COUNT,
} Figure;

/* The same for what precedes the scenes. Only vkmark gives the last two. */
typedef enum {
	DETAIL_COMMAND,
	DETAIL_EXECUTABLE,
	DETAIL_VERSION,
	DETAIL_VENDOR,
	DETAIL_RENDERER,
	DETAIL_GL_VERSION,
	DETAIL_SURFACE_CONFIG,
	DETAIL_SURFACE_SIZE,
	DETAIL_VENDOR_ID,
	DETAIL_PACKED_DRIVER_VERSION,
	DETAIL_COUNT,
} Detail;

/* As the elements of glmark2's XML are called. */
extern const char *const figure_names[FIGURE_COUNT];
extern const char *const detail_names[DETAIL_COUNT];

typedef enum {
	SCENE_UNFINISHED,
	SCENE_RAN,
	SCENE_FAILED,
	SCENE_UNSUPPORTED,
} SceneOutcome;

typedef struct {
	const char *name; /* as --benchmark takes it: "shading:shading=phong" */
	SceneOutcome outcome;
	const char *cause;	      /* of a failure, or NULL */
	double figures[FIGURE_COUNT]; /* NAN where none is given */
} Scene;

typedef struct {
	Reading *reading;
	const char *format;
	Texts texts;
	const char *tool; /* "glmark2", "vkmark", or NULL while that is unknown */
	const char *details[DETAIL_COUNT];
	GArray *scenes;
} Execution;

/* scenes.c */
Execution execution_start(Reading *reading, const char *format, const char *tool);
void execution_release(Execution *execution);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Execution, execution_release)

/* Adds an unfinished scene, from a @title such as "[shading] shading=phong". */
bool execution_begin_scene(Execution *execution, const char *title, GError **error);

/* The latest scene, unless it has ended. The next functions need one. */
Scene *execution_open_scene(const Execution *execution);
bool execution_set_figure(Execution *execution, Figure figure, double value, GError **error);
bool execution_parse_figure(Execution *execution, Figure figure, const char *text, GError **error);
bool execution_end_scene(Execution *execution, SceneOutcome outcome, GError **error);

/* Of a status in glmark2's files; SCENE_UNFINISHED for any other word. */
SceneOutcome outcome_of_status(const char *status);

/* scene_runs.c */

/* What glmark2 prints as the score, which its files leave out. NAN without each scene's FPS. */
double execution_implied_score(const Execution *execution);

/*
 * Adds a capture for the @score, which may be NAN, and one for each scene. Leaves @execution ready
 * for another.
 */
bool execution_finish(Execution *execution, double score, bool is_cut, GError **error);
