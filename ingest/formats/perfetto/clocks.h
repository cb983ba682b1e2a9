/* A trace's clocks, which its snapshots tie to the primary one. */
#pragma once

#include "import.h"

#define CLOCK_ID_REALTIME 1
#define CLOCK_ID_MONOTONIC_RAW 5
#define CLOCK_ID_BOOTTIME 6

typedef struct Clock Clock;

/* A time on any clock. The clock is NULL if the time is missing or out of range. */
typedef struct {
	const Clock *clock;
	int64_t ns;
} Stamp;

Clocks *clocks_new(Import *import);
void clocks_free(Clocks *clocks);

/* Some ids belong to a sequence. Those from 2^32 on are free for the reader's use. */
Clock *clocks_get(Clocks *clocks, uint32_t sequence, uint64_t id);

/* A packet's timestamp. An incremental clock must be given each one, in order. */
Stamp clock_read(Clock *clock, uint64_t timestamp);

Stamp stamp_at(const Clock *clock, uint64_t ns);
Stamp stamp_after(Stamp start, uint64_t duration_ns);

void clocks_read_snapshot(Clocks *clocks, uint32_t sequence, Message snapshot);

/* Says that two stamps are of one moment. */
void clocks_tie(Clocks *clocks, Stamp a, Stamp b);

/* Call it once, after the last snapshot and before the first conversion. */
void clocks_resolve(Clocks *clocks);

/* The time on the primary clock, or ABSENT. */
int64_t clocks_try(Clocks *clocks, Stamp stamp);
/* The same for an event, which without a time is counted as skipped. */
int64_t clocks_convert(Clocks *clocks, Stamp stamp);

/* The latest time that has been converted. */
int64_t clocks_latest_ns(const Clocks *clocks);
