#include "../command.h"

#include "framehouse/layouts.h"
#include "framehouse/merge.h"

static bool
one_run(Invocation *call, const char *argument, int64_t *id, GError **error)
{
	g_autoptr(Selection) selection = open_selection(call, argument, error);
	g_autoptr(Table) runs = selection ? selection_runs(selection, error) : NULL;

	if (!runs)
		return false;
	*id = table_integer(runs, 0, "id");
	return runs->rows == 1 ||
	       fail(error, ERROR_USAGE, "%s matches %zu runs; name one", argument, runs->rows);
}

static bool
run(Invocation *call, GError **error)
{
	g_autoptr(GPtrArray) runs = runs_new();
	int64_t cpu, gpu;

	if (!one_run(call, call->arguments[0], &cpu, error) ||
	    !one_run(call, call->arguments[1], &gpu, error))
		return false;

	g_autoptr(Selection) result = selection_new(call->session->warehouse);
	Run *merged = merge_runs(result->store, cpu, gpu, error);

	if (!merged)
		return false;
	g_ptr_array_add(runs, merged);
	if (!store_add_runs(result->store, runs, error))
		return false;
	if (!merged->is_new)
		print_note("these runs were merged before");
	result->run = merged->id;
	return print_result(call, layout_runs(query_runs(result, error)));
}

const Command merge_command = {
	.name = "merge",
	.arguments = "CPU_RUN GPU_RUN",
	.summary = "make one run from a CPU-only and a GPU-only replay",
	.description =
		"Timer queries inflate CPU times, so each is best measured in a replay of its\n"
		"own. This stores a new run with the labels and CPU times of the first and the\n"
		"GPU times and pixels of the second. Calls are joined on number and occurrence;\n"
		"replays of different traces are refused. Both runs stay as they are.",
	.examples = "framehouse merge 10 11",
	.least_arguments = 2,
	.most_arguments = 2,
	.writes = true,
	.run = run,
};
