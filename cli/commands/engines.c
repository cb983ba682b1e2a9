#include "../command.h"

#include "framehouse/kernel_query.h"
#include "framehouse/run_layouts.h"

static bool
option_edge(const Invocation *call, const char *name, WindowEdge *edge, GError **error)
{
	const char *text = option_text(call, name);

	*edge = (WindowEdge){ ABSENT, text && *text == '@' };
	return !text || parse_duration(text + edge->absolute, NS_PER_SECOND, &edge->ns) ||
	       fail(error, ERROR_USAGE, "--%s takes a time such as 250ms, 2s or @904.5, not '%s'",
		    name, text);
}

static bool
run(Invocation *call, GError **error)
{
	g_autofree char *list = g_strjoinv(",", (char **)option_texts(call, "ignore"));
	g_auto(GStrv) ignored = g_strsplit(list, ",", -1);
	EngineQuestion question = { .ignored = (const char *const *)ignored };
	int grouping = GROUP_BY_ENGINE;

	if (!option_choice(call, "by", &grouping, error) ||
	    !option_edge(call, "from", &question.from, error) ||
	    !option_edge(call, "to", &question.to, error))
		return false;
	question.grouping = (UsageGrouping)grouping;

	g_autoptr(Selection) selection = open_selection(call, call->arguments[0], error);
	g_autoptr(GArray) windows = g_array_new(FALSE, FALSE, sizeof(TimeRange));

	if (!selection)
		return false;

	Table *engines = query_engines(selection, &question, windows, error);

	return print_result(call, layout_engines(engines, windows, option_given(call, "latency")));
}

const Command engines_command = {
	.name = "engines",
	.arguments = "RUN",
	.summary = "show how busy each GPU engine was, and who queued and waited",
	.description =
		"Sums up a kernel trace for each engine, each virtual engine and the whole GPU:\n"
		"the batches, the shares of the time that were busy, idle, runnable, queued and\n"
		"waited for, the mean delays, and percentiles of the latency from queueing to\n"
		"the end. The last three shares add up all requests, and so can pass 100%.\n"
		"\n"
		"The window is the whole trace or, after signs of lost events, the part in which\n"
		"every CPU was recording. A TIME counts from its start, or after @ is a time on\n"
		"the run's clock.",
	.examples = "framehouse engines trace.dat\n"
		    "framehouse engines 12 --by process\n"
		    "framehouse engines 12 --from 0.5s --to 1s --ignore sdma0 --latency",
	.least_arguments = 1,
	.most_arguments = 1,
	.implied_runs = 1,
	.options =
		(const Option[]){
			{ "by", "engine|process|context", "what each row stands for" },
			{ "from", "TIME", "start the window here" },
			{ "to", "TIME", "end the window here" },
			{ "ignore", "ENGINE", "leave out this engine; may be repeated" },
			{ "latency", NULL, "show all percentiles in place of the shares" },
			NARROWING_OPTIONS,
			{ 0 },
		},
	.run = run,
};
