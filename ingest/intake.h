/* What the walk over files and archives shares with the code that stores what it finds. */
#pragma once

#include "format.h"
#include "formats/harvest.h"

struct Ingest {
	Store *store;
	IngestOptions options;
	IngestObserver observer;
	GRegex *layout;

	const char *current_name;
	int64_t bytes_done, bytes_total;

	HarvestDevices *harvest;
	GPtrArray *held_back; /* files that wait for a later one to name their device */
	GPtrArray *one_run;   /* captures */
	GHashTable *metrics;  /* the set of those that the files gave */
};

typedef struct {
	const char *name;
	const char *relative_name; /* below the folder or archive that was named */
	bool named;		   /* by the user, so that it is refused rather than skipped */
	bool in_archive;
} Origin;

/* Reads and stores a file that is neither compressed nor an archive. */
bool intake_file(Ingest *ingest, Source *source, const Origin *origin, GError **error);

void warn_of_run(Ingest *ingest, const Run *run);
/* Names those metrics of all the runs so far whose direction is in doubt. */
bool warn_of_directions(const Ingest *ingest, GError **error);
