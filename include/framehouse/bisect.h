/* From two commits to the one between them that changed something. docs/bisect.md describes it. */
#pragma once

#include "framehouse/collect.h"

#define MAX_COMMITS 100000

typedef struct {
	const char *good, *bad;	       /* NULL if the event gives them */
	int64_t event;		       /* or 0 */
	const char *list, *repository; /* where the commits come from; at most one is not NULL */
	const char *pattern;	       /* the metrics that it may follow; NULL for any */
	int64_t budget;		       /* the most replays to make, or ABSENT for the default */
} BisectRequest;

/*
 * Gives one row for the commit, or none and a note that says why. @placed says whether each step
 * was traced to a single commit. The farm is narrowed to the event's device and workload.
 */
Table *bisect(Farm *farm, Store *store, const CollectOptions *options, const BisectRequest *request,
	      bool *placed, GError **error);
