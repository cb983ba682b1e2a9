#include "../results.h"

#include "framehouse/run_layouts.h"

static bool
run(Invocation *call, GError **error)
{
	WorkQuestion question = { .pattern = option_text(call, "kind"),
				  .frames = ALL_FRAMES,
				  .limit = call->format == RENDER_ALIGNED ? 25 : 0 };
	int by = WORK_BY_PAIR;

	if (!option_choice(call, "by", &by, error) ||
	    !option_frames(call, "frames", &question.frames, error) ||
	    !option_count(call, "limit", &question.limit, error))
		return false;
	question.by = (WorkGrouping)by;

	g_autoptr(Selection) selection = open_selection(call, call->arguments[0], error);

	return selection &&
	       print_result(call, layout_work(query_work(selection, &question, error)));
}

const Command work_command = {
	.name = "work",
	.arguments = "RUN",
	.summary = "rank a run's GPU passes, draws and shaders by their cost",
	.description =
		"Sums up the GPU work of a capture from u_trace, INTEL_MEASURE, Perfetto or\n"
		"RenderDoc: by pair of kind and shader, by either alone, or by the application's\n"
		"label. --by item lists single ones. Items nest, so each counts with its self\n"
		"time, which leaves out the work inside it.",
	.examples = "framehouse work 12\n"
		    "framehouse work 12 --by label --frames 1-\n"
		    "framehouse work game.pftrace --by item --kind draw",
	.least_arguments = 1,
	.most_arguments = 1,
	.implied_runs = 1,
	.options =
		(const Option[]){
			{ "by", "pair|kind|shader|label|item", "what a row is" },
			{ "kind", "REGEX", "only work of these kinds", 'k' },
			{ "frames", "N[-M]", "only work in these frames" },
			NARROWING_OPTIONS,
			LIMIT_OPTION,
			{ 0 },
		},
	.run = run,
};
