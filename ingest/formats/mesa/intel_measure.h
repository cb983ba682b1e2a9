/* What INTEL_MEASURE's rows show only together: the length of a tick, and what a row stands for. */
#pragma once

#include "lines.h"

typedef struct {
	int64_t start, end; /* in ticks */
	int64_t frame, batch, pass, events;
	double idle_ns, time_ns;
	guint shaders; /* a hash of all its stages' hashes; 0 if it has none */
	bool is_compute;
} IntelRow;

/* A time that is known in both units. */
typedef struct {
	int64_t ticks;
	double ns;
} Yardstick;

/* A zeroed one has seen no rows. */
typedef struct {
	bool started;
	int64_t counter, position; /* of the latest row's start: as printed, and without wrapping */
	int64_t end;		   /* of that row, as printed */
	Yardstick single, merged, idle; /* the longest of each */
} IntelClock;

/* Returns the row's start, in ticks that do not wrap. */
int64_t intel_clock_add(IntelClock *clock, const IntelRow *row);
/* Ticks a second; 0 if no row took any time. */
double intel_clock_rate(const IntelClock *clock);

typedef enum {
	GRAIN_DRAW,   /* a row is one event */
	GRAIN_SHADER, /* events in a row that have the same shaders */
	GRAIN_COARSE, /* a pass, a batch, a frame or a number of events */
} Grain;

/* A zeroed one has seen no rows. */
typedef struct {
	IntelRow previous;
	int64_t rows, merged_rows;
	bool splits_passes, ignores_shaders;

	int64_t first_frame, last_frame;
	int64_t latest_start;
	bool steps_by_frames; /* some row is in the frame of the row before it, or in the next */
	bool counts_again;    /* frame numbers fell back while time went on */
} IntelGrain;

void intel_grain_add(IntelGrain *grain, const IntelRow *row, int64_t start);
Grain intel_grain(const IntelGrain *grain);
/* Whether the rows' frame numbers can be believed. If they mislead, it says so in @capture. */
bool intel_grain_has_frames(const IntelGrain *grain, Capture *capture);
