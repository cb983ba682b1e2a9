#include "../farm.h"

#include "framehouse/bisect.h"

static bool
read_request(const Invocation *call, BisectRequest *request, GError **error)
{
	*request = (BisectRequest){
		.list = option_text(call, "list"),
		.repository = option_text(call, "repository"),
		.pattern = option_text(call, "metric"),
		.budget = ABSENT,
	};
	if (!option_count(call, "event", &request->event, error) ||
	    !option_count(call, "budget", &request->budget, error))
		return false;
	if (request->list && request->repository)
		return fail(error, ERROR_USAGE, "give --list or --repository, not both");
	if (call->argument_count != (request->event ? 1 : 3))
		return fail(error, ERROR_USAGE,
			    "name the GOOD and the BAD commit, or give --event");
	if (!request->event) {
		request->good = intern(call->arguments[1]);
		request->bad = intern(call->arguments[2]);
	}
	return true;
}

static bool
run(Invocation *call, GError **error)
{
	g_auto(FarmWork) work = { 0 };
	BisectRequest request;
	bool placed;

	if (!read_request(call, &request, error) || !farm_work_init(&work, call, error))
		return false;

	Store *store = open_warehouse(call, request.event ? STORE_EXISTING : STORE_CREATE, error);

	if (!store)
		return false;
	farm_work_begin(&work);

	Table *result = bisect(work.farm, store, &work.options, &request, &placed, error);

	farm_work_end(&work);
	if (!placed)
		call->status = EXIT_UNDECIDED;
	return print_result(call, result);
}

const Command bisect_command = {
	.name = "bisect",
	.arguments = "CONFIG [GOOD BAD]",
	.summary = "find the commit that made a workload slower, or changed its picture",
	.description =
		"Runs the two ends in turns, picks what differs most clearly, which is often one\n"
		"function or program, and follows that to a commit, which it then confirms\n"
		"against the one before. CONFIG is as for collect; its \"deploy\" puts each commit\n"
		"on the device. The commits are those of --list or --repository, else the\n"
		"configuration's builds, else the warehouse's in their order.\n\n"
		"It exits with 5 if the ends do not differ, if the budget is spent, or if commits\n"
		"that cannot be run leave a range. Every replay is stored, so the same command\n"
		"resumes where it stopped.",
	.examples = "framehouse bisect farm.json mesa-24.1.0 main --repository ~/src/mesa\n"
		    "framehouse bisect farm.json c01 c32 --list commits.txt --workload portal\n"
		    "framehouse bisect farm.json --event 7 --repository ~/src/mesa",
	.least_arguments = 1,
	.most_arguments = 3,
	.options =
		(const Option[]){
			{ "list", "FILE", "the commits, oldest first; - for standard input" },
			{ "repository", "FOLDER", "take them from git, along the first parents" },
			{ "event", "ID", "take the ends, setup and culprit from a regression" },
			{ "metric", "REGEX", "follow only one of these metrics", 'm' },
			{ "budget", "N", "make at most N replays; else 20 for each halving" },
			{ "branch", "NAME", "the commits' branch; else main" },
			FARM_OPTIONS,
			ACCESS_OPTIONS,
			{ 0 },
		},
	.writes = true,
	.run = run,
};
