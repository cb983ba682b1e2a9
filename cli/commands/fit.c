#include "../command.h"

#include <inttypes.h>

static bool
run(Invocation *call, GError **error)
{
	Store *store = open_warehouse(call, STORE_EXISTING, error);
	int64_t unfitted;

	if (!store)
		return false;
	if (option_given(call, "all")) {
		if (!track_refit_all(store, &refit_observer, error))
			return false;
		print_note("fitted every series again");
		return true;
	}
	if (!track_count_unfitted(store, &unfitted, error) || !track_update(store, error))
		return false;
	print_note("fitted the series of %" PRId64 " setup%s", unfitted, plural(unfitted));
	return true;
}

const Command fit_command = {
	.name = "fit",
	.arguments = "",
	.summary = "fit the series that a stopped writer left out of date",
	.description =
		"Every command that writes fits the series that it touched, once, at its end. If\n"
		"it is killed before that, the view `unfitted` lists them and readers warn, until\n"
		"the next write or this command.",
	.examples = "framehouse fit\n"
		    "framehouse fit --all",
	.options =
		(const Option[]){
			{ "all", NULL, "fit every series from scratch" },
			{ 0 },
		},
	.writes = true,
	.run = run,
};
