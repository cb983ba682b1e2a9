/* Calls that are far too long in every repetition: a stutter that can be replayed. */
#pragma once

#include "call_panel.h"

/* A stutter's calls must take this much longer, where the policy does not say. */
#define LEAST_STUTTER_PCT 25.0
/* They must not stall in so many builds before. */
#define BUILDS_WITHOUT_STUTTER 4

typedef struct Stalls Stalls;

Stalls *stalls_read(Store *store, const RunSeries *runs, GError **error);
void stalls_free(Stalls *stalls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stalls, stalls_free)

/* Some calls of one function, which stall in one span of builds and not in another. */
typedef struct {
	Culprit culprit;
	GPtrArray *calls;
	double whole_ns; /* the cost of all calls on its clock */
	double p_value;	 /* that chance would stall so many in all those runs */
} Stutter;

void stutter_release(Stutter *stutter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stutter, stutter_release)

/* An array that owns its Stutters. */
GArray *find_stutters(const Stalls *stalls, BuildSpan with, BuildSpan without);
/* What a stutter's calls took together in a run, those that did not stall at their usual time. */
double stutter_time(const Stutter *stutter, size_t run);
