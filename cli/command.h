/* What a command is, and what it may ask of the program. Each has a file in cli/commands/. */
#pragma once

#include "framehouse/render.h"
#include "framehouse/selection.h"
#include "framehouse/track.h"

typedef enum {
	EXIT_DONE = 0,
	EXIT_CHECK_FAILED = 1,
	EXIT_USAGE = 2,
	EXIT_REFUSED = 3,
	EXIT_STORE_OR_DEVICE = 4,
	EXIT_UNDECIDED = 5,
} ExitStatus;

/* Those by which a user or the system asks the program to stop. */
#define STOPPING_SIGNALS 3
extern const int stopping_signals[STOPPING_SIGNALS];

typedef struct {
	const char *name;
	const char *argument; /* as help shows it; NULL for a flag */
	const char *help;
	char letter;
} Option;

/* Options that several commands share. Those named after labels narrow a reader's selections. */
// clang-format off
#define NARROWING_OPTIONS \
	{ "device", "NAME", "only runs on this device" }, \
	{ "workload", "NAME", "only runs of this workload" }
#define LIMIT_OPTION { "limit", "N", "show at most N rows; 0 shows all", 'n' }
// clang-format on

/* What lasts from one command to the next in a console. */
typedef struct {
	char *location;
	Store *warehouse;      /* NULL until a command needs it */
	Store *scratch;	       /* holds the capture files that were named in place of runs */
	GHashTable *file_runs; /* the runs of those, by their labels and paths */
	GPtrArray *files_read; /* those paths alone */
	RenderFormat format;
	bool in_console;
	bool files_only;	 /* @scratch stands in for the warehouse */
	const char *profiles[3]; /* the arguments that p1 and p2 stand for; ends with NULL */
} Session;

typedef struct Command Command;

typedef struct {
	Session *session;
	const Command *command;
	GStrv arguments;
	size_t argument_count;
	GHashTable *options; /* name -> GStrv of the values given */
	RenderFormat format;
	Transaction *snapshot;
	int status;	    /* the exit status, if the command returns true */
	int failure_status; /* if not 0, the exit status for every error */
} Invocation;

#define ANY_NUMBER SIZE_MAX

struct Command {
	const char *name;
	const char *arguments;
	const char *summary;
	const char *description; /* paragraphs, wrapped by hand at 80 columns */
	const char *examples;	 /* a command line on each line */
	size_t least_arguments, most_arguments;
	size_t implied_runs;   /* how many first arguments a console fills in with p1 and p2 */
	const char *kinds;     /* "a|b|c", if the first argument is one of some words */
	const Option *options; /* ends with a NULL name; may be NULL */
	bool writes;
	bool (*run)(Invocation *call, GError **error);
};

typedef struct {
	const char *title;
	const Command *const *commands; /* ends with NULL */
} CommandGroup;

/* Ends with a NULL title. */
extern const CommandGroup command_groups[];
extern const Option global_options[];

const Command *find_command(const char *name);

Session *session_new(void);
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

/* 0 for "p1" and 1 for "p2", in any letter case; else -1. */
int profile_number(const char *word);

/* Fails, saying how to open them, unless the console has @count runs. */
bool require_profiles(const Session *session, int count, GError **error);

/* Runs a command line, without the program's name. Reports any error, and gives the exit status. */
int run_command_line(Session *session, const char *const *words);

int exit_status_of(const GError *error);

void print_overview(void);
void print_help(const Command *command);

/* The last value given for an option, or NULL. */
const char *option_text(const Invocation *call, const char *name);
const char *const *option_texts(const Invocation *call, const char *name);
bool option_given(const Invocation *call, const char *name);

/* These leave @value as it is if the option is not given. */
bool option_count(const Invocation *call, const char *name, int64_t *value, GError **error);
bool option_duration(const Invocation *call, const char *name, int64_t bare_unit_ns, int64_t *value,
		     GError **error);
bool option_frames(const Invocation *call, const char *name, FrameRange *value, GError **error);

/* The place of the value in the option's "a|b|c". */
bool option_choice(const Invocation *call, const char *name, int *value, GError **error);

/* The options named after labels, and each --tag KEY=VALUE. */
Labels option_labels(const Invocation *call);
bool option_tags(const Invocation *call, GArray **tags, GError **error);
/* The build that --from says --branch starts at, or NULL. */
bool option_branch_start(const Invocation *call, const char **start, GError **error);

/* The one of @options that @word names, as "--name" or "-x", if it takes a value. */
const Option *option_taking_value(const Option *options, const char *word);

/* Where the warehouse is: --db, which then holds for the session, or the default. */
const char *warehouse_location(Invocation *call);

/* The session's warehouse. A command that does not write sees one snapshot of it throughout. */
Store *open_warehouse(Invocation *call, StoreOpening opening, GError **error);

/* Brings the series up to date, if the last command wrote to the warehouse. */
bool fit_what_was_written(Session *session, GError **error);
extern const RefitObserver refit_observer;
/* The runs that an argument names: an id, a selector or a capture file. NULL names all. */
Selection *open_selection(Invocation *call, const char *argument, GError **error);

/* Two of those to compare. A file is taken to be of the stored side's device and workload. */
bool open_sides(Invocation *call, const char *first, const char *second, Selection **base,
		Selection **other, GError **error);
/* The ids of the stored runs that the arguments name, for a command that changes them. */
GArray *open_stored_runs(Invocation *call, GError **error);

/* Prints and frees a result, with its remarks. Returns false, doing nothing, for NULL. */
bool print_result(Invocation *call, Table *result);

/* Prints only the notes and warnings. */
void print_remarks(const Table *result);

/* These go to standard error, with control characters made visible. */
void print_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
void print_warning(const char *format, ...) G_GNUC_PRINTF(1, 2);
void print_error(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Shows one line on a terminal until the next message. NULL clears it. */
void print_status(const char *line);
void print_progress(size_t runs_done, size_t runs);
