/* What a sensor can read. The ranges are wide: they catch wrapped counters and error codes. */
#include "framehouse/sample_range.h"

#define MINUTE_NS 60e9
#define HOUR_NS 3600e9

/* The first pattern that matches a metric's name decides. */
static const struct {
	const char *pattern;
	SampleRange range;
} kinds[] = {
	{ "client_busy_pct", { 0, 10000 } }, /* summed over the engines of a class */
	{ "*_pct", { 0, 200 } },	     /* a load against the nominal clock can pass 100 */
	{ "*_mhz", { 0, 50000 } },
	{ "*power_w", { 0, 5000 } },
	{ "*_w", { -5000, 5000 } }, /* a battery's rate has a sign */
	{ "*_ma", { -1e6, 1e6 } },
	{ "*_c", { -200, 200 } },
	{ "*_bytes", { 0, 0x1p50 } },
	{ "*_per_s", { 0, 1e12 } },
	{ "*_count", { 0, 0x1p53 } },
	{ "fps", { 0, 1e6 } },

	/* A GPU may finish a frame before it is presented, so a latency can be negative. */
	{ "*latency_ns", { -MINUTE_NS, MINUTE_NS } },
	{ "until_*_ns", { -MINUTE_NS, MINUTE_NS } },

	/* These last as long as a program stands still. */
	{ "between_*_ns", { 0, HOUR_NS } },
	{ "*_interval_ns", { 0, HOUR_NS } },
	{ "*_wait_ns", { 0, HOUR_NS } },
	{ "*_busy_ns", { 0, HOUR_NS } },
	{ "frame_time_ns", { 0, HOUR_NS } },
	{ "gpu_time_ns", { 0, HOUR_NS } },
	{ "displayed_time_ns", { 0, HOUR_NS } },
	{ "in_present_api_ns", { 0, HOUR_NS } },

	/* Any other time may be a clock's. */
	{ "*_ns", { -0x1p63, 0x1p63 } },
};

SampleRange
sample_range(const char *metric)
{
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (g_pattern_match_simple(kinds[i].pattern, metric))
			return kinds[i].range;
	return (SampleRange){ -INFINITY, INFINITY };
}
