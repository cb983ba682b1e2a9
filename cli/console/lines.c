/* What a line typed at the console means. */
#include "console.h"

bool
starts_sql(const char *line)
{
	return g_regex_match_simple(
		"^\\s*(select|with|values|table|insert|update|create|drop|alter|pragma|delete\\s+from|"
		"explain\\s+(query|select|with|analyze))(?![\\w=-])",
		line, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

const Verb *
find_verb(const char *name)
{
	const Verb *const lists[] = { console_verbs, analyze_verbs };

	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		for (const Verb *verb = lists[i]; verb->name; verb++)
			if (g_ascii_strcasecmp(verb->name, name) == 0)
				return verb;
	return NULL;
}

/* Some commands that write only list what is there, when they are given nothing. */
static bool
runs_in_console(const Command *command)
{
	if (command->writes)
		return same_text(command->name, "builds") || same_text(command->name, "policy");
	return !same_text(command->name, "console");
}

GPtrArray *
first_words(void)
{
	GPtrArray *words = g_ptr_array_new();

	for (const CommandGroup *group = command_groups; group->title; group++)
		for (const Command *const *command = group->commands; *command; command++)
			if (runs_in_console(*command) && !find_verb((*command)->name))
				g_ptr_array_add(words, (char *)(*command)->name);
	for (const Verb *verb = console_verbs; verb->name; verb++)
		g_ptr_array_add(words, (char *)verb->name);
	for (const Verb *verb = analyze_verbs; verb->name; verb++)
		g_ptr_array_add(words, (char *)verb->name);
	return words;
}

static size_t
common_start(const char *a, const char *b)
{
	size_t length = 0;

	while (a[length] && a[length] == b[length])
		length++;
	return length;
}

static bool
fail_unknown(const char *name, GError **error)
{
	g_autoptr(GPtrArray) words = first_words();
	const char *nearest = "";

	for (size_t i = 0; i < words->len; i++)
		if (common_start(words->pdata[i], name) > MAX(common_start(nearest, name), 2))
			nearest = words->pdata[i];
	return fail(error, ERROR_USAGE, "unknown command '%.*s'; %s%s%s'help' lists them",
		    (int)strcspn(name, ":"), name, *nearest ? "did you mean '" : "", nearest,
		    *nearest ? "'? " : "");
}

static void
print_verbs(const char *title, const Verb *verb)
{
	printf("\n%s:\n", title);
	for (; verb->name; verb++)
		printf("  %-19s %s\n", verb->name, verb->summary);
}

static void
print_console_overview(void)
{
	puts("Commands, as on the command line, where p1 and p2 name the open runs:");
	for (const CommandGroup *group = command_groups; group->title; group++)
		for (const Command *const *command = group->commands; *command; command++)
			if (runs_in_console(*command) && !find_verb((*command)->name))
				printf("  %-19s %s\n", (*command)->name, (*command)->summary);
	print_verbs("As in ChromeOS's analyze", analyze_verbs);
	print_verbs("The console's own", console_verbs);
	puts("\nSQL needs no command, and ends with ';' or an empty line. Tab completes, Ctrl-C\n"
	     "cancels, and 'help COMMAND' has details.");
}

static bool
help(G_GNUC_UNUSED Console *console, char **words, GError **error)
{
	g_autofree char *name = words[1] ? g_ascii_strdown(words[1], -1) : NULL;
	const Verb *verb = name ? find_verb(name) : NULL;

	if (!name)
		print_console_overview();
	else if (verb)
		printf("usage: %s%s%s\n\n%c%s.\n", verb->name, *verb->arguments ? " " : "",
		       verb->arguments, g_ascii_toupper(*verb->summary), verb->summary + 1);
	else if (find_command(name))
		print_help(find_command(name));
	else
		return fail_unknown(name, error);
	return true;
}

const Verb console_verbs[] = {
	{ "help", "[COMMAND]", "list the commands, or explain one", help },
	{ "quit", "", "leave, as does Ctrl-D" },
	{ "exit", "", "the same" },
	{ 0 },
};

static void
remember_status(Console *console, int status)
{
	if (!console->status)
		console->status = status;
}

void
console_run(Console *console, const char *const *words)
{
	remember_status(console, run_command_line(console->session, words));
	clearerr(stdout);
}

static void
run_sql(Console *console, const char *sql)
{
	console_run(console, (const char *[]){ "sql", "--", sql, NULL });
}

/* Whether the last thing outside quotes and comments is a semicolon. */
static bool
is_whole_statement(const char *sql)
{
	char quote = '\0', last = '\0';

	for (; *sql; sql++) {
		if (quote && *sql == quote)
			quote = '\0';
		else if (!quote && (*sql == '\'' || *sql == '"'))
			last = quote = *sql;
		else if (!quote && g_str_has_prefix(sql, "--"))
			sql += strcspn(sql, "\n") - 1;
		else if (!quote && !g_ascii_isspace(*sql))
			last = *sql;
	}
	return last == ';';
}

static void
continue_sql(Console *console, const char *line)
{
	g_string_append_printf(console->statement, "%s\n", line);
	if (*line && !is_whole_statement(console->statement->str))
		return;
	run_sql(console, console->statement->str);
	g_string_truncate(console->statement, 0);
}

static bool
run_command(Console *console, const char *name, const char *line, GError **error)
{
	const Command *command = find_command(name);
	g_auto(GStrv) words = NULL;

	if (!command)
		return fail_unknown(name, error);
	if (!runs_in_console(command) || (command->writes && strlen(line) > strlen(name)))
		return fail(error, ERROR_USAGE,
			    "the console only reads; run 'framehouse %s' in a shell", name);
	if (!g_shell_parse_argv(line, NULL, &words, NULL))
		return fail(error, ERROR_USAGE, "a quote or a backslash is not closed");
	g_free(words[0]);
	words[0] = g_strdup(name);
	console_run(console, (const char *const *)words);
	return true;
}

static bool
run_line(Console *console, const char *line, GError **error)
{
	/* `analyze` knows no quoting, so the backslashes of a regular expression stay. */
	g_auto(GStrv) words = g_regex_split_simple("[ \t]+", line, G_REGEX_RAW, 0);
	g_autofree char *name = g_ascii_strdown(words[0], -1);
	const char *rest = line + strlen(name);
	const Verb *verb = find_verb(name);

	if (verb && !verb->run) {
		console->finished = true;
		return true;
	}
	if (verb)
		return verb->run(console, words, error);
	if (same_text(name, "framehouse") && words[1])
		return run_line(console, rest + strspn(rest, " \t"), error);
	if (!same_text(name, "sql") || !starts_sql(rest))
		return run_command(console, name, line, error);
	run_sql(console, rest);
	return true;
}

void
console_take_line(Console *console, const char *line)
{
	g_autofree char *text = g_strchomp(g_strdup(line));
	g_autoptr(GError) error = NULL;

	if (console->statement->len || starts_sql(text)) {
		continue_sql(console, text);
		return;
	}
	g_strchug(text);
	if (!*text || *text == '#' || g_str_has_prefix(text, "--") ||
	    run_line(console, text, &error))
		return;
	print_error("%s", error->message);
	remember_status(console, exit_status_of(error));
}
