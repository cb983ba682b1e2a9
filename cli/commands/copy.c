#include "../many_runs.h"

#include <inttypes.h>

#define ROWS_IN_A_TABLE 30

static void
print_report(Invocation *call, CopyReport *report, int64_t limit)
{
	const Table *problems = report->problems;

	table_limit(report->runs, limit);
	print_result(call, g_steal_pointer(&report->runs));
	for (size_t row = 0; row < problems->rows; row++)
		print_error("run %" PRId64 " is not copied: %s",
			    table_integer(problems, row, "run"),
			    table_text(problems, row, "problem"));
	print_note("copied %" PRId64 " run%s; %" PRId64 " updated, %" PRId64
		   " already present, %zu unreadable",
		   report->copied, plural(report->copied), report->updated, report->present,
		   problems->rows);
	if (problems->rows)
		call->status = EXIT_STORE_OR_DEVICE;
}

static bool
run(Invocation *call, GError **error)
{
	int64_t limit = call->format == RENDER_ALIGNED ? ROWS_IN_A_TABLE : 0;

	if (!option_count(call, "limit", &limit, error))
		return false;

	g_autoptr(Store) from =
		track_open(call->arguments[0], STORE_EXISTING, &refit_observer, error);
	g_autoptr(GArray) ids = NULL;

	if (!from || !choose_runs(call, from, call->arguments + 2, &ids, error))
		return false;

	g_autoptr(Store) to = track_open(call->arguments[1], STORE_CREATE, &refit_observer, error);
	g_auto(CopyReport) report = { 0 };

	if (!to)
		return false;

	bool done = store_copy(from, to, &(RunChoice){ ids, print_progress },
			       option_given(call, "keep-ids"), &report, error) &&
		    track_copy(from, to, error);

	print_report(call, &report, limit);
	return done;
}

const Command copy_command = {
	.name = "copy",
	.arguments = "FROM TO [RUN...]",
	.summary = "copy runs from one warehouse to another",
	.description =
		"Copies all runs, or those that the ids and selectors name, with their detail,\n"
		"tags and exclusions, the order of builds, the policy and the triage. FROM and TO\n"
		"are files or postgresql:// URIs; TO is made if it does not exist.\n\n"
		"A run that TO has already gains only what it lacks, so a copy can be repeated,\n"
		"or resumed after an interruption. A damaged run is named and left out.",
	.examples = "framehouse copy framehouse.db postgresql://db/lab\n"
		    "framehouse copy postgresql://db/lab bug.db build=b06 build=b07 --device eve\n"
		    "framehouse copy --keep-ids monday.db postgresql://db/restored",
	.least_arguments = 2,
	.most_arguments = ANY_NUMBER,
	.options =
		(const Option[]){
			NARROWING_OPTIONS,
			LIMIT_OPTION,
			{ "keep-ids", NULL,
			  "give each run the id it has in FROM, as for a restore" },
			{ 0 },
		},
	.writes = true,
	.run = run,
};
