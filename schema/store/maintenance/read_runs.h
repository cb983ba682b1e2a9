/* Stored runs as Runs of finished Captures again, checked against their checksums on the way. */
#pragma once

#include "../engine.h"

#include "framehouse/maintenance.h"

/* Those of @ids that exist, in order, with their tags and captures but not what those hold. */
GPtrArray *store_read_runs(Store *store, const GArray *ids, GError **error);

/* Gives the captures of such runs their records and calls. */
bool store_read_contents(Store *store, const GPtrArray *runs, GError **error);

/* The ids of @runs. */
GArray *ids_of_runs(const GPtrArray *runs);

/* A failure in either function ends the whole visit. */
typedef struct {
	/* Optional: removes the runs whose contents are not needed. */
	bool (*choose)(GPtrArray *runs, void *data, GError **error);
	bool (*use)(GPtrArray *runs, void *data, GError **error);
	void *data;

	/* Takes "run, problem" for each run that cannot be read. If NULL, one ends the visit. */
	Table *problems;
} RunVisitor;

/* Reads the chosen runs in batches that fit in memory, each batch from one snapshot. */
bool store_visit_runs(Store *store, const RunChoice *choice, const RunVisitor *visitor,
		      GError **error);
