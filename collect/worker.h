/* One thread for each device, and what the threads share. */
#pragma once

#include "replayers/replayer.h"
#include "transport/job.h"

#include "framehouse/ingest.h"

/* For a command that only asks something, such as glxinfo. */
#define QUESTION_NS (60 * NS_PER_SECOND)

typedef struct {
	const Farm *farm;
	const CollectOptions *options;
	GHashTable *traces; /* path -> TraceFile; fixed while the threads run */
	Worker *workers;    /* one for each device */
	size_t worker_count;
	int64_t least_repetitions;    /* whatever the configuration says */
	void (*work)(Worker *worker); /* what the threads are doing */
	GMutex observer_lock;

	GMutex store_lock; /* guards all of the following */
	Store *store;
	GError *error; /* the store's, which ends the work */
	int64_t new_runs;
} Collection;

/* The repetitions of one setup and build. */
struct Task {
	const Workload *workload;
	const TraceFile *trace;
	const Recipe *recipe;
	const Variant *variant;
	const char *given_build;   /* NULL if it is whichever the device has */
	const char *exports;	   /* shell text: the variant's, and then the build's */
	const char *driver_folder; /* or NULL */
	const char *name;	   /* the recipe's, and what is added to it */
	const char *title;	   /* for messages */
	Labels labels;		   /* without a build until the device has named it */
	const char *environment_hash;
	int64_t stored, wanted, failed;
	bool given_up;

	bool prepared;
	GArray *tags;
	const char *switches; /* what this device's replayer gets beyond the recipe's, or NULL */
	bool loops;
};

struct Worker {
	Collection *collection;
	const Device *device;
	GPtrArray *tasks;
	GThread *thread;
	int64_t done, total;
	Texts texts; /* those of its tasks */
	char *activity;
	GHashTable *warned; /* messages, and workloads whose output is not read */
	DiagnosticTally diagnosed;

	Link *link, *host_link;
	GArray *description;
	GHashTable *graphics; /* an API, variables and a build -> the tags of the driver */
	const char *deployed; /* the build that was last put on the device, or NULL */
	const TraceFile *staged_trace;
	const char *staged_path;
	int64_t staged_frames; /* of that trace; 0 until a replayer has counted them */
	Job *staging;	       /* keeps a copy of the trace on the device */
};

/* collection.c */

/* The workers have no tasks yet. */
bool collection_init(Collection *collection, const Farm *farm, Store *store,
		     const CollectOptions *options, GError **error);
void collection_release(Collection *collection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Collection, collection_release)

/* Does @work for each device in a thread of its own, and waits for all. */
void collection_work(Collection *collection, void (*work)(Worker *worker));

/* Fails, handing on the store's error, if there was one. */
bool collection_survived(Collection *collection, GError **error);

/* A message that is about no one device. */
void collection_tell(Collection *collection, NewsKind kind, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* The runs of a task that are stored; NULL, with the collection's error set, if the store fails. */
Table *task_runs(Collection *collection, const Task *task);
/* Returns false in the same way. */
bool store_replay(Collection *collection, GPtrArray *runs);

/* tasks.c */

/* Adds a task for each setup of the device and each of @builds, in which NULL is not given. */
void worker_add_tasks(Worker *worker, const char *branch, const char *const *builds, size_t count);
/* Adds the task that does for another build what @like does. */
Task *worker_add_like(Worker *worker, const Task *like, const char *branch, const char *build);
/* Those of the builds that the options and the configuration name, for every device. */
bool collection_add_tasks(Collection *collection, GError **error);
void task_free(Task *task);

static inline Task *
task_at(const Worker *worker, size_t index)
{
	return worker->tasks->pdata[index];
}

/* store_traces.c: those of the tasks, unless they are stored. */
bool collection_store_traces(Collection *collection, GError **error);

/* worker.c */
void worker_tell(const Worker *worker, NewsKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
void worker_warn_once(Worker *worker, const char *format, ...) G_GNUC_PRINTF(2, 3);
void worker_show(Worker *worker, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool worker_is_stopping(const Worker *worker);

/* Connects unless it is connected, and fills in the description. */
bool worker_connect(Worker *worker, GError **error);
bool worker_is_connected(const Worker *worker);
void worker_disconnect(Worker *worker);
/* Describes the device again, or disconnects if it no longer answers. */
void worker_check_connection(Worker *worker);

/* A command for device/run.sh. What is NULL or 0 is not used. */
typedef struct {
	const char *command;
	int64_t limit_ns;
	const char *trace, *work_folder, *driver_folder;
	bool checks_driver;
	const char *kill_command;
	int64_t monitor_interval_ns;
	const char *script; /* the text of SCRIPT_FILE */
} Launch;

Job *launch(Link *link, const Launch *what, GError **error);

/* Runs a command as the workload of @task would be run; @task may be NULL. */
Job *worker_start(Worker *worker, const Task *task, const char *command, int64_t limit_ns,
		  bool replays, GError **error);

/* The standard output of a short command, which must succeed. */
char *worker_ask(Worker *worker, const Task *task, const char *command, GError **error);
/* The same for one that may take long; 0 is no limit. */
char *worker_ask_within(Worker *worker, const Task *task, const char *command, int64_t limit_ns,
			GError **error);

/* Why a finished command failed, or NULL if it did not. */
char *failure_of(const Job *job, int64_t limit_ns);

/* How a repetition ended, or a step toward it. */
typedef enum {
	ATTEMPT_DONE,
	ATTEMPT_FAILED,	     /* a failed run is stored, and another try may work */
	ATTEMPT_NOT_BUILT,   /* the build was skipped, or could not be deployed */
	ATTEMPT_IMPOSSIBLE,  /* the error says what the task lacks */
	ATTEMPT_DEVICE_LOST, /* or the work is stopping; then there may be no error */
} Attempt;

/* deploy.c */

/* Whether the configuration says how to get @build on the device. */
bool worker_can_provide(const Worker *worker, const char *build);
/* Puts the task's build on the device, unless it is there. What fails is stored and told. */
Attempt worker_deploy(Worker *worker, Task *task, GError **error);

/* repetition.c */

/* Deploys, replays and stores once. Failed runs are told, and complete ones if it @announces. */
Attempt repeat_task(Worker *worker, Task *task, bool announces, GError **error);

/* prepare.c */
bool worker_stage(Worker *worker, const TraceFile *trace, GError **error);
void worker_unstage(Worker *worker);

/* Finds the tags of its runs. */
bool task_describe(Worker *worker, Task *task, GError **error);

/* Stages the trace, describes the task, and checks what it needs of the device. */
bool task_prepare(Worker *worker, Task *task, GError **error);

/* After a fault the device may have another driver, or none but software: has it asked again. */
void worker_forget_driver(Worker *worker);

/* replayers/graphics.c: adds the tags of its driver. */
bool describe_graphics(Worker *worker, Task *task, GError **error);

/* likeness.c */

/* The same for the same variables, in whatever order and place the configuration gives them. */
Hash environment_hash(const Device *device, const char *exports);

/* Warns in @remarks where the task's @runs differ from its settings, or from one another. */
void warn_of_unlike_runs(Table *remarks, const Task *task, const Table *runs);

/* replayers/replay.c */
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

/* replayers/driver.c: fails if the replay ran on another driver than its build's folder has. */
bool replay_check_driver(Worker *worker, const Task *task, const Replay *replay, GError **error);

/* results.c */

/* The first run is the replay's own. More follow if its output holds several results. */
GPtrArray *replay_runs(Worker *worker, const Task *task, const Replay *replay);

/* One run in place of the runs of two passes, of which it takes the captures. */
GPtrArray *merge_passes(Worker *worker, const Task *task, Run *cpu, Run *gpu);

/* The failed run that stands for a build which @job could not deploy. */
Run *undeployed_run(Worker *worker, const Task *task, const Job *job, const char *problem);

/* Whether @capture has only a command's time, though the command printed something. */
bool holds_unread_output(const Capture *capture);

/* Gives a capture a hash that no other has. */
void make_unique(Capture *capture);

/* keep.c: writes a replay's files where the configuration wants them kept. */
char *keep_file(Worker *worker, const Task *task, const Replay *replay, int content,
		const char *folder, const char *suffix);
void open_gpuvis(Worker *worker, const char *trace, const char *counters);

/* schedule.c */

/* Counts what is stored of the tasks that have a build, and what is wanted of all. */
bool worker_survey(Worker *worker);
/* Makes the repetitions that are wanted. */
void worker_replay_wanted(Worker *worker);
/* Does both, once the device has named the builds that are not given. */
void worker_collect(Worker *worker);

/* summary.c */

/* Adds a row with a task's labels and recipe. */
size_t add_task_row(Table *table, const Task *task);

/* A row for each task. If the store fails, rows are missing and the collection's error is set. */
Table *tabulate_rates(Collection *collection);
