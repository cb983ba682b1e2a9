/* One thread for each device, and what the threads share. */
#pragma once

#include "config/farm.h"
#include "transport/job.h"

/* For a command that only asks something, such as glxinfo. */
#define QUESTION_NS (60 * NS_PER_SECOND)

typedef struct {
	const Farm *farm;
	const CollectOptions *options;
	GHashTable *traces; /* path -> TraceFile; fixed while the threads run */
	GMutex observer_lock;

	GMutex store_lock; /* guards all of the following */
	Store *store;
	GError *error; /* the store's, which ends the work */
	int64_t new_runs;
} Collection;

/* The repetitions of one setup and build. */
typedef struct {
	const Workload *workload;
	const TraceFile *trace;
	const Recipe *recipe;
	const Variant *variant;
	const char *name;  /* the recipe's, and what is added to it */
	const char *title; /* for messages */
	Labels labels;	   /* without a build until the device has named it */
	const char *environment_hash;
	int64_t stored, wanted, failed;
	bool warned_of_output;

	bool prepared;
	GArray *tags;
	const char *loop_switches;
} Task;

typedef struct {
	Collection *collection;
	const Device *device;
	GArray *tasks; /* those of a workload stand together */
	GThread *thread;
	int64_t done, total;
	Texts texts; /* those of its tasks */
	char *activity;
	GHashTable *warned;

	Link *link, *host_link;
	GArray *description;
	GHashTable *graphics; /* Variant -> the tags that glxinfo gives */
	const TraceFile *staged_trace;
	const char *staged_path;
	Job *staging; /* keeps a copy of the trace on the device */
} Worker;

/* worker.c */
void worker_tell(const Worker *worker, NewsKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
void worker_warn_once(Worker *worker, const char *format, ...) G_GNUC_PRINTF(2, 3);
void worker_show(Worker *worker, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool worker_is_stopping(const Worker *worker);

/* Connects unless it is connected, and fills in the description. */
bool worker_connect(Worker *worker, GError **error);
bool worker_is_connected(const Worker *worker);
void worker_disconnect(Worker *worker);

/* Runs a command as the workload of @task would be run; @task may be NULL. */
Job *worker_start(Worker *worker, const Task *task, const char *command, int64_t limit_ns,
		  bool monitored, GError **error);

/* The standard output of a short command, which must succeed. */
char *worker_ask(Worker *worker, const Task *task, const char *command, GError **error);

/* Why a finished command failed, or NULL if it did not. */
char *failure_of(const Job *job, int64_t limit_ns);

/* prepare.c */
bool worker_stage(Worker *worker, const TraceFile *trace, GError **error);
void worker_unstage(Worker *worker);
bool worker_list_metrics(Worker *worker, const Task *task, Table *list, GError **error);

/* Finds the tags of its runs. */
bool task_describe(Worker *worker, Task *task, GError **error);

/* Stages the trace, describes the task, and checks what it needs of the device. */
bool task_prepare(Worker *worker, Task *task, GError **error);

/* After a fault the device may have another driver, or none but software: has it asked again. */
void worker_forget_driver(Worker *worker);

/* likeness.c */

/* The same for the same variables, in whatever order and place the configuration gives them. */
Hash environment_hash(const Device *device, const Variant *variant);

/* Warns in @remarks where the task's @runs differ from its settings, or from one another. */
void warn_of_unlike_runs(Table *remarks, const Task *task, const Table *runs);

/* replay.c */
typedef struct {
	char *command;
	GDateTime *started;
	int64_t trace_offset_ns; /* from the kernel's clock to one that starts with the workload */
	Job *workload, *tracer;	 /* they hold the files that came back */
	GError *error;		 /* why they did not finish */
} Replay;

/* Fails only if the workload could not be started. */
bool replay_perform(Worker *worker, const Task *task, const char *command, Replay *replay,
		    GError **error);
void replay_release(Replay *replay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replay, replay_release)

/* driver.c: fails if the replay ran on another driver than that of its build's folder. */
bool replay_check_driver(Worker *worker, const Task *task, const Replay *replay, GError **error);

/* results.c */

/* The first run is the replay's own. More follow if its output holds several results. */
GPtrArray *replay_runs(Worker *worker, const Task *task, const Replay *replay);

/* One run in place of the runs of two passes, of which it takes the captures. */
GPtrArray *merge_passes(Worker *worker, const Task *task, Run *cpu, Run *gpu);

/* Whether @capture has only a command's time, though the command printed something. */
bool holds_unread_output(const Capture *capture);

/* Gives a capture a hash that no other has. */
void make_unique(Capture *capture);

/* keep.c: writes a replay's files where the configuration wants them kept. */
char *keep_file(Worker *worker, const Task *task, const Replay *replay, int content,
		const char *folder, const char *suffix);
void open_gpuvis(Worker *worker, const char *trace, const char *counters);

/* schedule.c */
void worker_init(Worker *worker, Collection *collection, const Device *device);
void worker_release(Worker *worker);

/* The runs of a task that are stored; NULL, with the collection's error set, if the store fails. */
Table *task_runs(Collection *collection, const Task *task);

/* Counts what is stored of the tasks that have a build, and what is wanted of all. */
bool worker_survey(Worker *worker);
void worker_collect(Worker *worker);

/* summary.c */

/* Adds a row with a task's labels and recipe. */
size_t add_task_row(Table *table, const Task *task);

/* A row for each task. If the store fails, rows are missing and the collection's error is set. */
Table *tabulate_rates(Collection *collection, const Worker *workers, size_t count);
