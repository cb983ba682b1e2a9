#include "../command.h"

#include "framehouse/track.h"

/* Reads the ids, which come first. Sets @state to the word after them, if there is one. */
static bool
read_arguments(const Invocation *call, GArray *events, const char **state, GError **error)
{
	static const char *const states[] = { "new", "investigating", "accepted", "dismissed",
					      NULL };
	size_t ids = call->argument_count;

	if (ids > 1 && g_strv_contains(states, call->arguments[ids - 1]))
		*state = call->arguments[--ids];
	for (size_t i = 0; i < ids; i++) {
		int64_t event;

		if (!parse_integer(call->arguments[i], &event))
			return fail(
				error, ERROR_USAGE,
				"'%s' is not an event's id, which 'framehouse regressions' lists, or a last word that is new, investigating, accepted or dismissed",
				call->arguments[i]);
		integers_add(events, event);
	}
	integers_make_set(events);
	return true;
}

static bool
run(Invocation *call, GError **error)
{
	Triage triage = { .note = option_text(call, "note"), .bug = option_text(call, "bug") };
	g_autoptr(GArray) events = integers_new();

	if (!read_arguments(call, events, &triage.state, error))
		return false;
	if (!triage.state && !triage.note && !triage.bug)
		return fail(
			error, ERROR_USAGE,
			"give a state (new, investigating, accepted or dismissed), --note or --bug");

	Store *store = open_warehouse(call, STORE_EXISTING, error);

	return store && print_result(call, track_triage(store, events, &triage, error));
}

const Command triage_command = {
	.name = "triage",
	.arguments = "EVENT... [new|investigating|accepted|dismissed]",
	.summary = "mark regressions, with a note and a bug link",
	.description =
		"Sets the state of events. An accepted or dismissed one is no longer an open\n"
		"regression. The id, state, note and link stay with the event when later runs\n"
		"move its step by a build or two.",
	.examples = "framehouse triage 1 investigating --bug https://bugs.example/123\n"
		    "framehouse triage 1 accepted --note 'the price of correct filtering'",
	.least_arguments = 1,
	.most_arguments = ANY_NUMBER,
	.options =
		(const Option[]){
			{ "note", "TEXT", "what is known; empty removes it" },
			{ "bug", "URL", "where it is tracked; empty removes it" },
			{ 0 },
		},
	.writes = true,
	.run = run,
};
