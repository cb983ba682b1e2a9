#include "framehouse/stats.h"

#define STUTTER_FACTOR 2.5
#define STUTTER_WINDOW 20
#define MOST_TO_SORT 1000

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

/*
 * Puts at @rank the value that sorting would, with none greater before it and none less after it.
 * Those before @first must be the least. The pivots are random so that no file can make this
 * quadratic.
 */
static void
select_rank(GArray *reals, ptrdiff_t first, ptrdiff_t rank)
{
	double *values = reals_data(reals);

	for (ptrdiff_t last = (ptrdiff_t)reals->len - 1; first < last;) {
		double pivot = values[g_random_int_range((gint32)first, (gint32)last + 1)];
		ptrdiff_t low = first, high = last;

		while (low <= high) {
			while (values[low] < pivot)
				low++;
			while (values[high] > pivot)
				high--;
			if (low <= high) {
				double moved = values[low];

				values[low++] = values[high];
				values[high--] = moved;
			}
		}
		if (rank > high)
			first = low;
		if (rank < low)
			last = high;
	}
}

/* Sorts only where the statistics look: around the median and the 90th percentile, and the top 1%.
 */
static void
sort_where_needed(GArray *times)
{
	const double last = (double)times->len - 1;
	const ptrdiff_t median = (ptrdiff_t)(0.5 * last), p90 = (ptrdiff_t)(0.9 * last),
			p99 = (ptrdiff_t)(0.99 * last);

	select_rank(times, 0, median);
	select_rank(times, median + 1, median + 1);
	select_rank(times, median + 1, p90);
	select_rank(times, p90 + 1, p90 + 1);
	select_rank(times, p90 + 1, p99);

	g_autoptr(GArray) slowest = reals_slice(times, (size_t)p99, times->len);

	reals_sort(slowest);
	memcpy(reals_data(times) + p99, slowest->data, slowest->len * sizeof(double));
}

FrameStatistics
frame_statistics(GArray *times_ns)
{
	double stutter_ns = stutter_time(reals_data(times_ns), times_ns->len);
	double total_ns = times_ns->len ? 0 : NAN;

	for (size_t i = 0; i < times_ns->len; i++)
		total_ns += reals_data(times_ns)[i];
	if (times_ns->len <= MOST_TO_SORT)
		reals_sort(times_ns);
	else
		sort_where_needed(times_ns);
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
