/* How the commands that pass or fail a build end. */
#pragma once

#include "command.h"

#include "framehouse/comparison.h"

/* What "git bisect run" takes for a commit that cannot be judged. */
#define BISECT_SKIP 125

// clang-format off
#define GATE_OPTIONS \
	{ "baseline", "SELECTOR", "compare with these runs" }, \
	{ "metric", "REGEX", "only these metrics", 'm' }, \
	{ "strict", NULL, "exit with 5 where it is undecided" }, \
	{ "markdown", "FILE", "write a summary for a merge request" }, \
	{ "base-url", "URL", "link that to this server; else $FRAMEHOUSE_URL" }, \
	{ "junit", "FILE", "write JUnit XML" }
// clang-format on

/* So that a long job can refuse a bad address before it starts. */
bool check_base_url(const Invocation *call, GError **error);

/* Sets the exit status, writes the files that are asked for, and prints the result. */
bool report_check(Invocation *call, const Comparison *check, GError **error);
