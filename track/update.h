/* The parts of track_update(). All of them run under the writers' lock. */
#pragma once

#include "framehouse/track.h"

/* Gives a branch's builds their positions. If any changed their order, its setups are unfitted. */
bool order_builds(Store *store, const char *branch, GError **error);
/* Lists in `unfitted` every setup of a branch, or of all. */
bool unfit_branch(Store *store, const char *branch, GError **error);
bool unfit_all_branches(Store *store, GError **error);

/* These change only the tables, and leave the fitting to track_update(). */
bool write_build_order(Store *store, const char *branch, BuildOrder order, const Table *listed,
		       GError **error);
bool write_branch_start(Store *store, const char *branch, const char *parent_branch,
			const char *parent_build, GError **error);
bool write_policy(Store *store, const Table *policy, GError **error);

/* Lets the policy overrule what the metrics' names imply. */
bool apply_policy_to_metrics(Store *store, const Table *policy, GError **error);
/* Derives every metric's unit and direction again, from its name, the results and the policy. */
bool describe_metrics_afresh(Store *store, GError **error);
/* Measures again those runs of unfitted setups that were measured with another warm-up. */
bool apply_warmup(Store *store, const Table *policy, GError **error);

/* Derives the series, steps and events of the unfitted setups of @branches from their runs. */
bool refit_branches(Store *store, const Table *policy, const Table *branches, GError **error);
/* The same for those whose runs are pictures. */
bool refit_pictures(Store *store, const Table *policy, GError **error);
/* Removes stored series (ids) with their points and steps. */
bool forget_series(Store *store, const GArray *series, GError **error);
bool last_series_id(Store *store, int64_t *id, GError **error);
/* Corrects the tests of each of @builds (ids) for their number, and stores the verdicts. */
bool correct_tests(Store *store, const GArray *builds, GError **error);

BuildOrder build_order_from_name(const char *name);
