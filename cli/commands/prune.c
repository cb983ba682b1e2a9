#include "../results.h"

#include "framehouse/query.h"

static bool
read_limits(const Invocation *call, int64_t *keep_builds, char **before, GError **error)
{
	const char *text = option_text(call, "before");
	g_autoptr(GDateTime) time = text ? parse_time(text) : NULL;

	if (text && !time)
		return fail(error, ERROR_USAGE,
			    "--before takes a date such as 2024-03-05, not '%s'", text);
	if (!text && !call->argument_count && !option_given(call, "keep-builds"))
		return fail(
			error, ERROR_USAGE,
			"say which runs to prune: a selector, --before DATE or --keep-builds N");
	*before = time ? format_time(time) : NULL;
	return option_count(call, "keep-builds", keep_builds, error);
}

static bool
run(Invocation *call, GError **error)
{
	int64_t keep_builds = 0;
	g_autofree char *before = NULL;
	g_autoptr(Selection) selection = read_limits(call, &keep_builds, &before, error)
						 ? open_selection(call, call->arguments[0], error)
						 : NULL;
	g_autoptr(GArray) runs =
		selection ? query_prunable(selection, before, keep_builds, error) : NULL;

	if (runs && option_given(call, "dry-run"))
		return print_changed_runs(call, runs, "would prune");
	return runs && store_prune_runs(selection->store, runs, error) &&
	       print_changed_runs(call, runs, "pruned");
}

const Command prune_command = {
	.name = "prune",
	.arguments = "[SELECTOR]",
	.summary = "drop the detail of old runs, and keep their summaries and history",
	.description =
		"Drops the calls, GPU work items, counters, requests, samples and attachments of\n"
		"the runs that meet every condition given, and frees their space. Frames,\n"
		"summaries, measurements and history stay, so compare, explain and regressions\n"
		"still answer.",
	.examples = "framehouse prune --keep-builds 20\n"
		    "framehouse prune workload=gears --before 2024-01-01 --dry-run",
	.most_arguments = 1,
	.options =
		(const Option[]){
			{ "before", "DATE", "only runs captured, or else stored, before this" },
			{ "keep-builds", "N",
			  "spare the newest N builds of each setup and branch" },
			{ "dry-run", NULL, "only say which runs those are" },
			{ 0 },
		},
	.writes = true,
	.run = run,
};
