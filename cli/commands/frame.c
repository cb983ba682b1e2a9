#include "../results.h"

#include "framehouse/run_layouts.h"

static bool
run(Invocation *call, GError **error)
{
	FrameQuestion question = { .pattern = option_text(call, "function") };

	if (!frame_range_parse(call->arguments[1], &question.frames, error) ||
	    !option_duration(call, "min-cpu", 1, &question.least_cpu_ns, error) ||
	    !option_duration(call, "min-gpu", 1, &question.least_gpu_ns, error))
		return false;

	g_autoptr(Selection) selection = open_selection(call, call->arguments[0], error);
	g_autoptr(Selection) other = NULL;

	if (!selection)
		return false;
	if (call->arguments[2]) {
		other = open_selection(call, call->arguments[2], error);
		if (!other)
			return false;
	}

	Table *calls = query_frame(selection, other, &question, error);

	return print_limited(call, layout_filled_columns(calls), 0, error);
}

const Command frame_command = {
	.name = "frame",
	.arguments = "RUN N[-M] [RUN2]",
	.summary = "list the calls of some frames, in one run or two",
	.description =
		"Lists the calls of a frame in order, with their times as captured. Two runs are\n"
		"joined on call number and occurrence, and a call is listed if it reaches every\n"
		"threshold in either of them.",
	.examples = "framehouse frame 12 7\n"
		    "framehouse frame 12 7-9 15 --min-cpu 10us",
	.least_arguments = 2,
	.most_arguments = 3,
	.implied_runs = 1,
	.options =
		(const Option[]){
			{ "function", "REGEX", "only calls of these functions", 'f' },
			{ "min-cpu", "TIME", "only calls with this much CPU time" },
			{ "min-gpu", "TIME", "only calls with this much GPU time" },
			NARROWING_OPTIONS,
			LIMIT_OPTION,
			{ 0 },
		},
	.run = run,
};
