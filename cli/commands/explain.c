#include "../command.h"

#include "framehouse/layouts.h"

static bool
run(Invocation *call, GError **error)
{
	g_autoptr(Selection) base = NULL, other = NULL;
	int by = EXPLAIN_BY_PAIR, clock = CLOCK_EITHER;

	if (!option_choice(call, "by", &by, error) || !option_choice(call, "clock", &clock, error))
		return false;

	ExplainQuestion question = { .by = (Explanation)by,
				     .clock = (Clock)clock,
				     .pattern = option_text(call, "function"),
				     .all = option_given(call, "all"),
				     .limit = call->format == RENDER_ALIGNED ? 10 : 0 };

	if (!option_count(call, "limit", &question.limit, error) ||
	    !open_sides(call, call->arguments[0], call->arguments[1], &base, &other, error))
		return false;

	Table *explanation = layout_explanation(query_explain(base, other, &question, error));

	if (explanation && explanation->rows && by == EXPLAIN_BY_CALL && !question.pattern)
		table_note(explanation,
			   "these are the calls of the top culprit; --function chooses others");
	return print_result(call, explanation);
}

const Command explain_command = {
	.name = "explain",
	.arguments = "A B",
	.summary = "rank the functions, frames or calls that account for a difference",
	.description =
		"Lists the functions and programs that surely changed from A to B, and for kernel\n"
		"traces the engines and processes, each with its effect and the confidence in it.\n"
		"What changed against the other functions of the same runs comes first. If\n"
		"nothing is sure, it ranks the largest differences and says so.\n\n"
		"--by frame and --by call lead on to the frames and call numbers to open in\n"
		"qapitrace. For GPU work a function is a kind, and --by call gives single items.",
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
			{ "all", NULL, "also list what is unsure or negligible" },
			{ "limit", "N", "show at most N rows of each setup; 0 shows all", 'n' },
			NARROWING_OPTIONS,
			{ 0 },
		},
	.run = run,
};
