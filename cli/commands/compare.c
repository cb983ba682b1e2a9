#include "../results.h"

#include "framehouse/layouts.h"

static bool
run(Invocation *call, GError **error)
{
	enum {
		BY_METRIC = BREAKDOWN_LABEL + 1
	};
	g_autoptr(Selection) base = NULL, other = NULL;
	int by = BY_METRIC, clock = CLOCK_EITHER;

	if (!option_choice(call, "by", &by, error) ||
	    !option_choice(call, "clock", &clock, error) ||
	    !open_sides(call, call->arguments[0], call->arguments[1], &base, &other, error))
		return false;
	if (option_given(call, "function") && by != BREAKDOWN_FUNCTION)
		return fail(error, ERROR_USAGE, "--function goes with --by function");
	if (by != BY_METRIC) {
		Table *breakdown = query_breakdown(
			base, other, (Breakdown)by, (Clock)clock,
			option_text(call, by == BREAKDOWN_SHADER ? "metric" : "function"), error);

		return print_limited(call, layout_breakdown(breakdown), 25, error);
	}

	g_autoptr(Comparison) comparison =
		query_compare(base, other, option_text(call, "metric"), error);

	return comparison &&
	       print_limited(call, layout_comparison(comparison_table(comparison)), 0, error);
}

const Command compare_command = {
	.name = "compare",
	.arguments = "A B",
	.summary = "say what differs between two runs, builds or devices, and how surely",
	.description =
		"Compares B with A. Each is a run's id, a selector or a capture file. Selectors\n"
		"are paired on the parts of the setup that they leave open; where they name no\n"
		"build, they take the newest that they share, or else each its own newest.\n\n"
		"Each measurement gets a ratio of B to A, its 95% interval, and a verdict that\n"
		"allows for the number of comparisons. With --by, total times are compared\n"
		"instead, each the median over a side's runs. For GPU work a function is a kind, a\n"
		"time is self time, and --by label goes by the application's labels.\n\n"
		"A compiler's statistics are totalled over the shaders that both sides have, and\n"
		"over those that changed. --by shader then lists them, the most hurt first.",
	.examples = "framehouse compare before.prof after.prof\n"
		    "framehouse compare build=b07 build=b08 --metric cpu_cost\n"
		    "framehouse compare 12 15 --by function",
	.least_arguments = 2,
	.most_arguments = 2,
	.implied_runs = 2,
	.options =
		(const Option[]){
			{ "by", "function|program|frame|shader|label|metric",
			  "what a row is; else a metric" },
			{ "metric", "REGEX", "only these metrics", 'm' },
			{ "function", "REGEX", "only these functions", 'f' },
			{ "clock", "either|cpu|gpu|wall", "rank by the difference on this clock" },
			NARROWING_OPTIONS,
			LIMIT_OPTION,
			{ 0 },
		},
	.run = run,
};
