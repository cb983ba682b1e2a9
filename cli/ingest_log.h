/* Shows an ingest's progress, and gathers what became of each file. */
#pragma once

#include "command.h"

#include "framehouse/ingest.h"

typedef struct {
	IngestObserver observer;
	bool dry_run;
	Table *files;
	int64_t outcomes[OUTCOME_COUNT];
	int64_t new_runs;
	int64_t started_us, shown_us;
} IngestLog;

void ingest_log_init(IngestLog *log, bool dry_run);
void ingest_log_release(IngestLog *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IngestLog, ingest_log_release)

/* Prints the files and a summary, and sets the exit status if one was refused. */
void ingest_log_print(IngestLog *log, Invocation *call);
