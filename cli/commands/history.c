#include "../command.h"

#include "framehouse/layouts.h"

static bool
run(Invocation *call, GError **error)
{
	enum {
		BY_SERIES,
		BY_BUILD
	};
	g_autoptr(Selection) selection = NULL;
	int64_t limit = call->format == RENDER_ALIGNED ? 50 : 0;
	int by = BY_SERIES;

	if (!option_choice(call, "by", &by, error) || !option_count(call, "limit", &limit, error))
		return false;
	selection = open_selection(call, call->arguments[0], error);
	if (!selection)
		return false;
	return print_result(call, history_table(selection, option_text(call, "metric"),
						by == BY_BUILD, limit, error));
}

const Command history_command = {
	.name = "history",
	.arguments = "[SELECTOR]",
	.summary = "show metrics over builds, with their steps",
	.description =
		"Shows each series with its newest value, a sparkline of its last 40 builds and\n"
		"its steps. With --by build it lists the median of every build instead.",
	.examples = "framehouse history workload=desktop\n"
		    "framehouse history workload=desktop --metric cpu_cost --by build",
	.most_arguments = 1,
	.options =
		(const Option[]){
			{ "metric", "REGEX", "only these metrics", 'm' },
			{ "by", "series|build", "what a row is" },
			{ "limit", "N", "show at most N series; 0 shows all", 'n' },
			NARROWING_OPTIONS,
			{ 0 },
		},
	.run = run,
};
