/* What the store derives from runs whenever they change. All of it runs under the writers' lock. */
#pragma once

#include "../engine.h"

/*
 * Gives a branch's builds their positions, if it has gained or lost one (@changed) or is ordered by
 * time. Sets @reordered if builds that already had a place changed their order.
 */
bool order_builds(Store *store, const char *branch, bool changed, bool *reordered, GError **error);

/* Chooses among the measurements of each run's captures, and adds those that combine several. */
bool settle_measurements(Store *store, const GArray *runs, GError **error);

/* Gives the table `metrics` those of @names (a set of interned texts) that it lacks. */
bool describe_metrics(Store *store, GHashTable *names, GError **error);
