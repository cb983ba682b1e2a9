/* Series over builds: keeping them fitted, and what users say of them. */
#pragma once

#include "framehouse/metric.h"
#include "framehouse/store.h"

#define DEFAULT_THRESHOLD_PCT 1.0

typedef struct {
	void (*progress)(size_t runs_done, size_t runs);
	void (*note)(const char *message);
	void (*warn)(const char *message);
} RefitObserver;

/* As store_open(), and fits again what an earlier method fitted. STORE_CURRENT needs no @observer.
 */
Store *track_open(const char *location, StoreOpening opening, const RefitObserver *observer,
		  GError **error);
/* Fits what `unfitted` lists. Whoever changes runs calls this once, after the last change. */
bool track_update(Store *store, GError **error);
/*
 * Gives old runs their features, corrects their samples, and fits every series from scratch. Events
 * keep their ids and triage.
 */
bool track_refit_all(Store *store, const RefitObserver *observer, GError **error);
bool track_count_unfitted(Store *store, int64_t *setups, GError **error);
/* Follows store_copy(): carries over what @to lacks of the order, policy, directions and events,
 * and fits. */
bool track_copy(Store *from, Store *to, GError **error);

typedef enum {
	ORDER_BY_VERSION,
	ORDER_BY_TIME,
	ORDER_BY_LIST,
} BuildOrder;

/* @listed has the columns build and built_at: oldest first for a list, or NULL to give nothing. */
bool track_order_builds(Store *store, const char *branch, BuildOrder order, const Table *listed,
			GError **error);
/* The one row whose `build` is @name, or a shorter or longer form of that hash; else ABSENT. */
int64_t track_find_listed(const Table *listed, const char *name);
/*
 * Where @branch has one of @commits, sets its `build` to the name there and its `branch`. Says
 * whether the branch would put them all in their order, whichever is stored first.
 */
bool track_match_builds(Store *store, const char *branch, Table *commits, bool *keeps_order,
			GError **error);
/* Says where a branch starts. With no @parent_branch, it is the one that has @parent_build. */
bool track_fork_branch(Store *store, const char *branch, const char *parent_branch,
		       const char *parent_build, GError **error);

/* A policy is a Table with the columns of policy_rules. */
Table *policy_read(const char *path, GError **error);
Table *track_policy(Store *store, GError **error);
bool track_set_policy(Store *store, const Table *policy, GError **error);

typedef struct {
	Metric metric;
	double threshold_pct;
	bool names_threshold; /* a rule gave it, and so it is a promise to be proven */
	bool ignored;
	int64_t warmup_frames; /* ABSENT for the capture's own */
} Treatment;

/* What @policy says of a series. A NULL name matches only the rules that leave it open. */
Treatment policy_treatment(const Table *policy, const char *device, const char *workload,
			   const char *name, Metric metric);

/* Those of @names, a set, whose direction is the default or is ambiguous: name, basis. */
Table *track_doubtful_metrics(Store *store, GHashTable *names, GError **error);

/* What is NULL stays as it is; an empty note or bug is removed. */
typedef struct {
	const char *state, *note, *bug;
} Triage;

/* Marks all of @events or none, and gives them as they now are. */
Table *track_triage(Store *store, const GArray *events, const Triage *triage, GError **error);
