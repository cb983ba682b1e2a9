/* The servers that hold a PostgreSQL warehouse's detail. docs/postgresql.md explains them. */
#pragma once

#include "framehouse/store.h"

/*
 * Makes the empty database at @uri a shard. The first shard fixes how many run ids a range spans
 * at least; 0 leaves that as it is.
 */
bool shards_add(Store *store, const char *name, const char *uri, int64_t runs_in_range,
		GError **error);

/* The coordinator and each shard, with a warning for each that cannot be reached. */
Table *shards_list(Store *store, GError **error);

/* Interned, and sorted. */
GPtrArray *shards_names(Store *store, GError **error);

/* A paused shard keeps what it has and is given no new runs. */
bool shards_pause(Store *store, const char *name, bool paused, GError **error);

/* Removes a shard's detail that nothing refers to, and counts the captures it was of. */
bool shards_sweep(Store *store, const char *name, int64_t *swept, GError **error);
