/* What is summed up for one function and program while calls are read. */
#pragma once

#include "summary.h"

#include "framehouse/call_features.h"
#include "framehouse/stats.h"

/* The frames after the first are cut into stretches, which double in length as more arrive. */
typedef struct {
	double log2_sums[STRETCHES];
	uint32_t calls[STRETCHES];
} Stretches;

typedef struct {
	int64_t ns, frame, call_no;
} LongCall;

/* The calls of a group on one clock. */
typedef struct {
	Sketch steady, startup;
	int64_t worst_ns, worst_frame, worst_call_no;
	Stretches stretches;
	GArray *long_calls;   /* the longest LongCall after frame 0; NULL until there is one */
	int64_t long_from_ns; /* what a call must take to be among them */
} Times;

typedef struct {
	const char *function; /* set once the calls are all read */
	int64_t key;	      /* see group_key() */
	int64_t program;
	bool draws;
	int64_t calls, pixels;
	Times times[CALL_CLOCKS];
} Group;

/* The shortest call that can be a stall. */
#define LEAST_STALL_NS 1000000

/* To 0.6% of @ns, in a few cycles. Zero counts as one. */
static inline double
quick_log2(int64_t ns)
{
	uint64_t value = (uint64_t)ns | (ns == 0);
	int octave = 63 - __builtin_clzll(value);
	double fraction = (double)((value << (63 - octave)) << 1 >> 40) / (1 << 24);

	/* The parabola that is closest to log2(1 + x) and meets it at 0 and 1. */
	return octave + fraction + 0.3466 * fraction * (1 - fraction);
}

void stretches_add_all(Stretches *into, const Stretches *from);
/* Makes each stretch twice as long, and so leaves the later half of them empty. */
void stretches_double(Stretches *stretches);
void times_add_long_call(Times *times, LongCall call);

/*
 * Gives @taker the features and stalls. @pairs and @functions hold the Group of each pair and of
 * each whole function. A stretch has @stretch_frames.
 */
void record_features(const SummaryTaker *taker, const GList *pairs, const GList *functions,
		     int64_t stretch_frames, int64_t frames);
