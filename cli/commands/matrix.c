#include "../command.h"

#include "framehouse/layouts.h"

static bool
run(Invocation *call, GError **error)
{
	g_autoptr(Selection) selection = open_selection(call, call->arguments[0], error);
	g_autoptr(Table) matrix = selection ? query_matrix(selection, error) : NULL;

	return matrix &&
	       print_result(call, call->format == RENDER_ALIGNED ? matrix_as_grid(matrix)
								 : g_steal_pointer(&matrix));
}

const Command matrix_command = {
	.name = "matrix",
	.arguments = "[SELECTOR]",
	.summary = "show a build's state on every device and workload",
	.description =
		"Shows one build, the newest unless the selector names it. A cell is ok,\n"
		"regressed, failed, or missing if it ran in any of the five builds before. CSV\n"
		"and JSON have a row for each cell.\n\n"
		"With no build named, devices that share no build with the others are shown at\n"
		"their own newest.",
	.examples = "framehouse matrix\n"
		    "framehouse matrix build=b07",
	.most_arguments = 1,
	.options =
		(const Option[]){
			NARROWING_OPTIONS,
			{ 0 },
		},
	.run = run,
};
