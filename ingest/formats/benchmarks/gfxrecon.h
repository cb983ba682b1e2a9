/* What the two outputs of gfxrecon-replay have in common. */
#pragma once

#include "../../format.h"

/* The frames that the replayer timed. */
typedef struct {
	int64_t first_frame, frames;
	double seconds, fps;
} TimedRange;

Capture *gfxrecon_capture_new(const char *format, Rank rank);
bool timed_range_is_possible(const TimedRange *range);
void timed_range_measure(const TimedRange *range, Capture *capture);
