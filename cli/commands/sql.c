#include "../command.h"

static bool
run(Invocation *call, GError **error)
{
	Store *store = open_warehouse(call, STORE_EXISTING, error);
	g_autoptr(Cursor) cursor =
		store ? store_stream_user_sql(store, call->arguments[0], error) : NULL;

	return cursor && render_cursor(cursor, call->format, stdout, error);
}

const Command sql_command = {
	.name = "sql",
	.arguments = "STATEMENT",
	.summary = "run one read-only SQL statement",
	.description =
		"Runs one SQL statement on the warehouse and prints its rows, however many.\n"
		"It cannot write. framehouse-schema(7) describes the relations.",
	.examples =
		"framehouse sql 'SELECT build, count(*) FROM runs GROUP BY build'\n"
		"framehouse sql 'SELECT * FROM calls WHERE run_id = 1 AND frame = 7' --format csv",
	.least_arguments = 1,
	.most_arguments = 1,
	.run = run,
};
