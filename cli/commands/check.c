#include "../results.h"

#include "framehouse/layouts.h"

#include <errno.h>

/* What "git bisect run" takes for a commit that cannot be judged. */
#define BISECT_SKIP 125

static int
status_for(const Invocation *call, CheckOutcome outcome)
{
	if (outcome == CHECK_PASSED)
		return EXIT_DONE;
	if (outcome == CHECK_REGRESSED)
		return EXIT_CHECK_FAILED;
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
write_reports(const Invocation *call, const Comparison *check, GError **error)
{
	const char *markdown = option_text(call, "markdown"), *junit = option_text(call, "junit");

	if (markdown && !write_text(markdown, check_as_markdown(check), error))
		return false;
	return !junit || write_text(junit, check_as_junit(check), error);
}

/* People get the verdict and the findings, and programs every row. */
static bool
print_check(Invocation *call, const Comparison *check, GError **error)
{
	g_autofree char *headline = check_headline(check), *safe = printable(headline);

	if (call->format != RENDER_ALIGNED) {
		print_note("%s", headline);
		return print_limited(call, check_table(check, NULL), 0, error);
	}
	puts(safe);
	return print_limited(call, check_findings(check), 25, error);
}

static bool
run(Invocation *call, GError **error)
{
	const char *pinned = option_text(call, "baseline");
	g_autoptr(Selection) selection = NULL, baseline = NULL;

	if (option_given(call, "bisect"))
		call->failure_status = BISECT_SKIP;
	if (pinned && !open_sides(call, pinned, call->arguments[0], &baseline, &selection, error))
		return false;
	if (!pinned)
		selection = open_selection(call, call->arguments[0], error);
	if (!selection)
		return false;

	g_autoptr(Comparison) check =
		query_check(selection, baseline, option_text(call, "metric"), error);

	if (!check)
		return false;
	call->status = status_for(call, check_outcome(check));
	return write_reports(call, check, error) && print_check(call, check, error);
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
			{ "baseline", "SELECTOR", "compare with these runs" },
			{ "metric", "REGEX", "only these metrics", 'm' },
			{ "strict", NULL, "exit with 5 where it is undecided" },
			{ "bisect", NULL, "exit with 0 if good, 1 if worse, and else 125" },
			{ "markdown", "FILE", "write a summary for a merge request" },
			{ "junit", "FILE", "write JUnit XML" },
			NARROWING_OPTIONS,
			LIMIT_OPTION,
			{ 0 },
		},
	.run = run,
};
