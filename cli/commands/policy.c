#include "../command.h"

#include "framehouse/track.h"

static bool
run(Invocation *call, GError **error)
{
	const char *path = call->arguments[0];
	g_autoptr(Table) wanted = path ? policy_read(path, error) : NULL;
	Store *store = wanted || !path
			       ? open_warehouse(call, path ? STORE_CREATE : STORE_EXISTING, error)
			       : NULL;
	Table *policy = store && (!wanted || track_set_policy(store, wanted, error))
				? track_policy(store, error)
				: NULL;

	if (policy && !policy->rows)
		table_note(
			policy,
			"no rules: every threshold is %g%%, and a metric's name says which way is better",
			DEFAULT_THRESHOLD_PCT);
	if (policy)
		table_hide_empty(policy);
	return print_result(call, policy);
}

const Command policy_command = {
	.name = "policy",
	.arguments = "[FILE]",
	.summary = "show the thresholds and directions, or load them from JSON",
	.description =
		"Shows the policy: thresholds, directions, warm-up and what is ignored. Given a\n"
		"JSON file, it replaces the policy and fits every series again. The policy is\n"
		"kept in the warehouse, so that views and commands agree.",
	.examples = "framehouse policy\n"
		    "framehouse policy policy.json",
	.most_arguments = 1,
	.writes = true,
	.run = run,
};
