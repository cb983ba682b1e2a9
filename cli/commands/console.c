#include "../console/console.h"

#include <inttypes.h>
#include <unistd.h>

/* A selector is settled now, so that p1 stays one run while others are ingested. */
static bool
open_profile(Invocation *call, size_t number, Texts *ids, Table *remarks, GError **error)
{
	const char *argument = call->arguments[number];
	g_autoptr(Selection) selection = open_selection(call, argument, error);
	int64_t run;

	if (!selection || !selection_one_run(selection, &run, remarks, error))
		return false;
	call->session->profiles[number] =
		is_selector(argument) ? texts_printf(ids, "%" PRId64, run) : argument;
	return true;
}

static bool
open_runs(Invocation *call, Texts *ids, GError **error)
{
	g_autoptr(Table) remarks = table_new(NULL);
	Session *session = call->session;

	for (size_t i = 0; i < call->argument_count; i++)
		if (!open_profile(call, i, ids, remarks, error))
			return false;
	session->files_only = session->scratch && !session->warehouse && !option_given(call, "db");
	if (!session->files_only && !open_warehouse(call, STORE_EXISTING, error))
		return false;
	/* Each line sees the warehouse as it is then. */
	g_clear_pointer(&call->snapshot, transaction_free);
	print_remarks(remarks);
	return true;
}

static void
read_script(Console *console)
{
	g_autofree char *line = NULL;
	size_t size = 0;

	while (!console->finished && getline(&line, &size, stdin) >= 0)
		console_take_line(console, line + (g_str_has_prefix(line, "\ufeff") ? 3 : 0));
	console_take_line(console, "");
}

static void
converse(Invocation *call)
{
	g_autoptr(GString) statement = g_string_new(NULL);
	Console console = { call->session, statement };

	call->session->in_console = true;
	call->session->format = call->format;
	if (!isatty(STDIN_FILENO)) {
		read_script(&console);
		call->status = console.status;
		return;
	}
	if (call->argument_count)
		console_take_line(&console, "show-prof");
	print_note("'help' lists the commands; SQL ends with ';'");
	console_interact(&console);
}

static bool
run(Invocation *call, GError **error)
{
	g_auto(Texts) ids = { 0 };
	bool opened = open_runs(call, &ids, error);

	if (opened)
		converse(call);
	/* They point into @ids and the arguments, which the session outlives. */
	call->session->profiles[0] = call->session->profiles[1] = NULL;
	return opened;
}

const Command console_command = {
	.name = "console",
	.arguments = "[A [B]]",
	.summary = "explore at a prompt, with history and completion",
	.description =
		"Runs every command that reads, and plain SQL, at a prompt or from a script on\n"
		"standard input. A and B are runs or capture files, which the commands then know\n"
		"as p1 and p2. The commands of ChromeOS's analyze work too, such as show-calls\n"
		"and compare-profiles. Tab completes, and Ctrl-C cancels what is running.\n"
		"A script goes on after a mistake, and exits with the status of the first.",
	.examples = "framehouse console 1 2\n"
		    "echo 'show-calls n=5 s=byCpuTotal' | framehouse console 1",
	.most_arguments = 2,
	.options = (const Option[]){ NARROWING_OPTIONS, { 0 } },
	.run = run,
};
