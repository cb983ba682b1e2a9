/* Files in, runs out. */
#pragma once

#include "framehouse/store.h"

#define MAX_JOBS 256

/* Which frames a list of checksums is of, and which of them are kept. */
typedef struct {
	int64_t every, first_frame, last_frame;
} Snapshots;

#define EVERY_FRAME ((Snapshots){ 1, 0, INT64_MAX })

/* Texts need only live as long as the Ingest. */
typedef struct {
	Labels labels;
	GArray *tags;
	const char *layout;	/* a pattern that names runs from their paths */
	const char *build_from; /* a tag whose value is the build */
	int64_t add_to;		/* the stored run that takes every capture, or 0 */
	bool one_run;
	bool dry_run;
	int64_t jobs; /* how many threads read; 0 for one on each core */

	const char *encoding;	    /* of text files, if not UTF-8 */
	int64_t clock_offset_ns;    /* add to a capture's times to reach its run's clock */
	int64_t period_ns;	    /* between the rows of a log that does not say; 0 if unknown */
	const char *process;	    /* whose frames are measured, where a log has several */
	const char *columns;	    /* of a log of nvidia-smi without a header, as in --query-gpu */
	const Snapshots *snapshots; /* if not NULL, the file is a list of such checksums */
} IngestOptions;

typedef enum {
	OUTCOME_STORED,
	OUTCOME_PRESENT,
	OUTCOME_SKIPPED,
	OUTCOME_REFUSED,
	OUTCOME_COUNT,
} Outcome;

typedef struct {
	const char *name;
	Outcome outcome;
	const char *reason; /* for a file without runs; it starts with the name */
	int64_t new_runs;
	const Run *only_run; /* new or not; NULL unless the file gave just one */
} IngestReport;

/* Any of these may be NULL. */
typedef struct {
	void (*progress)(const char *name, int64_t bytes_done, int64_t bytes_total, void *data);
	void (*warn)(const char *message, void *data);
	void (*report)(const IngestReport *report, void *data);
	void *data;
} IngestObserver;

typedef struct Ingest Ingest;

Ingest *ingest_new(Store *store, const IngestOptions *options, const IngestObserver *observer,
		   GError **error);
void ingest_free(Ingest *ingest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ingest, ingest_free)

/*
 * These take files, folders, archives and "-", or what can be read from a descriptor. Bad input is
 * reported and the rest goes on; only a failure of the store or of usage ends the work. Files are
 * stored in batches, and reported in their order once that is done.
 */
bool ingest_paths(Ingest *ingest, const char *const *paths, GError **error);

/*
 * @name is for messages, and its end @relative_name for --layout. @named: refuse rather than skip.
 */
bool ingest_descriptor(Ingest *ingest, int descriptor, const char *name, const char *relative_name,
		       bool named, GError **error);

/* Stores the last batch and what was held back, such as the captures of --one-run. */
bool ingest_finish(Ingest *ingest, GError **error);

/*
 * Reads one plain or compressed file, and adds its finished captures to @captures, storing nothing.
 */
bool read_captures(const char *path, const IngestOptions *options, GPtrArray *captures,
		   GError **error);

/* Makes a run of @captures, which it takes, labelled by the options and by what they say. */
Run *run_of_captures(GPtrArray *captures, const IngestOptions *options);

/* Keeps a command from warning of one kind of diagnostic for run after run. */
typedef struct {
	GHashTable *captures; /* an interned code -> how many have had it */
	int most_told;	      /* of each code */
} DiagnosticTally;

/* What the user should know of a run that was just stored, a message each. @tally may be NULL. */
GPtrArray *run_warnings(const Run *run, DiagnosticTally *tally);

/*
 * The first word of each line of a file or of "-", and perhaps the time after it: build, built_at.
 */
Table *read_build_list(const char *path, bool with_times, GError **error);
