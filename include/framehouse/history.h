/* What users tell a warehouse about its series: the order of builds, the policy, and triage. */
#pragma once

#include "framehouse/store.h"

#define DEFAULT_THRESHOLD_PCT 1.0

typedef enum {
	ORDER_BY_VERSION,
	ORDER_BY_TIME,
	ORDER_BY_LIST,
} BuildOrder;

/* @listed has the columns build and built_at: oldest first for a list, or NULL to give nothing. */
bool store_order_builds(Store *store, const char *branch, BuildOrder order, const Table *listed,
			GError **error);

/* Says where a branch starts. With no @parent_branch, it is the one that has @parent_build. */
bool store_fork_branch(Store *store, const char *branch, const char *parent_branch,
		       const char *parent_build, GError **error);

/* A policy is a Table with the columns of policy_rules. */
Table *policy_read(const char *path, GError **error);
Table *store_policy(Store *store, GError **error);
bool store_set_policy(Store *store, const Table *policy, GError **error);

typedef struct {
	Metric metric;
	double threshold_pct;
	bool ignored;
	int64_t warmup_frames; /* ABSENT for the capture's own */
} Treatment;

/* What @policy says of a series, given what is known of its metric. NULL matches only open rules.
 */
Treatment policy_treatment(const Table *policy, const char *device, const char *workload,
			   const char *name, Metric metric);

/* A filter lists more calls as they get slower, so its counts are not exact. */
bool mode_is_filtered(const char *mode);

/* What is NULL stays as it is; an empty note or bug is removed. Gives the event as it now is. */
Table *store_triage(Store *store, int64_t event, const char *state, const char *note,
		    const char *bug, GError **error);

/* Carries over the order of builds, the policy and triage, where @to has none of its own. */
bool store_copy_tracking(Store *from, Store *to, GError **error);
