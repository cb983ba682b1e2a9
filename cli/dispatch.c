/* From the words of a command line to an exit status. */
#include "command.h"

#include <errno.h>

const Option global_options[] = {
	{ "db", "FILE|URI", "the warehouse; else $FRAMEHOUSE_DB, else ./framehouse.db" },
	{ "format", "table|csv|json", "how results are printed" },
	{ "help", NULL, "show help", 'h' },
	{ "version", NULL, "show the version" },
	{ 0 },
};

const Command *
find_command(const char *name)
{
	for (const CommandGroup *group = command_groups; group->title; group++)
		for (const Command *const *command = group->commands; *command; command++)
			if (same_text((*command)->name, name))
				return *command;
	return NULL;
}

/* Options may come before the command, when it is not yet known whose they are. */
static bool
takes_next_word(const char *word)
{
	for (const CommandGroup *group = command_groups; group->title; group++)
		for (const Command *const *command = group->commands; *command; command++)
			if (option_taking_value((*command)->options, word))
				return true;
	return option_taking_value(global_options, word) != NULL;
}

static const char *
command_word(const char *const *words)
{
	for (; *words && **words == '-'; words++)
		if (words[1] && takes_next_word(*words))
			words++;
	return *words;
}

typedef struct {
	const char *name;
	char **values;
	gboolean flag;
} Given;

static void
add_entries(GOptionContext *context, const Option *options, GPtrArray *slots)
{
	for (; options && options->name; options++) {
		Given *given = g_new0(Given, 1);
		GOptionEntry entries[2] = { { .long_name = options->name,
					      .short_name = options->letter } };

		given->name = options->name;
		/* GLib converts other values from the locale, but leaves file names as they are. */
		entries[0].arg =
			options->argument ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE;
		entries[0].arg_data =
			options->argument ? (void *)&given->values : (void *)&given->flag;
		g_option_context_add_main_entries(context, entries, NULL);
		g_ptr_array_add(slots, given);
	}
}

static bool
parse_words(Invocation *call, const char *const *words, GError **error)
{
	static const Option remaining[] = { { G_OPTION_REMAINING, "WORD" }, { 0 } };
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_autoptr(GPtrArray) slots = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	GError *cause = NULL;

	g_option_context_set_help_enabled(context, FALSE);
	add_entries(context, global_options, slots);
	add_entries(context, call->command ? call->command->options : NULL, slots);
	add_entries(context, remaining, slots);
	g_strv_builder_add(builder, "framehouse");
	g_strv_builder_addv(builder, (const char **)words);

	g_auto(GStrv) line = g_strv_builder_end(builder);

	if (!g_option_context_parse_strv(context, &line, &cause)) {
		/* The value of a mistyped option may be a URI with a password. */
		cause->message[strcspn(cause->message, "=")] = '\0';
		cause->message[0] = g_ascii_tolower(cause->message[0]);
		return fail_from(error, ERROR_USAGE, cause);
	}
	for (size_t i = 0; i < slots->len; i++) {
		const Given *given = slots->pdata[i];

		if (given->values || given->flag)
			g_hash_table_insert(call->options, (char *)given->name, given->values);
	}
	call->arguments = (GStrv)option_texts(call, G_OPTION_REMAINING);
	if (call->command)
		call->arguments++; /* past its name */
	call->argument_count = g_strv_length(call->arguments);
	return true;
}

/* How many of the console's runs are meant where the first arguments are left out. */
static size_t
implied_runs(const Invocation *call)
{
	const Command *command = call->command;
	size_t missing =
		command->least_arguments - MIN(call->argument_count, command->least_arguments);

	if (!missing || missing != command->implied_runs)
		return 0;
	return call->session->profiles[missing - 1] ? missing : 0;
}

static bool
put_in_profiles(Invocation *call, GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	const char *const *profiles = call->session->profiles;

	if (option_given(call, "db"))
		return fail(error, ERROR_USAGE,
			    "a console keeps to one warehouse; start another for --db");
	for (size_t i = 0; i < implied_runs(call); i++)
		g_strv_builder_add(builder, profiles[i]);
	for (size_t i = 0; i < call->argument_count; i++) {
		int number = profile_number(call->arguments[i]);

		if (number >= 0 && !require_profiles(call->session, number + 1, error))
			return false;
		g_strv_builder_add(builder, number >= 0 ? profiles[number] : call->arguments[i]);
	}
	call->arguments = g_strv_builder_end(builder);
	call->argument_count = g_strv_length(call->arguments);
	g_hash_table_insert(call->options, (char *)G_OPTION_REMAINING, call->arguments);
	return true;
}

static bool
invoke(Invocation *call, const char *const *words, GError **error)
{
	const char *name = command_word(words);
	const Command *command = call->command = find_command(name);
	int format = (int)call->session->format;

	if (name && !command)
		return fail(error, ERROR_USAGE,
			    "unknown command '%.*s'; 'framehouse help' lists them",
			    (int)strcspn(name, ":"), name);
	if (!parse_words(call, words, error) || !option_choice(call, "format", &format, error))
		return false;
	if (command && call->session->in_console && !put_in_profiles(call, error))
		return false;
	call->format = (RenderFormat)format;
	if (option_given(call, "version")) {
		puts("framehouse " FRAMEHOUSE_VERSION);
	} else if (!command) {
		print_overview();
		call->status = option_given(call, "help") ? EXIT_DONE : EXIT_USAGE;
	} else if (option_given(call, "help")) {
		print_help(command);
	} else if (call->argument_count < command->least_arguments ||
		   call->argument_count > command->most_arguments) {
		return fail(error, ERROR_USAGE, "usage: framehouse %s %s; --help has examples",
			    command->name, command->arguments);
	} else {
		return command->run(call, error);
	}
	return true;
}

int
exit_status_of(const GError *error)
{
	if (error_is(error, ERROR_USAGE))
		return EXIT_USAGE;
	return error_is(error, ERROR_INPUT) ? EXIT_REFUSED : EXIT_STORE_OR_DEVICE;
}

int
run_command_line(Session *session, const char *const *words)
{
	g_autoptr(GHashTable) options =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_strfreev);
	g_autoptr(GError) error = NULL;
	Invocation call = { .session = session, .options = options };

	if (invoke(&call, words, &error) && (fflush(stdout) != 0 || ferror(stdout)))
		fail(&error, ERROR_STORE, "cannot write the result: %s", g_strerror(errno));
	transaction_free(call.snapshot);
	/* A command that failed may have stored some runs. Its own error is the one to report. */
	fit_what_was_written(session, error ? NULL : &error);
	if (!error)
		return call.status;
	print_error("%s", error->message);
	return call.failure_status ? call.failure_status : exit_status_of(error);
}
