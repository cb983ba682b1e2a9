/* A program that replays one kind of trace. replayer.c lists them all. */
#pragma once

#include "../config/farm.h"

/* In a command, the file that holds the replayer's script. */
#define SCRIPT_FILE "\"$FRAMEHOUSE_SCRIPT\""

typedef struct Worker Worker;
typedef struct Task Task;

/* A value of "measure", and how a replayer does it. */
struct Measure {
	const char *name;
	const char *mode;	  /* of the runs that it gives */
	const char *switches;	  /* shell text */
	const char *gpu_switches; /* for a second pass to merge with the first, or NULL */
};

typedef enum {
	CAN_TAKE_PICTURES = 1 << 0,
	CAN_READ_COUNTERS = 1 << 1, /* those of metrics.h */
	CAN_LOOP = 1 << 2,
	CAN_PRESENT_WITH_VULKAN = 1 << 3,
} Ability;

struct Replayer {
	const char *name;
	const char *magic;	 /* the four bytes with which its traces start, or NULL */
	const char *program_key; /* the setting that has the path of the program */
	const char *program;	 /* unless that is given */
	const char *script;	 /* an embedded file that the program runs, or NULL */

	const Measure *measures;    /* up to one without a name; the first is the default */
	const char *plain_switches; /* to replay for an instrument, timing no calls itself */
	unsigned abilities;

	GraphicsApi (*api)(const TraceFile *trace);
	/*
	 * Asks the device's program what it can do, and sets the task's switches to suit. Fails if
	 * that is not enough. NULL if there is nothing to ask.
	 */
	bool (*prepare)(Worker *worker, Task *task, GError **error);
};

extern const Replayer glretrace_replayer, gfxrecon_replayer, renderdoc_replayer;

/* The one for the trace in a file, which may be packed. */
const Replayer *replayer_of_trace(const char *path);

static inline bool
replayer_can(const Replayer *replayer, unsigned abilities)
{
	return (replayer->abilities & abilities) == abilities;
}

/* What the program that replays @task prints for --help. Empty if the device lacks it. */
char *ask_for_help(Worker *worker, const Task *task, GError **error);

/* glretrace.c: adds the metrics that it offers to a list of metrics.h. */
bool glretrace_list_metrics(Worker *worker, const Task *task, Table *list, GError **error);
