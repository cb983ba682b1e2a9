#include "../results.h"

#include "framehouse/run_layouts.h"

static bool
read_sort(const Invocation *call, CallsQuestion *question, GError **error)
{
	static const char *const statistics[] = { "count", "mean", "median", "max" };
	const char *text = option_text(call, "sort");
	g_autofree char *lower = g_ascii_strdown(text ? text : "total", -1);

	if (!g_regex_match_simple("^(count|([cg]pu-)?(total|mean|median|max)|[cg]pu)$", lower,
				  G_REGEX_RAW, 0))
		return fail(
			error, ERROR_USAGE,
			"--sort takes count, or cpu- or gpu- and then total, mean, median or max, not '%s'",
			text);
	if (g_str_has_prefix(lower, "cpu"))
		question->clock = CLOCK_CPU;
	else if (g_str_has_prefix(lower, "gpu"))
		question->clock = CLOCK_GPU;
	question->statistic = "total";
	for (size_t i = 0; i < G_N_ELEMENTS(statistics); i++)
		if (g_str_has_suffix(lower, statistics[i]))
			question->statistic = statistics[i];
	return true;
}

static bool
run(Invocation *call, GError **error)
{
	CallsQuestion question = { .pattern = option_text(call, "function"), .frames = ALL_FRAMES };
	int by = BY_FUNCTION;

	if (!option_choice(call, "by", &by, error) ||
	    !option_frames(call, "frames", &question.frames, error) ||
	    !read_sort(call, &question, error))
		return false;
	question.by = (CallGrouping)by;

	g_autoptr(Selection) selection = open_selection(call, call->arguments[0], error);

	if (!selection)
		return false;

	Table *calls = query_calls(selection, &question, error);

	return print_limited(call, layout_calls(calls, question.clock), 25, error);
}

const Command calls_command = {
	.name = "calls",
	.arguments = "RUN",
	.summary = "rank a run's functions, programs or shaders by their cost",
	.description =
		"Sums up a run's calls by function, by program number, or by both. If its trace is\n"
		"stored, --by shader tells apart the programs that had one number. Impossible\n"
		"times are left out. CSV and JSON also have the minimum, deviation and 99th\n"
		"percentile of each clock.",
	.examples = "framehouse calls 12\n"
		    "framehouse calls 12 --by program --sort gpu-median --frames 1-\n"
		    "framehouse calls portal.prof --function '^glDraw'",
	.least_arguments = 1,
	.most_arguments = 1,
	.implied_runs = 1,
	.options =
		(const Option[]){
			{ "by", "function|program|pair|shader", "what a row is" },
			{ "function", "REGEX", "only calls of these functions", 'f' },
			{ "frames", "N[-M]", "only calls in these frames" },
			{ "sort", "KEY", "cpu- or gpu- and total, mean, median or max; or count",
			  's' },
			NARROWING_OPTIONS,
			LIMIT_OPTION,
			{ 0 },
		},
	.run = run,
};
