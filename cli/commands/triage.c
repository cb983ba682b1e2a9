#include "../command.h"

#include "framehouse/history.h"

static bool
run(Invocation *call, GError **error)
{
	static const char *const states[] = { "new", "investigating", "accepted", "dismissed",
					      NULL };
	const char *state = call->arguments[1], *note = option_text(call, "note"),
		   *bug = option_text(call, "bug");
	int64_t event;

	if (!parse_integer(call->arguments[0], &event))
		return fail(error, ERROR_USAGE,
			    "'%s' is not an event's id; 'framehouse regressions' lists them",
			    call->arguments[0]);
	if (state ? !g_strv_contains(states, state) : !note && !bug)
		return fail(
			error, ERROR_USAGE,
			"give a state (new, investigating, accepted or dismissed), --note or --bug");

	Store *store = open_warehouse(call, STORE_EXISTING, error);

	return store && print_result(call, store_triage(store, event, state, note, bug, error));
}

const Command triage_command = {
	.name = "triage",
	.arguments = "EVENT [new|investigating|accepted|dismissed]",
	.summary = "mark a regression, with a note and a bug link",
	.description =
		"Sets the state of an event. An accepted or dismissed one is no longer an open\n"
		"regression. The id, state, note and link stay with the event when later runs\n"
		"move its step by a build or two.",
	.examples = "framehouse triage 1 investigating --bug https://bugs.example/123\n"
		    "framehouse triage 1 accepted --note 'the price of correct filtering'",
	.least_arguments = 1,
	.most_arguments = 2,
	.options =
		(const Option[]){
			{ "note", "TEXT", "what is known; empty removes it" },
			{ "bug", "URL", "where it is tracked; empty removes it" },
			{ 0 },
		},
	.writes = true,
	.run = run,
};
