/* The features of a setup's runs, arranged for the joint fit. */
#pragma once

#include "framehouse/call_changes.h"
#include "framehouse/joint_fit.h"

/* Runs by build. Within one they are in an order that does not depend on when they were stored. */
typedef struct {
	GArray *ids;
	GArray *builds; /* the index at which each starts, and then the number of runs */
} RunSeries;

RunSeries run_series_new(void);
void run_series_release(RunSeries *runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunSeries, run_series_release)
/* Adds the runs in a table's column `id` as one build. */
void run_series_add_build(RunSeries *runs, const Table *table, size_t first, size_t end);

typedef struct {
	size_t first, end;
} BuildSpan;

typedef struct {
	size_t first, end;
} RunSpan;

RunSpan runs_of_builds(const RunSeries *runs, BuildSpan builds);

/* Which calls of a pair a feature is of. Each aspect is fitted apart. */
typedef enum {
	ASPECT_LOW,  /* the faster half, and the geometric mean of start-up */
	ASPECT_HIGH, /* the slower half, and the plain mean of start-up */
	ASPECT_FIRST_STRETCH,
	ASPECTS = ASPECT_FIRST_STRETCH + STRETCHES,
} Aspect;

typedef struct CallFeatures CallFeatures;

CallFeatures *call_features_read(Store *store, const RunSeries *runs, GError **error);
void call_features_free(CallFeatures *features);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallFeatures, call_features_free)

typedef struct {
	Culprit culprit;
	/* The calls concerned, in a typical run: their time, and its share of their phase's. */
	double cost_ns, share_pct;
} Suspect;

/* One aspect on one clock. */
typedef struct {
	Aspect aspect;
	RunSpan typical;
	int64_t stretch_frames;
	Matrix *runs, *loadings;
	GArray *suspects; /* Suspect, one for each row of @loadings */
} CallPanel;

/* The suspects' costs are those of the @typical runs. NULL if there is nothing to suspect. */
CallPanel *call_panel_new(const CallFeatures *features, CallClock clock, Aspect aspect,
			  RunSpan typical);
void call_panel_free(CallPanel *panel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallPanel, call_panel_free)

static inline const Suspect *
suspect_at(const CallPanel *panel, size_t index)
{
	return &g_array_index(panel->suspects, Suspect, index);
}

/* Such as "glDrawArrays.7.frames_33_64.cpu_cost_ns". @part may be NULL. */
char *call_metric_name(const Culprit *culprit, const char *part);
char *suspect_metric_name(const CallPanel *panel, const Suspect *suspect);
bool is_of_all_calls(const Culprit *culprit, const char *metric);

/* The policy, for the calls of one setup. */
typedef struct {
	const Table *rules;
	const char *device, *workload;
	const char *totals[CALL_CLOCKS]; /* the metrics that the calls are parts of */
} CallPolicy;

/* Fills in the totals, by what some @runs of the setup have measured. */
bool call_policy_find_totals(CallPolicy *policy, Store *store, const GArray *runs, GError **error);
/* How it treats a metric of calls: as their total, unless a rule names it. */
Treatment call_treatment(const CallPolicy *policy, const char *metric, CallClock clock,
			 double least_pct);
/* The least change of a suspect that is reported, in percent, where the policy does not say. */
double least_call_change(const CallPanel *panel, const Suspect *suspect);
/* How many times its standard error a change of a suspect is taken to be unsure by. */
double caution_for(const CallPanel *panel, const Suspect *suspect);
