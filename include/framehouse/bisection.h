/*
 * Finds the commit at which a noisy number steps. Only runs that follow one another are compared,
 * since those share the machine's mood. docs/statistics.md gives the method.
 */
#pragma once

#include "framehouse/stats.h"

/* A run of a commit, or three or more in a row. The commits count from 0, which is the good end. */
typedef struct {
	size_t commit;
	double value;
} Visit;

/* From each run's commit, as integers, and its value, in the order they ran. NAN is left out. */
GArray *visits_of(const GArray *commits, const GArray *values);

/*
 * Whose turn it is, of two: A B B A B A A B and so on. Strict turns would fall into step with a
 * machine on which every other run is slower, and show that as a difference.
 */
bool is_turn_of_second(size_t turn);

/* Two commits, from where one was visited right after the other. No visit is used twice. */
typedef struct {
	size_t pairs;
	double base, size;     /* the first commit's value, and what the second adds */
	double error, p_value; /* all four are NAN with fewer than two pairs */
} PairedChange;

/* A run is taken to scatter by @least_noise, if it seems to scatter less. */
PairedChange compare_in_turns(const GArray *visits, size_t one, size_t other, double least_noise);

/* Without the highest and the lowest sixth. */
double trimmed_mean(const GArray *values);

/* Two measured commits, between which a step lies. */
typedef struct {
	size_t before, after;
	bool closed;	  /* no commit between them can be measured */
	bool confirmed;	  /* and they were set against each other, and differ */
	size_t candidate; /* the commit to judge next, unless it is closed */
	double size;	  /* of the step, once it is confirmed */
} Bracket;

#define MOST_BISECTED_STEPS 2

/* What the visits so far say, and how to go on. */
typedef struct {
	Bracket steps[MOST_BISECTED_STEPS];
	size_t step_count;
	size_t current; /* the first of the steps that is not confirmed, or step_count if all are */
	size_t next;	/* the commit to run now */
	int64_t runs_left; /* an estimate */
} Bearing;

/*
 * The @visits are of so many @runs, and must have the ends in turns. @skipped has a flag for each
 * of the @commits.
 */
Bearing take_bearing(const GArray *visits, size_t runs, const bool *skipped, size_t commits);
