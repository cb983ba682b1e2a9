/* Devices in, runs out: replaying on a farm, and fetching what is already on a device. */
#pragma once

#include "framehouse/ingest.h"

#define DEFAULT_PATIENCE_NS (30 * NS_PER_SECOND)
#define INTERRUPTED "interrupted; the same command does what is missing"

/* How to reach any device. */
typedef struct {
	const char *ssh_config;	 /* NULL for the user's and the system's */
	const char *known_hosts; /* NULL for the user's */
	bool trust_new_hosts;
	int64_t patience_ns; /* a device that is silent for this long is lost */
	int stopping;	     /* set it atomically, from any thread or a signal handler */
} Access;

bool is_remote_path(const char *path);

/*
 * Ingests the file or folder at ssh://[USER@]HOST[:PORT]/PATH, as ingest_paths() would. What was
 * stored from there and has not changed since is not downloaded again.
 */
bool ingest_remote(Ingest *ingest, const char *url, Access *access, GError **error);

/* A configuration, in our form or in Harvest's. */
typedef struct Farm Farm;

/* @kernel_trace asks for a kernel capture even if the configuration does not. */
Farm *farm_load(const char *path, bool kernel_trace, GError **error);
void farm_free(Farm *farm);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Farm, farm_free)

/* What the configuration asks for and will not get, a message each. */
const GPtrArray *farm_warnings(const Farm *farm);

/* Keeps only what has one of these names. An empty list keeps all. */
bool farm_narrow(Farm *farm, const char *const *devices, const char *const *workloads,
		 GError **error);

typedef enum {
	NEWS_NOTE,
	NEWS_WARNING,
	NEWS_FAILURE,
} NewsKind;

/* These are called from the devices' threads, but never two at once. */
typedef struct {
	void (*progress)(const char *device, const char *activity, void *data);
	void (*news)(NewsKind kind, const char *message, void *data);
	/* If not NULL, a kernel capture starts only when this count grows, or is negative. */
	int (*go_aheads)(void *data);
	void *data;
} CollectObserver;

typedef struct {
	const char *build, *branch;
	const char *build_from; /* a tag of the device whose value is the build */
	const GArray *tags;
	int64_t more; /* repetitions beyond those that are configured or stored */
	bool open_gpuvis;
	Access *access;
	CollectObserver observer;
} CollectOptions;

/* What collect() would do. No device is contacted. */
Table *collect_plan(const Farm *farm, Store *store, const CollectOptions *options, GError **error);

/*
 * Performs and stores the replays that are missing, on all devices at once, and gives the frame
 * rates. What goes wrong on a device is news; only the store's failure is an error.
 */
Table *collect(const Farm *farm, Store *store, const CollectOptions *options, GError **error);

/* The metrics that each device's glretrace offers. */
Table *collect_metrics(const Farm *farm, const CollectOptions *options, GError **error);
