#include "../command.h"

static void
print_options(const Option *options)
{
	for (; options && options->name; options++) {
		g_autofree char *letter =
			options->letter ? g_strdup_printf("-%c, ", options->letter) : g_strdup("");
		g_autofree char *usage =
			g_strdup_printf("%s--%s %s", letter, options->name,
					options->argument ? options->argument : "");

		printf(strlen(usage) > 25 ? "  %s\n                             %s\n"
					  : "  %-25s  %s\n",
		       usage, options->help);
	}
}

void
print_overview(void)
{
	puts("framehouse: a warehouse for GPU performance captures\n\n"
	     "usage: framehouse [OPTION...] COMMAND [ARGUMENT...]");
	for (const CommandGroup *group = command_groups; group->title; group++) {
		printf("\n%s:\n", group->title);
		for (const Command *const *command = group->commands; *command; command++)
			printf("  %-12s %s\n", (*command)->name, (*command)->summary);
	}
	puts("\nOptions of every command:");
	print_options(global_options);
	puts("\nA RUN is an id (12), a selector (device=eve,build=b07) or a capture file.\n"
	     "'framehouse help COMMAND' has details and examples.");
}

void
print_help(const Command *command)
{
	g_auto(GStrv) examples = g_strsplit(command->examples, "\n", -1);

	printf("usage: framehouse %s [OPTION...]%s%s\n\n%s\n\nOptions:\n", command->name,
	       *command->arguments ? " " : "", command->arguments, command->description);
	print_options(command->options);
	print_options(global_options);
	puts("\nExamples:");
	for (char **example = examples; *example; example++)
		printf("  %s\n", *example);
}

static bool
run(Invocation *call, GError **error)
{
	const Command *command = find_command(call->arguments[0]);

	if (command)
		print_help(command);
	else if (call->arguments[0])
		return fail(error, ERROR_USAGE,
			    "unknown command '%s'; 'framehouse help' lists them",
			    call->arguments[0]);
	else
		print_overview();
	return true;
}

const Command help_command = {
	.name = "help",
	.arguments = "[COMMAND]",
	.summary = "list the commands, or explain one",
	.description = "Lists the commands, or shows one command's options and examples.",
	.examples = "framehouse help compare",
	.most_arguments = 1,
	.run = run,
};
