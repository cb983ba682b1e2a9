/* The parts of capture_finish(). */
#pragma once

#include "framehouse/call_features.h"
#include "framehouse/call_writer.h"

typedef struct CallSummariser CallSummariser;

/* Times below zero or above @longest_ns are impossible, and only counted. */
CallSummariser *call_summariser_new(int64_t longest_ns);
void call_summariser_free(CallSummariser *summariser);
void call_summariser_add(CallSummariser *summariser, const CallBlock *block);

/* The longest time that went into a summary. */
int64_t call_summariser_longest(const CallSummariser *summariser);

/* Who gets what was summed up. */
typedef struct {
	void (*summary)(const CallSummary *summary, void *data);
	void (*feature)(const CallFeature *feature, void *data);
	void (*stall)(const Stall *stall, void *data); /* may be NULL */
	void *data;
	int64_t least_steady_calls; /* that make a feature */
	CallFields unmeasured;
} SummaryTaker;

typedef struct {
	double cost_ns[CALL_CLOCKS];
	int64_t draws;
} CallTotals;

CallTotals call_summariser_hand_over(const CallSummariser *summariser, const char *const *names,
				     const SummaryTaker *taker);

/* Gives @capture its call summaries and their measurements, and its frames their sums. */
bool call_summariser_finish(CallSummariser *summariser, const char *const *functions,
			    Capture *capture, GError **error);

CallWriter *call_writer_new(void);
void call_writer_free(CallWriter *writer);

/* Packs what is left. The capture is given summaries only if asked. */
bool call_writer_finish(CallWriter *writer, Capture *capture, bool with_summaries, GError **error);

void work_writer_free(WorkWriter *writer);
bool work_writer_finish(Capture *capture, GError **error);

/* The spool for one type of record, made when it is first asked for. */
Spool *capture_spool(Capture *capture, const RecordType *type);
void capture_drop_records(Capture *capture, const RecordType *type);

/* Says that an interned text will need an id in the table `names`. */
void capture_note_name(Capture *capture, const char *name);

bool fail_on_frames(GError **error);
bool summarise_frames(Capture *capture, GError **error);

bool summarise_samples(Capture *capture, GError **error);

/* How a log takes its snapshots. */
typedef struct {
	int64_t period_ns; /* the usual one; ABSENT unless its rows are timed snapshots */
	bool read_at_end;  /* a row ends its interval, rather than starting it */
} Cadence;

bool find_cadence(const char *mode, Spool *samples, Cadence *cadence, GError **error);

/* If @sample spans a gap, cuts it to one period, sets @gap to the rest and returns true. */
bool trim_gap(const Cadence *cadence, Sample *sample, Gap *gap);
