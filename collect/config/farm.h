/* What a configuration asks for, whichever form it has. The farm keeps every text. */
#pragma once

#include "../transport/link.h"
#include "settings.h"

#define TRACE_PLACEHOLDER "[[trace-file]]"
#define OUTPUT_PLACEHOLDER "[[prof-file]]"

#define DEFAULT_TIMEOUT_NS (900 * NS_PER_SECOND)
#define DEFAULT_DEPLOY_TIMEOUT_NS (3600 * NS_PER_SECOND)
#define MAX_REPETITIONS 10000

typedef struct {
	Texts texts;
	const char *name;
	const char *path; /* where a program on this machine finds the content */
	int descriptor;	  /* of the content, unpacked */
	int64_t size;
	const char *digest;  /* SHA-256 */
	const char *version; /* the start of the digest */
} TraceFile;

/* Unpacks and hashes a trace. */
TraceFile *trace_file_open(const char *path, GError **error);
void trace_file_free(TraceFile *trace);

/* Up to @size of its first bytes, unpacked, and a NUL. Empty if it cannot be read. */
char *trace_file_start(const char *path, size_t size);

/* The name of the trace in a file that may be compressed or an archive; interned. */
const char *trace_file_name(const char *path);

typedef enum {
	SCOPE_FRAMES,
	SCOPE_CALLS,
	SCOPE_DRAWS,
	SCOPE_COUNT,
} MetricScope;

/* replayers/ describes these. */
typedef struct Replayer Replayer;
typedef struct Measure Measure;
typedef struct Instrument Instrument;

typedef enum {
	API_GL,
	API_VULKAN,
} GraphicsApi;

/* One way to measure a workload. */
typedef struct {
	const char *name;		  /* tells its runs from the workload's others */
	const char *mode;		  /* for a run whose output does not say */
	const char *command;		  /* shell text, with placeholders */
	const char *gpu_command;	  /* a second pass to merge with the first, or NULL */
	const char *metrics[SCOPE_COUNT]; /* the selections that the command holds */
	Snapshots snapshots;		  /* all zeros unless it takes pictures */
	const Measure *measure;		  /* the replayer's, if it is one of those */
	const Instrument *instrument;	  /* what the driver is to record, or NULL */
} Recipe;

/* Such a replay is not timed, and so needs no monitor, kernel capture or loop. */
static inline bool
takes_pictures(const Recipe *recipe)
{
	return recipe->snapshots.every != 0;
}

typedef struct {
	int64_t first, last, count; /* a count of 0 is no loop */
} FrameLoop;

typedef struct {
	const char *name;
	const char *version;	  /* NULL for that of the trace */
	const char *trace_path;	  /* NULL if the command needs none */
	const Replayer *replayer; /* NULL for a command of the user's */
	const char *program; /* the replayer's, as shell text; NULL if a command does not name it */
	GraphicsApi api;     /* of a command */
	GArray *patterns; /* each a MetricPattern; if there are any, they read a command's output */
	GArray *recipes;
	int64_t timeout_ns;
	FrameLoop loop;
} Workload;

typedef struct {
	const char *name;
	Address address, via;
	GArray *tags;
	const char *exports;					   /* shell text, or NULL */
	const char *trace_folder, *work_folder, *host_work_folder; /* NULL for the defaults */
	bool keeps_traces;
	const char *build_command, *kill_command;
	const char *deploy; /* shell text for this machine, or NULL */
	int64_t deploy_timeout_ns;
	const char *driver_folder;	       /* for a build that names none, or NULL */
	const char *keep_folder, *keep_suffix; /* where outputs are also kept, if anywhere */
	GArray *workloads;
} Device;

/* One of the ways in which every workload is run. */
typedef struct {
	const char *name;
	const char *exports; /* shell text */
} Variant;

/* A build that the configuration lists. */
typedef struct {
	const char *name;	   /* interned */
	const char *exports;	   /* shell text */
	const char *driver_folder; /* or NULL */
} Build;

typedef struct {
	bool wanted, opens_gpuvis;
	const char *folder;
	const char *events;    /* more than the usual ones, with spaces between them */
	const char *i915_perf; /* the set of metrics to record, or NULL */
	int64_t buffer_kb, delay_ns, duration_ns;
} KernelCapture;

struct Farm {
	Texts texts;
	GArray *devices, *variants, *builds;
	const char *folder;    /* that the configuration is in */
	const char *reference; /* the device with which the others are compared */
	int64_t repetitions, pause_ns;
	int64_t monitor_interval_ns; /* 0 for no monitor */
	KernelCapture kernel;
	GPtrArray *warnings;
};

/* These add a zeroed element, which stays where it is until the next is added. */
Device *farm_add_device(Farm *farm);
Workload *device_add_workload(Device *device);

/* NULL if it is not listed. */
const Build *farm_find_build(const Farm *farm, const char *name);

void farm_warn(Farm *farm, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A recipe for a user's own command. */
Recipe command_recipe(Texts *texts, const char *command);

/* @name with a digest of @details, so that other details make another recipe. */
const char *recipe_name(Texts *texts, const char *name, const char *details);

/* Reads "FIRST-LAST,COUNT". */
FrameLoop setting_frame_loop(const Section *section, const char *key);

/* Refuses a trace that is not a file that can be read. */
void check_trace(const Section *section, const char *path);

/* workloads.c: one of our own form, for the device that @device describes. */
#define WORKLOAD_KEYS "measure arguments timeout frame_loop pictures"
void read_workload(Workload *workload, const Section *section, const Section *device);

/* recipes.c: those of a workload that has a replayer. */
void read_recipes(Workload *workload, const Section *section);

/* The two forms. */
void read_own_farm(Farm *farm, const Section *top);
bool is_harvest_configuration(json_object *top);
void read_harvest_farm(Farm *farm, const Section *file);
