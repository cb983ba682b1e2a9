#include "../gate.h"

static bool
run(Invocation *call, GError **error)
{
	const char *pinned = option_text(call, "baseline");
	g_autoptr(Selection) selection = NULL, baseline = NULL;

	if (option_given(call, "bisect"))
		call->failure_status = BISECT_SKIP;
	if (!check_base_url(call, error))
		return false;
	if (pinned && !open_sides(call, pinned, call->arguments[0], &baseline, &selection, error))
		return false;
	if (!pinned)
		selection = open_selection(call, call->arguments[0], error);
	if (!selection)
		return false;

	g_autoptr(Comparison) check =
		query_check(selection, baseline, option_text(call, "metric"), error);

	return check && report_check(call, check, error);
}

const Command check_command = {
	.name = "check",
	.arguments = "build=NAME",
	.summary = "pass or fail a build, for CI",
	.description =
		"Exits with 1 if a total, a function or a program of the build is significantly\n"
		"worse, or if a setup that ran before has failed or is missing. It passes when\n"
		"nothing is suspicious, and says how small a change it would have seen. What is\n"
		"suspicious it names, and is then undecided. Having nothing to check is an error.\n\n"
		"The baseline is each series' level before the build, or at the build that its\n"
		"branch starts from. A pinned baseline also catches slow creep.",
	.examples =
		"framehouse check build=b07\n"
		"framehouse check build=b06 --baseline build=b05 --junit check.xml --markdown check.md",
	.least_arguments = 1,
	.most_arguments = 1,
	.options =
		(const Option[]){
			GATE_OPTIONS,
			{ "bisect", NULL, "exit with 0 if good, 1 if worse, and else 125" },
			NARROWING_OPTIONS,
			LIMIT_OPTION,
			{ 0 },
		},
	.run = run,
};
