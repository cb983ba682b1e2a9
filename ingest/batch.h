/* Files that have been read, and wait to be stored with one commit and then reported in order. */
#pragma once

#include "framehouse/ingest.h"

typedef struct Batch Batch;

Batch *batch_new(Ingest *ingest);
/* What still waits is neither stored nor reported. */
void batch_free(Batch *batch);

/* These store the batch when it is due. The first takes @runs; the second is for a file without. */
bool batch_add_runs(Batch *batch, const char *name, GPtrArray *runs, GError **error);
bool batch_add_outcome(Batch *batch, const char *name, Outcome outcome, const char *reason,
		       GError **error);

bool batch_store(Batch *batch, GError **error);
/* Stores it if it is full, or has waited so long that an interruption would lose real work. */
bool batch_store_if_due(Batch *batch, GError **error);

/* The ascending sizes of the files, stored or waiting, whose heads have one of these hashes. */
GArray *batch_sizes_of_files(Batch *batch, const GPtrArray *head_hashes, GError **error);
