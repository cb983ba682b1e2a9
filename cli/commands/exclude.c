#include "../results.h"

static bool
run(Invocation *call, GError **error)
{
	bool excluded = !option_given(call, "undo");
	g_autoptr(GArray) runs = open_stored_runs(call, error);

	return runs &&
	       store_exclude_runs(call->session->warehouse, runs, excluded,
				  excluded ? option_text(call, "note") : NULL, error) &&
	       print_changed_runs(call, runs, excluded ? "excluded" : "took back");
}

const Command exclude_command = {
	.name = "exclude",
	.arguments = "SELECTOR...",
	.summary = "set runs aside without deleting them",
	.description =
		"Keeps runs out of every series, and of every comparison that does not name them\n"
		"by id. They stay stored, and --undo takes them back.",
	.examples = "framehouse exclude 12 --note 'the fan had failed'\n"
		    "framehouse exclude 12 --undo",
	.least_arguments = 1,
	.most_arguments = ANY_NUMBER,
	.options =
		(const Option[]){
			{ "note", "TEXT", "why" },
			{ "undo", NULL, "let them count again" },
			{ 0 },
		},
	.writes = true,
	.run = run,
};
