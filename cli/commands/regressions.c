#include "../command.h"

#include "framehouse/layouts.h"

static bool
run(Invocation *call, GError **error)
{
	g_autoptr(Selection) selection = NULL;
	int64_t limit = call->format == RENDER_ALIGNED ? 25 : 0;

	if (!option_count(call, "limit", &limit, error))
		return false;
	selection = open_selection(call, call->arguments[0], error);
	if (!selection)
		return false;

	g_autoptr(Table) events =
		query_regressions(selection, option_given(call, "all"), limit, error);

	if (!events)
		return false;
	if (call->format == RENDER_ALIGNED)
		return print_result(call, regressions_by_cause(events));
	return print_result(call, g_steal_pointer(&events));
}

const Command regressions_command = {
	.name = "regressions",
	.arguments = "[SELECTOR]",
	.summary = "list the open regressions, each with its culprit",
	.description =
		"Lists the changes for the worse that are neither undone, accepted nor dismissed,\n"
		"newest first. A line names the last good and the first bad build, what changed\n"
		"most, and the culprit. Events of one cause share a line, and a shift of all a\n"
		"device's workloads is one event. CSV and JSON have a row for each event.",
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
