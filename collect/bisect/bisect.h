/* The parts of a bisection. All that it knows is in the stored runs, so it can resume anywhere. */
#pragma once

#include "../worker.h"

#include "framehouse/bisect.h"
#include "framehouse/bisection.h"
#include "framehouse/signals.h"

/* commits.c */

/*
 * From the good end to the bad one: each one's `build`, and the `branch` that its runs go on. That
 * is @home, unless they would come out of order there.
 */
Table *find_commits(const Farm *farm, Store *store, const BisectRequest *request, const char *home,
		    GError **error);
/* Gives the branch of the bisection, if it has one, the order of the commits. */
bool order_own_branch(Store *store, const Table *commits, const char *home, GError **error);

/* probe.c */

/* One setup in which commits are run. */
typedef struct {
	Worker *worker;
	const Task *model;
	GHashTable *tasks; /* a commit -> its Task */

	/* The stored runs that count, in the order they ran: their ids, and their commits. */
	GArray *runs, *commits;
	GArray *good_runs, *bad_runs;
	GArray *set_aside; /* see SignalSource */
	bool has_calls;
	bool *skipped; /* for each commit */
} Probe;

typedef struct {
	Collection collection;
	Table *commits, *policy;
	GHashTable *places; /* a build -> its commit's number */
	GPtrArray *builds;  /* the commits' names */
	GRegex *wanted;	    /* the metrics that it may follow */
	GPtrArray *probes;
	int64_t budget, usual_budget, replays;
	Table *result;
} Bisection;

static inline size_t
bad_end(const Bisection *bisection)
{
	return bisection->builds->len - 1;
}

static inline const char *
name_of_commit(const Bisection *bisection, size_t commit)
{
	return bisection->builds->pdata[commit];
}

Probe *probe_new(const Bisection *bisection, Worker *worker, const Task *model);
void probe_free(Probe *probe);
Task *probe_task(const Bisection *bisection, Probe *probe, size_t commit);

/* Brings the probe's runs, and what it skips, up to date with the store. */
bool probe_read(Bisection *bisection, Probe *probe, GError **error);
GArray *probe_runs_of(const Probe *probe, size_t commit);
/* Takes the ends' runs so far as those that tell how the ends differ. */
void probe_fix_ends(const Bisection *bisection, Probe *probe);
GArray *probe_signals(const Bisection *bisection, const Probe *probe, GError **error);

/* Replays a commit once, and reads the probe. Sets @error for what ends the bisection. */
Attempt probe_replay(Bisection *bisection, Probe *probe, size_t commit, GError **error);

/* findings.c */

/* From the one that is followed last to the one that is followed first. */
typedef enum {
	FINDING_MINOR_CALL, /* it accounts for little of a change in the total */
	FINDING_TOTAL,
	FINDING_CALL,
	FINDING_PICTURE,
} FindingKind;

/* How one signal differs between the ends. */
typedef struct {
	Probe *probe;
	FindingKind kind;
	const char *metric;
	Culprit culprit;
	double percent, share_pct;
	double clarity;
	double p_value; /* corrected; NAN if the change is too small to count */
	bool is_worse, is_wanted, is_of_all_calls;
} Finding;

/*
 * Adds to @sure what differs between the ends with a p-value under @sure_p. @least_p is that of the
 * most promising signal that is wanted, or INFINITY if the probe has none.
 */
bool find_differences(const Bisection *bisection, Probe *probe, double sure_p, GArray *sure,
		      double *least_p, GError **error);
/* The one to follow goes first. */
void sort_findings(GArray *findings);
PairedChange change_of_signal(const Probe *probe, const Signal *signal, size_t one, size_t other);

/* ends.c */

/* Runs the ends in turns. Gives the Findings that are wanted, sorted; none, with a note why. */
GArray *compare_ends(Bisection *bisection, GError **error);

/* search.c */

/* Follows a finding until it is placed or the budget is spent, and fills in the result. */
bool search_commits(Bisection *bisection, const Finding *finding, bool *placed, GError **error);

/* outcome.c */
Table *outcome_new(void);
/* "glClear.cpu_cost_ns +25.0%", or "the picture". */
char *describe_finding(const Finding *finding, double percent);
void note_other_findings(Bisection *bisection, const GArray *findings);
void note_spent_budget(Bisection *bisection);
/* Fills in the result, and records it. */
bool write_outcome(Bisection *bisection, const Finding *finding, const Signal *signal,
		   const Bearing *bearing, GError **error);

/* record.c */

/* Whether each step is traced to a single commit. */
bool is_placed(const Bearing *bearing);
/* @percent is the size of the first step. */
bool record_bisection(const Bisection *bisection, const Finding *finding, const Signal *signal,
		      const Bearing *bearing, double percent, const char *conclusion,
		      GError **error);
