#include "../command.h"

#include "framehouse/query.h"

static bool
run(Invocation *call, GError **error)
{
	g_autoptr(Selection) base = NULL, other = NULL;
	int by = EXPLAIN_BY_PAIR, clock = CLOCK_EITHER;

	if (!option_choice(call, "by", &by, error) || !option_choice(call, "clock", &clock, error))
		return false;

	int64_t limit = call->format != RENDER_ALIGNED ? 0 : by == EXPLAIN_BY_PAIR ? 3 : 10;

	return option_count(call, "limit", &limit, error) &&
	       (base = open_selection(call, call->arguments[0], error)) &&
	       (other = open_selection(call, call->arguments[1], error)) &&
	       print_result(call, query_explain(base, other, (Explanation)by, (Clock)clock,
						option_text(call, "function"), limit, error));
}

const Command explain_command = {
	.name = "explain",
	.arguments = "A B",
	.summary = "rank the functions, frames or calls that account for a difference",
	.description =
		"Ranks pairs of function and program by their share of the difference from A to\n"
		"B, and for kernel traces engines and processes. CPU and GPU time, and steady\n"
		"frames, start-up and spikes, are ranked apart. What clearly changed comes first,\n"
		"and the CPU before the GPU, whose times a stalled CPU inflates.\n\n"
		"--by frame and --by call lead on to the frames and call numbers to open in\n"
		"qapitrace.",
	.examples = "framehouse explain build=b07 build=b08 --workload desktop\n"
		    "framehouse explain build=b07 build=b08 --workload desktop --by call",
	.least_arguments = 2,
	.most_arguments = 2,
	.implied_runs = 2,
	.options =
		(const Option[]){
			{ "by", "function|frame|call", "what a row is" },
			{ "clock", "either|cpu|gpu", "only this clock" },
			{ "function", "REGEX", "only these functions", 'f' },
			{ "limit", "N", "show at most N rows of each ranking; 0 shows all", 'n' },
			NARROWING_OPTIONS,
			{ 0 },
		},
	.run = run,
};
