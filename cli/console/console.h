/* The console: lines in, and commands run through run_command_line(). */
#pragma once

#include "../command.h"

typedef struct {
	Session *session;
	GString *statement; /* SQL that has not ended yet */
	int status;	    /* of the first line that failed */
	bool finished;
} Console;

/* Runs a command, or adds to a SQL statement. An empty line ends a statement. */
void console_take_line(Console *console, const char *line);

/* Prompts until the user quits, with editing, history and completion. */
void console_interact(Console *console);

/* Whether @line starts a SQL statement rather than a command. */
bool starts_sql(const char *line);

/* A command that only the console has: one of its own, or one of ChromeOS's `analyze`. */
typedef struct {
	const char *name;
	const char *arguments;
	const char *summary;
	/* The first word is its name. A verb without this function leaves the console. */
	bool (*run)(Console *console, char **words, GError **error);
	unsigned takes; /* the TAKES_ flags of habits.h, for a verb of `analyze` */
} Verb;

/* Both end with a NULL name. */
extern const Verb console_verbs[], analyze_verbs[];

const Verb *find_verb(const char *name);

/* Runs a command line, and remembers its failure. */
void console_run(Console *console, const char *const *words);

/* The names of all that can be typed at the start of a line. */
GPtrArray *first_words(void);

/*
 * What may complete the last word of @line: each text replaces the last @typed bytes, and ends with
 * a space if nothing more can follow it. Sorted.
 */
GPtrArray *completions(Session *session, const char *line, size_t *typed);
