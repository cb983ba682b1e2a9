/* The captures that an execution of glmark2 or vkmark gives. */
#include "scenes.h"
#include "suite.h"

#include "framehouse/fetched.h"

#define NS_PER_MS 1e6
#define FRAME_TIME_STEP_MS 0.001
#define NVIDIA_ID 0x10de

static const Scene *
scene_at(const Execution *execution, size_t index)
{
	return &g_array_index(execution->scenes, Scene, index);
}

static const char *
detail(const Execution *execution, Detail which)
{
	return execution->details[which] ? execution->details[which] : "";
}

/* vkmark prints it as one number. NVIDIA divides the bits in a way of its own. */
static char *
vulkan_driver_version(const Execution *execution)
{
	int64_t packed;

	if (!parse_integer(detail(execution, DETAIL_PACKED_DRIVER_VERSION), &packed) ||
	    packed < 0 || packed > UINT32_MAX)
		return g_strdup("");

	unsigned bits = (unsigned)packed;

	if (g_ascii_strtoull(detail(execution, DETAIL_VENDOR_ID), NULL, 16) == NVIDIA_ID)
		return g_strdup_printf("%u.%u.%02u", bits >> 22, (bits >> 14) & 0xff,
				       (bits >> 6) & 0xff);
	return g_strdup_printf("%u.%u.%u", bits >> 22, (bits >> 12) & 0x3ff, bits & 0xfff);
}

static GArray *
tags_of(const Execution *execution)
{
	g_autofree char *as_glxinfo =
		g_strconcat("OpenGL version string: ", detail(execution, DETAIL_GL_VERSION), NULL);
	g_autofree char *vulkan_version = vulkan_driver_version(execution);
	GArray *tags = glxinfo_tags(as_glxinfo);

	tags_set(&tags, "driver_version", vulkan_version);
	tags_set(&tags, "vendor", detail(execution, DETAIL_VENDOR));
	tags_set(&tags, "vendor_id", detail(execution, DETAIL_VENDOR_ID));
	tags_set(&tags, "renderer", detail(execution, DETAIL_RENDERER));
	tags_set(&tags, "benchmark_version", detail(execution, DETAIL_VERSION));
	tags_set(&tags, "surface_config", detail(execution, DETAIL_SURFACE_CONFIG));
	return tags;
}

/* The text names no executable, but the version of GL shows which kind it was. */
static const char *
suite_of(const Execution *execution)
{
	if (g_str_has_prefix(detail(execution, DETAIL_GL_VERSION), "OpenGL ES"))
		return "glmark2-es2";
	return execution->tool;
}

static Capture *
described_capture(const Execution *execution, const GArray *tags, const char *scene)
{
	Capture *capture = suite_capture_new(execution->format, suite_of(execution), scene);
	g_autofree char *size = g_strdup(detail(execution, DETAIL_SURFACE_SIZE));

	if (*size)
		capture->labels.text[LABEL_VARIANT] = intern(g_strdelimit(size, " ", '-'));
	tags_set_all(&capture->tags, tags);
	return capture;
}

/* The FPS is a whole number and the frame time has three decimals. This takes the finer. */
static double
rate_of(const Scene *scene)
{
	double fps = scene->figures[FIGURE_FPS], frame_ms = scene->figures[FIGURE_FRAME_TIME];

	if (isnan(frame_ms) || frame_ms == 0 || fabs(1000 / fps - frame_ms) <= FRAME_TIME_STEP_MS)
		return fps;
	return 1000 / frame_ms;
}

static void
measure_time(Capture *capture, const char *metric, double ms)
{
	capture_measure(capture, metric, round(ms * NS_PER_MS));
}

static void
record_scene(Capture *capture, const Scene *scene)
{
	if (scene->outcome == SCENE_UNFINISHED) {
		capture_degrade(capture, STATUS_INCOMPLETE, "the scene %s has no result",
				scene->name);
	} else if (scene->outcome == SCENE_FAILED) {
		capture_degrade(capture, STATUS_FAILED, "the scene %s failed: %s", scene->name,
				scene->cause ? scene->cause : "it could not be set up");
	} else {
		capture_measure(capture, "fps", rate_of(scene));
		measure_time(capture, "frame_cpu_user_ns", scene->figures[FIGURE_USER_TIME]);
		measure_time(capture, "frame_cpu_system_ns", scene->figures[FIGURE_SYSTEM_TIME]);
		measure_time(capture, "shader_compile_ns", scene->figures[FIGURE_SHADER_TIME]);
		capture_measure(capture, "monitor.cpu_busy_pct", scene->figures[FIGURE_CPU_BUSY]);
	}
}

/* glmark2 rounds each rate up to print it, but down to average it. */
double
execution_implied_score(const Execution *execution)
{
	double sum = 0;
	int count = 0;

	for (size_t i = 0; i < execution->scenes->len; i++) {
		if (scene_at(execution, i)->outcome == SCENE_RAN) {
			sum += scene_at(execution, i)->figures[FIGURE_FPS] - 1;
			count++;
		}
	}
	return count ? floor(sum / count) : NAN;
}

/* A score is a mean over the scenes, so another choice of them is another series. */
static const char *
version_of_score(const Execution *execution)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);

	for (size_t i = 0; i < execution->scenes->len; i++)
		if (scene_at(execution, i)->outcome != SCENE_UNSUPPORTED)
			g_ptr_array_add(names, (char *)scene_at(execution, i)->name);
	if (!names->len)
		return NULL;
	g_ptr_array_sort(names, compare_text_pointers);

	g_autofree char *list = g_strjoinv("\n", (char **)names->pdata);
	Hash hash = hash_bytes(list, strlen(list));

	return intern_printf("%u-scene%s-%.6s", names->len, plural(names->len), hash.digits);
}

static void
note_missing_scene(Capture *score, const Scene *scene)
{
	if (scene->outcome == SCENE_UNSUPPORTED)
		capture_diagnose(score, "unsupported_scene", 1,
				 "unsupported scenes give no run; the first is %s", scene->name);
	else if (scene->outcome != SCENE_RAN)
		capture_degrade(score,
				scene->outcome == SCENE_FAILED ? STATUS_FAILED : STATUS_INCOMPLETE,
				"the score lacks the scene %s", scene->name);
}

static void
record_score(Capture *capture, const Execution *execution, double score, bool is_cut)
{
	if (is_cut) {
		capture_degrade(capture, STATUS_INCOMPLETE, "it is cut off, and has no score");
	} else {
		capture->labels.text[LABEL_WORKLOAD_VERSION] = version_of_score(execution);
		if (capture->labels.text[LABEL_WORKLOAD_VERSION])
			capture_measure(capture, "score", score);
		else
			capture_degrade(capture, STATUS_FAILED, "no scene ran");
	}
	for (size_t i = 0; i < execution->scenes->len; i++)
		note_missing_scene(capture, scene_at(execution, i));
}

static bool
add_captures(const Execution *execution, double score, bool is_cut, GError **error)
{
	g_autoptr(GArray) tags = tags_of(execution);
	Capture *whole = described_capture(execution, tags, NULL);

	/* The score comes first, since `collect` gives the first result its monitors. */
	record_score(whole, execution, score, is_cut);
	if (!suite_add(execution->reading, whole, error))
		return false;
	for (size_t i = 0; i < execution->scenes->len; i++) {
		const Scene *scene = scene_at(execution, i);

		if (scene->outcome == SCENE_UNSUPPORTED)
			continue;

		Capture *capture = described_capture(execution, tags, scene->name);

		record_scene(capture, scene);
		if (!suite_add(execution->reading, capture, error))
			return false;
	}
	return true;
}

bool
execution_finish(Execution *execution, double score, bool is_cut, GError **error)
{
	g_auto(Execution) finished = *execution;

	*execution = execution_start(finished.reading, finished.format, finished.tool);
	return add_captures(&finished, score, is_cut, error);
}
