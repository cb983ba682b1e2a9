#include "../command.h"

#include "framehouse/query.h"

static bool
run(Invocation *call, GError **error)
{
	g_autoptr(Selection) selection = open_selection(call, NULL, error);
	g_autoptr(Table) shader =
		selection ? query_shader(selection, call->arguments[0], error) : NULL;

	if (!shader || call->format != RENDER_ALIGNED)
		return print_result(call, g_steal_pointer(&shader));
	render_shader(shader, stdout);
	return true;
}

const Command shader_command = {
	.name = "shader",
	.arguments = "HASH",
	.summary = "show a shader's source, where it is used, and its cost over builds",
	.description =
		"Prints the sources of a program or of one of its shaders, the workloads and\n"
		"frames that use it, the time of its calls in each build, and the compiler's\n"
		"statistics of it. Any start of the hash will do that no other has. A shader that\n"
		"has only statistics is named as in their file.\n\n"
		"Sources come from a trace: give it to ingest, or let collect store it.",
	.examples = "framehouse shader 3f9c2ab0\n"
		    "framehouse shader 3f9c --device eve --format json",
	.least_arguments = 1,
	.most_arguments = 1,
	.options = (const Option[]){ NARROWING_OPTIONS, { 0 } },
	.run = run,
};
