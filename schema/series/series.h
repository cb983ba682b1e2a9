/* What the store derives from runs whenever they change. All of it runs under the writers' lock. */
#pragma once

#include "../engine.h"

/*
 * Gives a branch's builds their positions, if it has gained or lost one (@changed) or is ordered by
 * time. Sets @reordered if builds that already had a place changed their order.
 */
bool order_builds(Store *store, const char *branch, bool changed, bool *reordered, GError **error);

/* Derives the series of @setups (ids, ascending) on a branch again; with NULL, those of all setups.
 */
bool refit_series(Store *store, const char *branch, GArray *setups, GError **error);

/*
 * Applies the policy's warm-up to new runs, chooses among the measurements of each run's captures,
 * and adds those that combine several.
 */
bool settle_measurements(Store *store, const GArray *runs, GError **error);

/* Where the warm-up of @runs differs from what they were measured with, measures again. */
bool apply_warmup(Store *store, const GArray *runs, GError **error);

/* Gives the table `metrics` those of @names (a set of interned texts) that it lacks. */
bool describe_metrics(Store *store, GHashTable *names, GError **error);

/* Appends @table to the stored table @name, which has its columns. */
bool store_load_table(Store *store, const char *name, const Table *table, GError **error);

/* Records where a branch starts, whether or not that build is known. */
bool store_set_parent(Store *store, const char *branch, const char *parent_branch,
		      const char *parent_build, GError **error);
