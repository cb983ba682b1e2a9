#include "gfxrecon.h"

#include <inttypes.h>

Capture *
gfxrecon_capture_new(const char *format, Rank rank)
{
	return capture_new(format, rank, "benchmark");
}

bool
timed_range_is_possible(const TimedRange *range)
{
	return range->first_frame >= 0 && range->first_frame <= UINT32_MAX && range->frames >= 0 &&
	       range->frames <= UINT32_MAX && range->seconds >= 0 && range->fps >= 0;
}

void
timed_range_measure(const TimedRange *range, Capture *capture)
{
	capture_measure(capture, "frames", (double)range->frames);
	if (!range->frames || range->fps == 0) {
		capture_degrade(capture, STATUS_FAILED, "the replay timed no frames");
		return;
	}

	g_autofree char *frames = g_strdup_printf("%" PRId64 "-%" PRId64, range->first_frame,
						  range->first_frame + range->frames - 1);

	capture_measure(capture, "fps", range->fps);
	capture->span_ns = round_to_integer(range->seconds * NS_PER_SECOND);
	tags_set(&capture->tags, "timed_frames", frames);
}
