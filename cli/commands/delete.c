#include "../results.h"

#include "framehouse/api_trace.h"
#include "framehouse/query.h"

static bool
delete_traces(Invocation *call, GError **error)
{
	if (call->argument_count > 1)
		return fail(error, ERROR_USAGE, "--traces takes one selector");

	g_autoptr(Selection) selection = open_selection(call, call->arguments[0], error);
	g_autoptr(GArray) traces = selection && require_only_workloads(selection, error)
					   ? query_traces(selection, error)
					   : NULL;
	bool dry_run = option_given(call, "dry-run");

	if (!traces)
		return false;
	if (!traces->len)
		return fail(error, ERROR_USAGE, "no trace is stored for %s", call->arguments[0]);
	if (!dry_run && !store_delete_traces(selection->store, traces, error))
		return false;
	print_note("%s %u trace%s", dry_run ? "would delete" : "deleted", traces->len,
		   plural(traces->len));
	return true;
}

static bool
run(Invocation *call, GError **error)
{
	if (option_given(call, "traces"))
		return delete_traces(call, error);

	g_autoptr(GArray) runs = open_stored_runs(call, error);

	if (!runs)
		return false;
	if (option_given(call, "dry-run"))
		return print_changed_runs(call, runs, "would delete");
	if (runs->len > call->argument_count && !option_given(call, "yes"))
		return fail(
			error, ERROR_USAGE,
			"that is %u runs, which cannot be brought back; add --yes to delete them",
			runs->len);
	return store_delete_runs(call->session->warehouse, runs, error) &&
	       print_changed_runs(call, runs, "deleted");
}

const Command delete_command = {
	.name = "delete",
	.arguments = "SELECTOR...",
	.summary = "delete runs, and free their space",
	.description =
		"Deletes runs for good. A selector that matches more than one needs --yes.\n"
		"'framehouse exclude' sets a run aside and keeps it. What is stored of a trace\n"
		"goes with the last run of its workload's version.",
	.examples = "framehouse delete 12 13\n"
		    "framehouse delete build=b01 --yes",
	.least_arguments = 1,
	.most_arguments = ANY_NUMBER,
	.options =
		(const Option[]){
			{ "yes", NULL, "delete all the runs that a selector matches" },
			{ "traces", NULL, "delete the workload's traces, and keep its runs" },
			{ "dry-run", NULL, "only say which runs those are" },
			{ 0 },
		},
	.writes = true,
	.run = run,
};
