#include "../command.h"

#include "framehouse/shards.h"

/* A shard that is down does not keep the others from being swept. */
static bool
sweep(Invocation *call, Store *store, GError **error)
{
	g_autoptr(GPtrArray) names = shards_names(store, error);

	if (!names)
		return false;

	Table *result = table_new("shard swept_captures");

	for (size_t i = 0; i < names->len; i++) {
		g_autoptr(GError) trouble = NULL;
		int64_t swept;

		if (!shards_sweep(store, names->pdata[i], &swept, &trouble)) {
			print_error("%s", trouble->message);
			call->status = EXIT_STORE_OR_DEVICE;
			swept = ABSENT;
		}
		table_add_row(result, ROW(text_value(names->pdata[i]), integer_value(swept)));
	}
	if (!names->len)
		table_note(result, "the warehouse has no shards");
	return print_result(call, result);
}

static bool
is_action(const Invocation *call, const char *action, size_t operands)
{
	return same_text(call->arguments[0], action) && call->argument_count == 1 + operands;
}

static bool
run(Invocation *call, GError **error)
{
	bool adding = is_action(call, "add", 2), pausing = is_action(call, "pause", 1);
	bool resuming = is_action(call, "resume", 1), sweeping = is_action(call, "sweep", 0);
	bool listing = !call->argument_count || is_action(call, "list", 0);
	int64_t range = 0;

	if (!adding && !pausing && !resuming && !sweeping && !listing)
		return fail(error, ERROR_USAGE, "usage: framehouse shards %s",
			    call->command->arguments);
	if (!option_count(call, "range", &range, error))
		return false;
	if (option_given(call, "range") && (!adding || !range))
		return fail(error, ERROR_USAGE,
			    "--range goes with 'shards add', and is above zero");

	bool may_create = adding && looks_like_connection(warehouse_location(call));
	Store *store = open_warehouse(call, may_create ? STORE_CREATE : STORE_EXISTING, error);

	if (!store)
		return false;
	if (adding && !shards_add(store, call->arguments[1], call->arguments[2], range, error))
		return false;
	if ((pausing || resuming) && !shards_pause(store, call->arguments[1], pausing, error))
		return false;
	return sweeping ? sweep(call, store, error) : print_result(call, shards_list(store, error));
}

const Command shards_command = {
	.name = "shards",
	.arguments = "[list | add NAME URI | pause NAME | resume NAME | sweep]",
	.summary = "spread a PostgreSQL warehouse's detail over more servers",
	.description =
		"A shard is a database on another server that takes the detail of new runs, which\n"
		"is what prune would drop, by ranges of run ids. All else stays on the\n"
		"coordinator, which is what --db names, and nothing stored moves.\n\n"
		"list shows the servers. add makes an empty database a shard, and needs a\n"
		"superuser of the coordinator; no password is stored. pause keeps new runs off a\n"
		"shard that is full or down, until resume. sweep removes the detail that\n"
		"interrupted commands left on the shards, and is safe while others write.",
	.examples =
		"framehouse --db postgresql://postgres@db/lab shards add east postgresql://lab@east/lab\n"
		"framehouse --db postgresql://db/lab shards\n"
		"framehouse --db postgresql://db/lab shards sweep",
	.most_arguments = 3,
	.options =
		(const Option[]){
			{ "range", "N",
			  "with the first shard: least run ids in a range; else 100" },
			{ 0 },
		},
	.writes = true,
	.run = run,
};
