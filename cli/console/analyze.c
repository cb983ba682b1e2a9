/* The commands of ChromeOS's `analyze`, as the questions and plots that the others use. */
#include "console.h"
#include "habits.h"

#include "framehouse/analyze.h"
#include "framehouse/run_layouts.h"

#include <inttypes.h>

#define USUAL_THRESHOLD_NS 10000

typedef struct {
	Habits habits;
	const Selection *profiles[3]; /* the one that is named, or else all; ends with NULL */
} Asking;

typedef Table *(*Question)(const Asking *asking, GError **error);

static bool
print_answer(Invocation *call, Asking *asking, Question question, GError **error)
{
	const char *const *names = call->session->profiles;
	const int named = asking->habits.profile;
	g_autoptr(Selection) first = open_selection(call, names[MAX(named, 0)], error);
	g_autoptr(Selection) second = NULL;

	if (!first)
		return false;
	if (named < 0 && names[1]) {
		second = open_selection(call, names[1], error);
		if (!second)
			return false;
	}
	asking->profiles[0] = first;
	asking->profiles[1] = second;
	return print_result(call, question(asking, error));
}

static bool
read_habits(Console *console, char **words, Habits *habits, GError **error)
{
	return habits_parse(habits, find_verb(words[0]), words + 1, error) &&
	       require_profiles(console->session, MAX(habits->profile, 0) + 1, error);
}

static bool
ask(Console *console, char **words, Question question, GError **error)
{
	g_autoptr(GHashTable) no_options = g_hash_table_new(g_str_hash, g_str_equal);
	Invocation call = { .session = console->session,
			    .command = find_command("console"),
			    .options = no_options,
			    .format = console->session->format };
	Asking asking = { 0 };
	bool answered = read_habits(console, words, &asking.habits, error) &&
			print_answer(&call, &asking, question, error);

	transaction_free(call.snapshot);
	habits_release(&asking.habits);
	return answered;
}

static Table *
limited(const Asking *asking, Table *table)
{
	if (table)
		table_limit(table, asking->habits.limit);
	return table;
}

static CallsQuestion
calls_question(const Habits *habits)
{
	return (CallsQuestion){ BY_FUNCTION, habits->filter, ALL_FRAMES, habits->clock,
				habits->statistic };
}

static Table *
profiles(const Asking *asking, GError **error)
{
	return layout_filled_columns(query_profiles(asking->profiles, error));
}

static Table *
pooled_calls(const Asking *asking, GError **error)
{
	return query_pooled_calls(asking->profiles[0], asking->habits.filter, error);
}

static Table *
costliest_functions(const Asking *asking, GError **error)
{
	CallsQuestion question = calls_question(&asking->habits);
	Table *calls = query_calls(asking->profiles[0], &question, error);

	return limited(asking, layout_calls(calls, question.clock));
}

static Table *
costliest_frames(const Asking *asking, GError **error)
{
	Table *frames =
		query_frames(asking->profiles[0], NULL, ALL_FRAMES, &asking->habits.clock, error);

	return limited(asking, layout_frames(frames));
}

static Table *
profiles_compared(const Asking *asking, GError **error)
{
	CallsQuestion question = calls_question(&asking->habits);

	return limited(asking, query_profiles_compared(asking->profiles[0], asking->profiles[1],
						       &question, error));
}

/* A clock that the profile lacks has no threshold unless one is given. */
static int64_t
threshold(int64_t given_ns, const Table *profile, const char *clock)
{
	if (given_ns != ABSENT)
		return given_ns;
	return table_cell(profile, 0, clock)->null ? 0 : USUAL_THRESHOLD_NS;
}

static Table *
calls_over_thresholds(const Asking *asking, const Selection *other, GError **error)
{
	const Habits *habits = &asking->habits;
	g_autoptr(Table) profile = query_profiles(asking->profiles, error);
	FrameQuestion question = { .pattern = habits->filter };

	if (!profile || !frame_range_parse(habits->frames, &question.frames, error))
		return NULL;
	question.least_cpu_ns = threshold(habits->least_cpu_ns, profile, "cpu_ns");
	question.least_gpu_ns = threshold(habits->least_gpu_ns, profile, "gpu_ns");

	Table *calls = query_frame(asking->profiles[0], other, &question, error);

	if (!calls)
		return NULL;
	if (question.least_cpu_ns || question.least_gpu_ns)
		table_note(calls, "only calls that reach both gt=%" PRId64 " and ct=%" PRId64,
			   question.least_gpu_ns, question.least_cpu_ns);
	if (other)
		table_note(calls, "the base is p1, and the ratios are p2 over p1");
	return layout_filled_columns(calls);
}

static Table *
frame_details(const Asking *asking, GError **error)
{
	return calls_over_thresholds(asking, asking->profiles[1], error);
}

static Table *
numbered_calls(const Asking *asking, GError **error)
{
	Table *calls = calls_over_thresholds(asking, NULL, error);

	if (!calls)
		return NULL;
	table_add_column(calls, "match");
	for (size_t row = 0; row < calls->rows; row++)
		table_set(calls, row, "match", integer_value((int64_t)row + 1));
	return calls;
}

static bool
show_prof(Console *console, char **words, GError **error)
{
	return ask(console, words, profiles, error);
}

static bool
swap_prof(Console *console, char **words, GError **error)
{
	const char **names = console->session->profiles, *first = names[0];
	g_auto(Habits) none = { 0 };

	if (!read_habits(console, words, &none, error) ||
	    !require_profiles(console->session, 2, error))
		return false;
	names[0] = names[1];
	names[1] = first;
	return show_prof(console, words, error);
}

static bool
call_stats(Console *console, char **words, GError **error)
{
	return ask(console, words, pooled_calls, error);
}

static bool
show_calls(Console *console, char **words, GError **error)
{
	return ask(console, words, costliest_functions, error);
}

static bool
show_frames(Console *console, char **words, GError **error)
{
	return ask(console, words, costliest_frames, error);
}

static bool
show_frame_details(Console *console, char **words, GError **error)
{
	return ask(console, words, frame_details, error);
}

static bool
list_calls(Console *console, char **words, GError **error)
{
	return ask(console, words, numbered_calls, error);
}

static bool
compare_profiles(Console *console, char **words, GError **error)
{
	return require_profiles(console->session, 2, error) &&
	       ask(console, words, profiles_compared, error);
}

/* Runs `plot KIND`, giving f= to @option. */
static bool
plot(Console *console, char **words, const char *kind, const char *option, GError **error)
{
	const char *line[8] = { "plot", kind }, **next = line + 2;
	g_auto(Habits) habits = { 0 };
	g_auto(Texts) options = { 0 };

	if (!read_habits(console, words, &habits, error))
		return false;
	for (int i = 0; console->session->profiles[i]; i++)
		if (habits.profile < 0 || habits.profile == i)
			*next++ = i ? "p2" : "p1";
	if (habits.frames)
		*next++ = texts_printf(&options, "--frames=%s", habits.frames);
	if (habits.filter)
		*next = texts_printf(&options, "--%s=%s", option, habits.filter);
	console_run(console, line);
	return true;
}

static bool
plot_calls(Console *console, char **words, GError **error)
{
	return plot(console, words, "calls", "function", error);
}

static bool
plot_frame_time(Console *console, char **words, GError **error)
{
	return plot(console, words, "frames", "clock", error);
}

const Verb analyze_verbs[] = {
	{ "show-prof", "", "say what p1 and p2 are, with their frames and calls", show_prof },
	{ "swap-prof", "", "exchange p1 and p2", swap_prof },
	{ "call-stats", "[p1|p2] [f=REGEX]", "sum up all matching calls together", call_stats,
	  TAKES_PROFILE | TAKES_FILTER },
	{ "show-calls", "[p1|p2] [n=N] [s=ORDER] [f=REGEX]", "rank the functions by their cost",
	  show_calls, TAKES_PROFILE | TAKES_LIMIT | TAKES_ORDER | TAKES_FILTER },
	{ "show-frames", "[p1|p2] [n=N] [s=ORDER]", "rank the frames by the sum of their calls",
	  show_frames, TAKES_PROFILE | TAKES_LIMIT | TAKES_ORDER },
	{ "show-frame-details", "A[-B] [p1|p2] [gt=NS] [ct=NS] [f=REGEX]",
	  "list the costly calls of some frames, side by side", show_frame_details,
	  TAKES_FRAMES | NEEDS_FRAMES | TAKES_PROFILE | TAKES_THRESHOLDS | TAKES_FILTER },
	{ "list-calls", "A[-B] [p1|p2] [gt=NS] [ct=NS] [f=REGEX]",
	  "number the costly calls of some frames that match", list_calls,
	  TAKES_FRAMES | NEEDS_FRAMES | TAKES_PROFILE | TAKES_THRESHOLDS | TAKES_FILTER },
	{ "compare-profiles", "[n=N] [s=ORDER] [f=REGEX]",
	  "give each function's time in both, and p1 over p2", compare_profiles,
	  TAKES_LIMIT | TAKES_ORDER | TAKES_FILTER },
	{ "plot-calls", "[p1|p2] [A[-B]] [f=REGEX]", "plot the matching calls per frame",
	  plot_calls, TAKES_PROFILE | TAKES_FRAMES | TAKES_FILTER },
	{ "plot-frame-time", "[p1|p2] [A[-B]] [f=cpu|gpu|wall]", "plot the time of each frame",
	  plot_frame_time, TAKES_PROFILE | TAKES_FRAMES | TAKES_FILTER },
	{ 0 },
};
