#include "../results.h"

#include "framehouse/layouts.h"

static bool
run(Invocation *call, GError **error)
{
	g_autoptr(Selection) selection = open_selection(call, call->arguments[0], error);

	return selection &&
	       print_limited(call, layout_runs(query_runs(selection, error)), 0, error);
}

const Command runs_command = {
	.name = "runs",
	.arguments = "[SELECTOR]",
	.summary = "list the stored runs",
	.description =
		"Lists runs, oldest first. A selector is KEY=VALUE terms with commas between,\n"
		"where a KEY is device, workload, workload_version, variant, mode, branch, build,\n"
		"status or any tag.",
	.examples = "framehouse runs\n"
		    "framehouse runs workload=desktop,build=b07",
	.most_arguments = 1,
	.options =
		(const Option[]){
			NARROWING_OPTIONS,
			LIMIT_OPTION,
			{ 0 },
		},
	.run = run,
};
