/* Changes in one function or program of a replay, judged against the others of the same runs. */
#pragma once

#include "framehouse/call_features.h"
#include "framehouse/track.h"
#include "framehouse/verdict.h"

typedef struct {
	const char *function; /* interned; NULL for a run's total */
	int64_t program;      /* ABSENT for all of the function's */
	CallClock clock;
	CallPhase phase;
	const char *shader; /* the program's hash, interned; NULL unless a trace gives it */
	bool shares_number; /* with other shaders; known only while features are read */
} Culprit;

#define NO_CULPRIT ((Culprit){ .program = ABSENT })

/* From a row with the columns function, program, shader, clock and phase. */
Culprit culprit_of_row(const Table *table, size_t row);
void culprit_set_cells(const Culprit *culprit, Table *table, size_t row);
/* Its function's calls with any program. */
Culprit whole_function(const Culprit *culprit);
/* On the same clock, whatever the program and phase. */
bool same_function(const Culprit *a, const Culprit *b);
/* Whether some calls are both's. */
bool culprits_overlap(const Culprit *a, const Culprit *b);
/* Of changes that are sure, the one with the most weight is named first. @share_pct is its size. */
double culprit_weight(const Culprit *culprit, double share_pct);

typedef struct {
	Culprit culprit;
	const char *metric; /* interned */
	bool of_all_calls; /* the culprit's, and not only those of some frames or the slower ones */
	double base_ns;	   /* what the calls concerned took in a run */
	double share_pct; /* the change, of the time of all calls on that clock and in that phase */
	Criteria criteria;
	Difference difference;
	double least_error; /* that repeating the build can reach */
	int64_t event;	    /* of the step that was detected between the sides, or 0 */
} CallChange;

/* Runs of one setup. Unless @against_level, only those of the base are compared with. */
typedef struct {
	int64_t setup;
	int64_t base_build, build;
	const GArray *base_runs, *runs;
	bool against_level;
} CallSides;

/*
 * A CallChange for each suspect and clock, the noise being learnt from the builds up to the base.
 * A step that `changes` has between the sides stands in place of the test, and those come first.
 */
GArray *compare_calls(Store *store, const Table *policy, const CallSides *sides, GError **error);
