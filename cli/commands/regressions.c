#include "../command.h"

#include "framehouse/query.h"

static bool
run(Invocation *call, GError **error)
{
	g_autoptr(Selection) selection = NULL;
	int64_t limit = call->format == RENDER_ALIGNED ? 25 : 0;

	return option_count(call, "limit", &limit, error) &&
	       (selection = open_selection(call, call->arguments[0], error)) &&
	       print_result(call,
			    query_regressions(selection, option_given(call, "all"), limit, error));
}

const Command regressions_command = {
	.name = "regressions",
	.arguments = "[SELECTOR]",
	.summary = "list the open regressions, each with its culprit",
	.description =
		"Lists the changes for the worse that are neither undone, accepted nor dismissed,\n"
		"newest first. A line is an event: it names the last good and the first bad\n"
		"build, the clearest of the metrics that changed, and the top culprit.",
	.examples = "framehouse regressions\n"
		    "framehouse regressions workload=gears --all",
	.most_arguments = 1,
	.options =
		(const Option[]){
			{ "all", NULL, "list every change, whatever its direction and state" },
			NARROWING_OPTIONS,
			LIMIT_OPTION,
			{ 0 },
		},
	.run = run,
};
