#include "../many_runs.h"

#include <inttypes.h>

static bool
run(Invocation *call, GError **error)
{
	Store *store = open_live_warehouse(call, error);
	g_autoptr(GArray) ids = NULL;
	int64_t whole;

	if (!store || !choose_runs(call, store, call->arguments, &ids, error))
		return false;

	Table *problems = store_verify(store, &(RunChoice){ ids, print_progress }, &whole, error);

	if (!problems)
		return false;
	table_note(problems, "%" PRId64 " whole run%s, %zu problem%s", whole, plural(whole),
		   problems->rows, plural((int64_t)problems->rows));
	if (problems->rows)
		call->status = EXIT_STORE_OR_DEVICE;
	return print_result(call, problems);
}

const Command verify_command = {
	.name = "verify",
	.arguments = "[RUN...]",
	.summary = "check that the stored runs are whole",
	.description =
		"Reads every run, or those named, and lists the damaged ones; the exit status is\n"
		"then 4. Calls, frames, summaries and other detail must match the checksums taken\n"
		"when they were stored, and the summaries must agree with the calls. Without a\n"
		"choice of runs, a file's own structure is checked too. Others may write meanwhile.",
	.examples = "framehouse verify\n"
		    "framehouse verify 12 build=b07",
	.most_arguments = ANY_NUMBER,
	.options = (const Option[]){ NARROWING_OPTIONS, { 0 } },
	.run = run,
};
