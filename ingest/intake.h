/* What the walk over files and archives shares with the code that stores what it finds. */
#pragma once

#include "format.h"
#include "formats/harvest.h"

struct Ingest {
	Store *store;
	IngestOptions options;
	IngestObserver observer;
	GRegex *layout;
	Crew *crew;
	Batch *batch;

	const char *current_name;
	int64_t bytes_done, bytes_total;

	HarvestDevices *harvest;
	GPtrArray *held_back; /* files that wait for a later one to name their device */
	GPtrArray *one_run;   /* captures */
	GHashTable *metrics;  /* the set of those that the files gave */
	DiagnosticTally diagnosed;
};

typedef struct {
	const char *name;
	const char *relative_name; /* below the folder or archive that was named */
	bool named;		   /* by the user, so that it is refused rather than skipped */
	bool in_archive;
} Origin;

/* A copy that owns its names. */
Origin origin_copy(const Origin *origin);
void origin_release(Origin *copy);

/* Takes what a file gave. Call it in the order of the files. */
bool intake_reading(Ingest *ingest, Reading *reading, const Origin *origin, GError **error);

/* The same for a file that is still to be read, and is neither compressed nor an archive. */
bool intake_file(Ingest *ingest, Source *source, const Origin *origin, GError **error);

/* The same for a reading that has rows left. */
bool intake_slices(Ingest *ingest, Reading *reading, const Origin *origin, GError **error);

/* The same for a reading of a trace. */
bool intake_trace(Ingest *ingest, const ApiTrace *trace, const Origin *origin, GError **error);

/* Moves each of @captures into a run of its own in @runs, unless the options refuse the file. */
bool make_runs(const Ingest *ingest, const Origin *origin, GPtrArray *captures, GPtrArray *runs,
	       GError **error);

/* Takes the files that were held back, since nothing more will describe them. */
bool intake_release_held(Ingest *ingest, GError **error);

/* The message of @cause, starting with the file's @name. */
char *refusal_of(const char *name, const GError *cause);

void count_in_report(IngestReport *report, const Run *run);
void send_report(const Ingest *ingest, const IngestReport *report);

void warn_of_run(Ingest *ingest, const Run *run);

/* The same for runs that are gone by the time that they are known to be stored. */
typedef struct HeldWarnings HeldWarnings;

HeldWarnings *held_warnings_new(void);
void held_warnings_add(HeldWarnings *held, const Run *run);
bool held_warnings_give(HeldWarnings *held, Ingest *ingest, GError **error);
void held_warnings_free(HeldWarnings *held);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HeldWarnings, held_warnings_free)

/* Counts the diagnostics that warn_of_run() has left out. */
void warn_of_untold(const Ingest *ingest);

/* Names those metrics of all the runs so far whose direction is in doubt. */
bool warn_of_directions(const Ingest *ingest, GError **error);
