#include "../output.h"

#include "framehouse/plot.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define USUAL_COLUMNS 100
#define USUAL_ROWS 15
#define LARGEST_SIZE 1000

typedef struct {
	const char *name;
	Figure *(*make)(const PlotRequest *request, GError **error);
	size_t least_runs, most_runs;
	const char *const options[4]; /* those that only some kinds take */
} Kind;

static const Kind kinds[] = {
	{ "frames", plot_frames, 1, 2, { "frames", "clock" } },
	{ "distribution", plot_distribution, 1, 2, { "frames", "clock" } },
	{ "calls", plot_calls, 1, 2, { "frames", "clock", "function" } },
	{ "samples", plot_samples, 1, 2, { "metric" } },
	{ "history", plot_history, 0, 1, { "metric" } },
	{ 0 },
};

static bool
check_usage(const Invocation *call, const Kind *kind, GError **error)
{
	if (!kind->name)
		return fail(error, ERROR_USAGE, "usage: framehouse plot %s, not '%s'",
			    call->command->arguments, call->arguments[0]);
	if (call->argument_count - 1 < kind->least_runs ||
	    call->argument_count - 1 > kind->most_runs)
		return fail(error, ERROR_USAGE, "usage: framehouse plot %s %s", kind->name,
			    kind->least_runs ? "RUN [RUN2]" : "[SELECTOR]");
	for (const Kind *other = kinds; other->name; other++)
		for (const char *const *option = other->options; *option; option++)
			if (option_given(call, *option) && !g_strv_contains(kind->options, *option))
				return fail(error, ERROR_USAGE, "'plot %s' does not take --%s",
					    kind->name, *option);
	return true;
}

static Figure *
make_figure(Invocation *call, const Kind *kind, GError **error)
{
	g_autoptr(GPtrArray) selections =
		g_ptr_array_new_with_free_func((GDestroyNotify)selection_free);
	FrameRange frames;
	int clock = CLOCK_EITHER;

	if (!option_frames(call, "frames", &frames, error) ||
	    !option_choice(call, "clock", &clock, error))
		return NULL;

	PlotRequest request = { .frames = option_given(call, "frames") ? &frames : NULL,
				.clock = (Clock)clock,
				.functions = option_text(call, "function"),
				.metrics = option_text(call, "metric") };

	for (size_t i = 0; i < MAX(call->argument_count - 1, 1); i++) {
		g_ptr_array_add(selections, open_selection(call, call->arguments[i + 1], error));
		request.selections[i] = selections->pdata[i];
		if (!request.selections[i])
			return NULL;
	}
	return kind->make(&request, error);
}

static bool
draw_in_terminal(const Invocation *call, const Figure *figure, GError **error)
{
	struct winsize size = { 0 };
	bool terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
	const char *no_colour = g_getenv("NO_COLOR");
	int64_t columns = size.ws_col ? MIN(size.ws_col, LARGEST_SIZE) : USUAL_COLUMNS;
	int64_t rows = USUAL_ROWS;

	if (!option_count(call, "width", &columns, error) ||
	    !option_count(call, "height", &rows, error))
		return false;
	if (rows < 2 || MAX(columns, rows) > LARGEST_SIZE)
		return fail(error, ERROR_USAGE, "--width and --height go from 2 to %d",
			    LARGEST_SIZE);
	figure_write_text(figure, (int)columns, (int)rows, terminal && !(no_colour && *no_colour),
			  stdout);
	return true;
}

static bool
draw_as_svg(Invocation *call, const Figure *figure, GError **error)
{
	g_autoptr(Output) output = output_open(call, error);

	if (output)
		figure_write_svg(figure, output->stream);
	return output && output_commit(output, error);
}

static bool
draw(Invocation *call, const Figure *figure, GError **error)
{
	if (option_given(call, "output"))
		return draw_as_svg(call, figure, error);
	if (call->format != RENDER_ALIGNED)
		return print_result(call, figure_points(figure));
	return draw_in_terminal(call, figure, error);
}

static bool
run(Invocation *call, GError **error)
{
	const Kind *kind = kinds;

	while (kind->name && !same_text(kind->name, call->arguments[0]))
		kind++;
	if (!check_usage(call, kind, error))
		return false;

	g_autoptr(Figure) figure = make_figure(call, kind, error);

	if (!figure || !draw(call, figure, error))
		return false;
	print_remarks(figure->remarks);
	return true;
}

#define KINDS "frames|distribution|calls|samples|history"

const Command plot_command = {
	.name = "plot",
	.arguments = KINDS " [RUN [RUN2]]",
	.summary = "draw frame times, calls, samples or a history",
	.description =
		"Draws in the terminal, or as SVG with -o. A long series is thinned so that its\n"
		"spikes stay. --format csv or json prints every point instead.\n"
		"\n"
		"  frames        the time of each frame of one or two runs\n"
		"  distribution  a histogram of those times, and their percentiles\n"
		"  calls         how many matching calls each frame makes, or with --clock\n"
		"                how long they take\n"
		"  samples       what monitors sampled, over time\n"
		"  history       a metric over builds, with repetitions and steps, for each\n"
		"                setup that a selector matches",
	.examples = "framehouse plot frames 1 2\n"
		    "framehouse plot distribution 1 2 --clock cpu -o frames.svg\n"
		    "framehouse plot calls 1 --function '^glDraw'\n"
		    "framehouse plot history workload=desktop --metric cpu_cost_ns",
	.least_arguments = 1,
	.most_arguments = 1 + MOST_PLOTTED_RUNS,
	.kinds = KINDS,
	.options =
		(const Option[]){
			{ "output", "FILE", "write SVG; - for standard output", 'o' },
			{ "clock", "either|cpu|gpu|wall",
			  "which time; else wall time, if the runs have it" },
			{ "frames", "N[-M]", "only these frames; else all but start-up" },
			{ "function", "REGEX", "only calls of these functions", 'f' },
			{ "metric", "REGEX", "these metrics, of samples or a history", 'm' },
			{ "width", "COLUMNS", "in the terminal; else all of it" },
			{ "height", "ROWS", "of each plot in the terminal; else 15" },
			NARROWING_OPTIONS,
			{ 0 },
		},
	.run = run,
};
