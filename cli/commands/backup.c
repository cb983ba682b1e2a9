#include "../many_runs.h"

static bool
run(Invocation *call, GError **error)
{
	Store *store = open_live_warehouse(call, error);

	if (!store || !store_backup(store, call->arguments[0], print_progress, track_copy, error))
		return false;
	print_note("backed up %s to %s", store_name(store), call->arguments[0]);
	return true;
}

const Command backup_command = {
	.name = "backup",
	.arguments = "FILE",
	.summary = "write a consistent copy of the warehouse to a new file",
	.description =
		"Writes the warehouse as it is at one moment, while others go on writing. FILE is\n"
		"a warehouse with the same run ids, also when it is taken from PostgreSQL and its\n"
		"shards. It must not exist, and appears only once it is whole.\n\n"
		"To restore a file, put the backup in its place. To restore a server, use\n"
		"'framehouse copy --keep-ids FILE URI'.",
	.examples = "framehouse backup monday.db\n"
		    "framehouse --db postgresql://db/lab backup lab-monday.db",
	.least_arguments = 1,
	.most_arguments = 1,
	.run = run,
};
