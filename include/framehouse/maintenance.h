/* Copying, checking and backing up warehouses. None of these may be called inside a transaction. */
#pragma once

#include "framehouse/store.h"

typedef struct {
	const GArray *runs;			     /* ids in ascending order; NULL for all */
	void (*progress)(size_t done, size_t total); /* may be NULL */
	bool without_detail;			     /* they are read as if they had been pruned */
} RunChoice;

typedef struct {
	Table *runs;	 /* run, outcome, copy, device, workload, build */
	Table *problems; /* run, problem: those that could not be read */
	int64_t copied, updated, present;
} CopyReport;

void copy_report_release(CopyReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CopyReport, copy_report_release)

/*
 * Gives @to what it lacks of the chosen runs, and their traces and bisections. Each arrives whole
 * or not at all. One that is damaged is reported and left out.
 */
bool store_copy(Store *from, Store *to, const RunChoice *choice, bool keep_ids, CopyReport *report,
		GError **error);

/* Gives "run, problem", with no run for damage to the file, and counts the @whole runs. */
Table *store_verify(Store *store, const RunChoice *choice, int64_t *whole, GError **error);

/*
 * Computes the features of the profiles that were stored without them and still have their calls.
 * Adds "run, problem" to @problems for each whose calls cannot be read.
 */
bool store_add_missing_features(Store *store, void (*progress)(size_t done, size_t total),
				Table *problems, GError **error);

/*
 * Leaves impossible values and gaps out of the samples and means of the captures that were stored
 * with them, unless they are pruned. Adds "run, problem" for each whose samples cannot be read.
 */
bool store_correct_samples(Store *store, void (*progress)(size_t done, size_t total),
			   Table *problems, GError **error);

/* Gives @to what @from has besides its runs. */
typedef bool (*FinishCopy)(Store *from, Store *to, GError **error);

/*
 * Writes one snapshot to a new file, which has its name only once it is whole. Where that takes
 * copying run by run, @finish follows.
 */
bool store_backup(Store *store, const char *path, void (*progress)(size_t done, size_t total),
		  FinishCopy finish, GError **error);
