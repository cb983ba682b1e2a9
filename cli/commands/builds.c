#include "../command.h"

#include "framehouse/ingest.h"
#include "framehouse/layouts.h"
#include "framehouse/track.h"

static bool
reorder(const Invocation *call, Store *store, const char *branch, GError **error)
{
	const char *path = option_text(call, "list");
	int order = ORDER_BY_LIST;
	g_autoptr(Table) listed = NULL;

	if (!option_choice(call, "order", &order, error))
		return false;
	if (path ? order == ORDER_BY_VERSION : order == ORDER_BY_LIST)
		return fail(
			error, ERROR_USAGE,
			"--list goes with --order list or --order time, and the first needs it");
	return (!path || (listed = read_build_list(path, order == ORDER_BY_TIME, error))) &&
	       track_order_builds(store, branch, (BuildOrder)order, listed, error);
}

static bool
run(Invocation *call, GError **error)
{
	const char *named = option_text(call, "branch"), *start;
	bool ordering = option_given(call, "order") || option_given(call, "list");
	g_autoptr(Selection) selection = selection_new(
		open_warehouse(call, ordering ? STORE_CREATE : STORE_EXISTING, error));

	if (!selection->store || !option_branch_start(call, &start, error))
		return false;
	if (ordering && !named)
		named = DEFAULT_BRANCH;
	selection_set(selection, LABEL_BRANCH, named);
	named = selection_value(selection, LABEL_BRANCH);
	if (ordering && !reorder(call, selection->store, named, error))
		return false;
	if (start && !track_fork_branch(selection->store, named, option_text(call, "from-branch"),
					start, error))
		return false;
	return print_result(call, layout_builds(query_builds(selection, error)));
}

const Command builds_command = {
	.name = "builds",
	.arguments = "",
	.summary = "list the builds, order them, or say where a branch starts",
	.description =
		"Lists the builds of each branch, oldest first. They sort as versions do, and git\n"
		"hashes stay in the order they were first seen, until an order is given.\n\n"
		"A list has a build at the start of each line, oldest first, and may hold builds\n"
		"that are not measured yet. A build that it lacks stays out of every series.\n"
		"With --order time, builds sort by their first run, or by the time that follows\n"
		"each name in a list.",
	.examples = "framehouse builds\n"
		    "git rev-list --reverse --first-parent main | framehouse builds --list -\n"
		    "framehouse builds --branch mr-123 --from b07",
	.options =
		(const Option[]){
			{ "branch", "NAME", "the branch; for an order, else main" },
			{ "order", "version|time|list", "how its builds are ordered" },
			{ "list", "FILE", "its builds, or - for standard input" },
			{ "from", "BUILD", "the build that it starts from" },
			{ "from-branch", "NAME", "the branch of that build, if several have it" },
			{ 0 },
		},
	.writes = true,
	.run = run,
};
