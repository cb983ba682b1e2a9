#include "../command.h"

#include "framehouse/query.h"

static bool
run(Invocation *call, GError **error)
{
	if (!call->argument_count)
		return print_result(call, query_catalogue());

	Store *store = open_warehouse(call, STORE_EXISTING, error);
	g_autoptr(Cursor) cursor =
		store ? query_canned(store, call->arguments[0],
				     (const char *const *)call->arguments + 1, error)
		      : NULL;

	return cursor && render_cursor(cursor, call->format, stdout, error);
}

const Command query_command = {
	.name = "query",
	.arguments = "[NAME [PARAMETER=VALUE...]]",
	.summary = "list the canned queries, or run one",
	.description = "Runs a canned query. Without a name, lists them with their parameters.",
	.examples = "framehouse query\n"
		    "framehouse query slowest-calls run=12 limit=5",
	.most_arguments = ANY_NUMBER,
	.run = run,
};
