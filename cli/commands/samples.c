#include "../command.h"

#include "framehouse/run_layouts.h"

static bool
run(Invocation *call, GError **error)
{
	SampleFilter filter = { ABSENT, ABSENT, option_text(call, "metric"),
				option_text(call, "source") };

	if (!option_duration(call, "from", NS_PER_SECOND, &filter.from_ns, error) ||
	    !option_duration(call, "to", NS_PER_SECOND, &filter.to_ns, error))
		return false;
	if (filter.to_ns != ABSENT && filter.to_ns <= filter.from_ns)
		return fail(error, ERROR_USAGE, "--to must be later than --from");

	g_autoptr(Selection) selection = open_selection(call, call->arguments[0], error);
	g_auto(SampleFacts) facts = { 0 };

	if (!selection)
		return false;

	Table *samples = sample_statistics(selection, &filter, &facts, error);

	return print_result(call, layout_samples(samples, &facts));
}

const Command samples_command = {
	.name = "samples",
	.arguments = "RUN",
	.summary = "summarise a run's clocks, load, power and other monitor series",
	.description =
		"Lists each series that a monitor recorded, with its mean, range and percentiles.\n"
		"A sample weighs as much as the time for which it held, so p95 is the value that\n"
		"the series stayed at or below for 95% of the time.\n\n"
		"--from and --to choose a window on the run's clock, in seconds unless they name\n"
		"a unit. A sample that crosses an edge counts for its part inside.",
	.examples = "framehouse samples 12\n"
		    "framehouse samples workload=portal,build=b07 --from 5s --to 65s\n"
		    "framehouse samples gpu-top.json --metric 'engine_*' --source 'rcs*'",
	.least_arguments = 1,
	.most_arguments = 1,
	.implied_runs = 1,
	.options =
		(const Option[]){
			NARROWING_OPTIONS,
			{ "from", "TIME", "leave out what came before" },
			{ "to", "TIME", "leave out what came after" },
			{ "metric", "PATTERN", "only these metrics; * and ? are wildcards" },
			{ "source", "PATTERN", "only these engines, tiles, GPUs or processes" },
			{ 0 },
		},
	.run = run,
};
