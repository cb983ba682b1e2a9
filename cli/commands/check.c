#include "../results.h"

#include "framehouse/query.h"

#include <errno.h>

/* What "git bisect run" takes for a commit that cannot be judged. */
#define BISECT_SKIP 125

static int
status_for(const Invocation *call, CheckOutcome outcome)
{
	if (outcome == CHECK_PASSED || outcome == CHECK_REGRESSED)
		return outcome == CHECK_PASSED ? EXIT_DONE : EXIT_CHECK_FAILED;
	if (option_given(call, "bisect"))
		return BISECT_SKIP;
	if (outcome == CHECK_INCOMPLETE)
		return EXIT_CHECK_FAILED;
	return option_given(call, "strict") ? EXIT_UNDECIDED : EXIT_DONE;
}

/* Takes @text. The file is opened as a shell would open it, so it may be /dev/stdout. */
static bool
write_text(const char *path, char *text, GError **error)
{
	FILE *file = fopen(path, "w");
	bool written = file && fputs(text, file) >= 0;

	written = file && fclose(file) == 0 && written;
	g_free(text);
	return written || fail(error, ERROR_STORE, "cannot write %s: %s", path, g_strerror(errno));
}

static bool
run(Invocation *call, GError **error)
{
	const char *pinned = option_text(call, "baseline"),
		   *markdown = option_text(call, "markdown"), *junit = option_text(call, "junit");
	g_autoptr(Selection) selection = NULL, baseline = NULL;
	g_autoptr(Table) result = NULL;
	CheckOutcome outcome;

	if (option_given(call, "bisect"))
		call->failure_status = BISECT_SKIP;
	if (!(selection = open_selection(call, call->arguments[0], error)) ||
	    (pinned && !(baseline = open_selection(call, pinned, error))) ||
	    !(result = query_check(selection, baseline, option_text(call, "metric"), &outcome,
				   error)))
		return false;
	call->status = status_for(call, outcome);
	return (!markdown || write_text(markdown, check_as_markdown(result, outcome), error)) &&
	       (!junit || write_text(junit, check_as_junit(result), error)) &&
	       print_limited(call, g_steal_pointer(&result), 25, error);
}

const Command check_command = {
	.name = "check",
	.arguments = "build=NAME",
	.summary = "pass or fail a build, for CI",
	.description =
		"Exits with 1 if a metric of the build is significantly worse, or if a setup that\n"
		"the baseline ran has failed or is missing. Where more repetitions are needed it\n"
		"says so and passes. Having nothing to check is an error.\n\n"
		"The baseline is each series' level before the build, or at the build that its\n"
		"branch starts from. A pinned baseline also catches slow creep.",
	.examples =
		"framehouse check build=b07\n"
		"framehouse check build=b06 --baseline build=b05 --junit check.xml --markdown check.md",
	.least_arguments = 1,
	.most_arguments = 1,
	.options =
		(const Option[]){
			{ "baseline", "SELECTOR", "compare with these runs" },
			{ "metric", "REGEX", "only these metrics", 'm' },
			{ "strict", NULL, "exit with 5 where more repetitions are needed" },
			{ "bisect", NULL, "exit with 0 if good, 1 if worse, and else 125" },
			{ "markdown", "FILE", "write a summary for a merge request" },
			{ "junit", "FILE", "write JUnit XML" },
			NARROWING_OPTIONS,
			LIMIT_OPTION,
			{ 0 },
		},
	.run = run,
};
