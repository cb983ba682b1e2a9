#include "../results.h"

static bool
run(Invocation *call, GError **error)
{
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
	.description = "Deletes runs for good. A selector that matches more than one needs --yes.\n"
		       "'framehouse exclude' sets a run aside and keeps it.",
	.examples = "framehouse delete 12 13\n"
		    "framehouse delete build=b01 --yes",
	.least_arguments = 1,
	.most_arguments = ANY_NUMBER,
	.options =
		(const Option[]){
			{ "yes", NULL, "delete all the runs that a selector matches" },
			{ "dry-run", NULL, "only say which runs those are" },
			{ 0 },
		},
	.writes = true,
	.run = run,
};
