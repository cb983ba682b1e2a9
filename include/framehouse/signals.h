/* Everything in the runs of one setup that a bisection can follow, as one number for each run. */
#pragma once

#include "framehouse/call_changes.h"

typedef struct {
	const char *metric; /* interned */
	Culprit culprit;
	Criteria criteria;
	double caution;	      /* 1, or more for what is a less plain sign of a change */
	double share_pct;     /* with a culprit: its calls' share of the cost */
	bool is_of_all_calls; /* the culprit's, and not only those of some frames or the slower ones
			       */
	bool is_logarithm;    /* else the values are in proportion to the metric's, and at most 1 */
	GArray *values;	      /* reals, one for each run; NAN where a run has none */
} Signal;

typedef struct {
	Store *store;
	const Table *policy;
	const char *device, *workload;
	bool of_pictures;
	const GArray *runs, *commits; /* integers: their ids, and which commit each is of */
	/* Some of those, of the two ends. They tell which calls stall, and how pictures differ. */
	const GArray *good_runs, *bad_runs;
	/* Culprits that have changed too. They give no signal, and no longer show in the others'.
	 */
	const GArray *set_aside;
} SignalSource;

/* An array that owns its Signals. What the policy ignores, or has no direction, is left out. */
GArray *read_signals(const SignalSource *source, GError **error);

/* What it comes to in percent that a signal's values rise from @base by @size. */
double signal_percent(const Signal *signal, double base, double size);
