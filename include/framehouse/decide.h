/* The whole CI job for a build: collecting it, and checking it. */
#pragma once

#include "framehouse/collect.h"
#include "framehouse/comparison.h"

typedef struct {
	const Selection *narrowing; /* the devices and workloads that are checked */
	const Selection *baseline;  /* NULL for the level of each series */
	const char *pattern;	    /* as for query_check() */
	int64_t budget;		    /* the most replays beyond the first ones, or ABSENT */
} DecideRequest;

/* As collect(), and then repeats what the gate finds suspicious. Gives the last check. */
Comparison *collect_until_decided(const Farm *farm, Store *store, const CollectOptions *options,
				  const DecideRequest *request, GError **error);
