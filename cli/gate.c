#include "gate.h"

#include "output.h"
#include "results.h"

#include "framehouse/layouts.h"

#include <errno.h>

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

/* Frees @taken. The file is opened as a shell would open it, so it may be /dev/stdout. */
static bool
write_text(Invocation *call, const char *path, char *taken, GError **error)
{
	g_autofree char *text = taken;

	if (!require_not_an_input(call, path, error))
		return false;

	FILE *file = fopen(path, "w");
	bool written = file && fputs(text, file) >= 0;

	written = file && fclose(file) == 0 && written;
	return written || fail(error, ERROR_STORE, "cannot write %s: %s", path, g_strerror(errno));
}

static const char *
base_url(const Invocation *call)
{
	const char *url = option_given(call, "base-url") ? option_text(call, "base-url")
							 : g_getenv("FRAMEHOUSE_URL");

	return url && *url ? url : NULL;
}

/* A password in it would be published with the summary. */
bool
check_base_url(const Invocation *call, GError **error)
{
	const char *url = base_url(call);

	if (!url || !option_given(call, "markdown") ||
	    g_regex_match(fixed_regex("^https?://[^/?#@]+(/[^?#]*)?$"), url, 0, NULL))
		return true;
	return fail(
		error, ERROR_USAGE,
		"--base-url and FRAMEHOUSE_URL take an address such as https://perf.example/framehouse/, with no user, ? or #");
}

static bool
write_reports(Invocation *call, const Comparison *check, GError **error)
{
	const char *markdown = option_text(call, "markdown"), *junit = option_text(call, "junit");

	if (markdown &&
	    !write_text(call, markdown, check_as_markdown(check, base_url(call)), error))
		return false;
	return !junit || write_text(call, junit, check_as_junit(check), error);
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

bool
report_check(Invocation *call, const Comparison *check, GError **error)
{
	call->status = status_for(call, check_outcome(check));
	return write_reports(call, check, error) && print_check(call, check, error);
}
