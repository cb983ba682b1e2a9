/*
 * gfxreconstruct's replayer, for captures of Vulkan. Every version prints a frame rate. Newer ones
 * write each frame's time to a file, but only on reaching the end of a range that they were given.
 */
#include "../worker.h"

#include <inttypes.h>

#define FILE_SWITCH "--measurement-file"
#define RANGE_SWITCH "--measurement-frame-range"
#define SHORT_RANGE_SWITCH "--mfr"

/* Frames count from 1, and the first one loads the capture's state. */
#define FIRST_STEADY_FRAME 2

enum {
	BENCHMARK,
	FRAME_TIMES
};

/* Both take frame times if they can, which costs nothing. The second insists on them. */
static const Measure measures[] = {
	[BENCHMARK] = { "benchmark", "benchmark", "" },
	[FRAME_TIMES] = { "frame-times", "benchmark", "" },
	{ 0 },
};

static GraphicsApi
api(G_GNUC_UNUSED const TraceFile *trace)
{
	return API_VULKAN;
}

/* gfxrecon-info is installed beside the replayer. It reads the whole capture, which takes time. */
static bool
count_frames(Worker *worker, const Task *task, GError **error)
{
	g_autofree char *command = g_strdup_printf(
		"PATH=$(dirname \"$(command -v %s)\"):$PATH gfxrecon-info " TRACE_PLACEHOLDER,
		task->workload->program);
	g_autofree char *info =
		worker_ask_within(worker, task, command, task->workload->timeout_ns, error);

	if (!info)
		return false;

	g_auto(GStrv) parts = g_regex_split_simple("Total frames: (\\d+)", info, G_REGEX_RAW, 0);

	if (g_strv_length(parts) < 2 || !parse_integer(parts[1], &worker->staged_frames) ||
	    worker->staged_frames > MAX_FRAMES) {
		worker->staged_frames = 0;
		return fail(error, ERROR_DEVICE, "gfxrecon-info did not say how many frames %s has",
			    task->trace->name);
	}
	return true;
}

static bool
has_own_range(const Recipe *recipe)
{
	return strstr(recipe->command, " " RANGE_SWITCH) ||
	       strstr(recipe->command, " " SHORT_RANGE_SWITCH);
}

static bool
ask_for_frame_times(Worker *worker, Task *task, GError **error)
{
	if (has_own_range(task->recipe)) {
		task->switches = FILE_SWITCH " " OUTPUT_PLACEHOLDER;
		return true;
	}
	if (!worker->staged_frames && !count_frames(worker, task, error)) {
		g_prefix_error(error, "without " RANGE_SWITCH
				      " in \"arguments\", the frames must be counted: ");
		return false;
	}

	int64_t frames = worker->staged_frames;

	task->switches = texts_printf(
		&worker->texts, RANGE_SWITCH " %d-%" PRId64 " " FILE_SWITCH " " OUTPUT_PLACEHOLDER,
		frames < FIRST_STEADY_FRAME ? 1 : FIRST_STEADY_FRAME, frames + 1);
	return true;
}

static bool
prepare(Worker *worker, Task *task, GError **error)
{
	if (task->recipe->instrument)
		return true;

	g_autofree char *help = ask_for_help(worker, task, error);

	if (!help)
		return false;
	if (strstr(help, FILE_SWITCH))
		return ask_for_frame_times(worker, task, error);
	/* Without any help the program is missing, and the replay will say so. */
	if (*help && task->recipe->measure == &measures[FRAME_TIMES])
		return fail(error, ERROR_DEVICE,
			    "its gfxrecon-replay has no " FILE_SWITCH " and so gives no frame "
			    "times; install a newer one, or measure \"overlay\"");
	return true;
}

const Replayer gfxrecon_replayer = {
	.name = "gfxrecon-replay",
	.magic = "GFXR",
	.program_key = "gfxrecon_replay",
	.program = "gfxrecon-replay",
	.measures = measures,
	.plain_switches = "",
	.abilities = CAN_PRESENT_WITH_VULKAN,
	.api = api,
	.prepare = prepare,
};
