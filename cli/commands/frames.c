#include "../results.h"

#include "framehouse/run_layouts.h"

static bool
run(Invocation *call, GError **error)
{
	/* The first choice of --sort. The others are numbered as the clocks are. */
	enum {
		IN_ORDER
	};
	const char *stream = option_text(call, "stream");
	FrameRange range = ALL_FRAMES;
	int64_t warmup_ns = 0;
	int sort = -1;

	if (!option_frames(call, "frames", &range, error) ||
	    !option_choice(call, "sort", &sort, error) ||
	    !option_duration(call, "warmup", NS_PER_SECOND, &warmup_ns, error))
		return false;

	g_autoptr(Selection) selection = open_selection(call, call->arguments[0], error);
	Clock clock = sort < 0 ? CLOCK_EITHER : (Clock)sort;

	if (!selection)
		return false;
	if (option_given(call, "stats") || option_given(call, "warmup")) {
		const FrameRange *asked = option_given(call, "frames") ? &range : NULL;
		Table *statistics =
			query_frame_statistics(selection, stream, asked, warmup_ns, error);

		return print_result(call, layout_frames(statistics));
	}

	Table *frames =
		query_frames(selection, stream, range, sort == IN_ORDER ? NULL : &clock, error);

	return print_limited(call, layout_frames(frames), 25, error);
}

const Command frames_command = {
	.name = "frames",
	.arguments = "RUN",
	.summary = "rank a run's frames, or give their statistics",
	.description =
		"Lists a run's frames, slowest first. With --stats it gives the frame rate,\n"
		"percentiles, lows and stutter instead; a replay's first frame is then left out\n"
		"as start-up, unless --frames asks for it.",
	.examples = "framehouse frames 12 --sort gpu --limit 5\n"
		    "framehouse frames 12 --stats --frames 10-",
	.least_arguments = 1,
	.most_arguments = 1,
	.implied_runs = 1,
	.options =
		(const Option[]){
			{ "sort", "frame|cpu|gpu|wall", "in order, or slowest first on a clock",
			  's' },
			{ "frames", "N[-M]", "only these frames" },
			{ "stream", "REGEX", "these streams, in place of the measured one" },
			{ "stats", NULL, "give statistics" },
			{ "warmup", "TIME", "give statistics without the first TIME" },
			NARROWING_OPTIONS,
			LIMIT_OPTION,
			{ 0 },
		},
	.run = run,
};
