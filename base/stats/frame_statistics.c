#include "framehouse/stats.h"

#define STUTTER_FACTOR 2.5
#define STUTTER_WINDOW 20

/* The time spent in frames that took much longer than the mean of those just before. */
static double
stutter_time(const double *times, size_t count)
{
	double window = 0, stutter = 0;

	for (size_t i = 0; i < count; i++) {
		if (i > 0 && times[i] > STUTTER_FACTOR * window / (double)MIN(i, STUTTER_WINDOW))
			stutter += times[i];
		window += times[i] - (i >= STUTTER_WINDOW ? times[i - STUTTER_WINDOW] : 0);
	}
	return stutter;
}

static double
rate(size_t frames, double total_ns)
{
	return total_ns > 0 ? (double)frames * NS_PER_SECOND / total_ns : NAN;
}

/* The frame rate over the slowest frame in every @one_in; it takes that many to have one. */
static double
low_rate(const GArray *sorted, size_t one_in)
{
	size_t slowest = (sorted->len + one_in - 1) / one_in;
	double total_ns = 0;

	if (sorted->len < one_in)
		return NAN;
	for (size_t i = sorted->len - slowest; i < sorted->len; i++)
		total_ns += reals_data(sorted)[i];
	return rate(slowest, total_ns);
}

FrameStatistics
frame_statistics(GArray *times_ns)
{
	double stutter_ns = stutter_time(reals_data(times_ns), times_ns->len);
	double total_ns = times_ns->len ? 0 : NAN;

	for (size_t i = 0; i < times_ns->len; i++)
		total_ns += reals_data(times_ns)[i];
	reals_sort(times_ns);
	return (FrameStatistics){
		.frames = times_ns->len,
		.total_ns = total_ns,
		.fps = rate(times_ns->len, total_ns),
		.median_ns = quantile_of_sorted(times_ns, 0.5),
		.p90_ns = quantile_of_sorted(times_ns, 0.9),
		.p99_ns = quantile_of_sorted(times_ns, 0.99),
		.max_ns = quantile_of_sorted(times_ns, 1),
		.low_1pct_fps = low_rate(times_ns, 100),
		.low_01pct_fps = low_rate(times_ns, 1000),
		.stutter_pct = total_ns > 0 ? 100 * stutter_ns / total_ns : NAN,
	};
}
