/*
 * A file that a worker reads before its turn. A worker knows nothing of the other files and does
 * not use the store, so what it leaves undone is done in the file's turn.
 */
#pragma once

#include "../intake.h"

#include <stdatomic.h>

typedef struct {
	Origin origin;
	Source *member; /* detached from an archive; NULL for the regular file of that name */
	int64_t size;	/* on disk; 0 for a member */
	_Atomic int64_t bytes_read;

	bool was_read; /* not if it is an archive */
	Reading reading;
	GError *failure;
} EarlyFile;

/* A queue for EarlyFile. */
WorkQueue *read_ahead_queue_new(const Ingest *ingest);

/* Takes @member. */
EarlyFile *early_file_new(const Ingest *ingest, const Origin *origin, Source *member, int64_t size);
void early_file_free(EarlyFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EarlyFile, early_file_free)
