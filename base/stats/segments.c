#include "segments.h"

#include "framehouse/matrix.h"

/* The cost of a step, in squared units of the noise. The first fit only measures the noise. */
#define FIRST_PENALTY 16
/* That of the second is for 100 builds, and grows since more builds offer chance more places. */
#define PENALTY 15
#define PENALTY_GROWTH 3

#define LEVELS_PER_NOISE 4
#define MOST_LEVELS 1000

/*
 * For a standard normal Z, the smallest 80% of |Z| are those under q = 1.2816, and their mean is
 * 2 (pdf(0) - pdf(q)) / 0.8.
 */
#define KEPT_SHARE 0.8
#define MEAN_OF_KEPT 0.5586

double
robust_deviation(const GArray *values)
{
	g_autoptr(GArray) sizes = reals_slice(values, 0, values->len);

	for (size_t i = 0; i < sizes->len; i++)
		reals_data(sizes)[i] = fabs(reals_data(sizes)[i]);
	if (!sizes->len)
		return 0;
	/*
	 * Counts that mostly repeat leave only zeros among the smallest, so all are used, doubled.
	 */
	if (median_of(sizes) == 0)
		return 2 * mean_of(sizes);
	g_array_set_size(sizes, MAX(1, (guint)lround(KEPT_SHARE * sizes->len)));
	return mean_of(sizes) / MEAN_OF_KEPT;
}

/* A step spoils only one difference. The difference of two values has twice their variance. */
double
successive_noise(const GArray *values)
{
	g_autoptr(GArray) differences = g_array_set_size(reals_new(), MAX(values->len, 1) - 1);

	for (size_t i = 0; i < differences->len; i++)
		reals_data(differences)[i] = reals_data(values)[i + 1] - reals_data(values)[i];
	return robust_deviation(differences) / G_SQRT2;
}

/* Levels @spacing apart, within @reach of any value. Stops once there are too many. */
static GArray *
levels_near(const GArray *sorted, double reach, double spacing)
{
	GArray *levels = reals_new();
	double next = -INFINITY;

	for (size_t i = 0; i < sorted->len; i++) {
		next = fmax(next, reals_data(sorted)[i] - reach);
		while (next <= reals_data(sorted)[i] + reach && levels->len <= MOST_LEVELS) {
			reals_add(levels, next);
			next += spacing;
		}
	}
	return levels;
}

static GArray *
candidate_levels(const GArray *values, double noise)
{
	g_autoptr(GArray) sorted = reals_slice(values, 0, values->len);

	reals_sort(sorted);
	for (int coarseness = 0;; coarseness++) {
		GArray *levels =
			levels_near(sorted, noise, ldexp(noise / LEVELS_PER_NOISE, coarseness));

		if (levels->len <= MOST_LEVELS)
			return levels;
		g_array_unref(levels);
	}
}

/* The best fit so far that ends on some level. */
typedef struct {
	double cost;
	int64_t start; /* of its last segment */
} Ending;

/*
 * The endings of all levels. Those far from the latest values are all the same, and only the others
 * are kept, so that a series which drifts over many levels costs no more than a flat one.
 */
typedef struct {
	const GArray *levels;
	Ending *near; /* by level; valid from @first up to @end */
	size_t first, end;
	Ending far;
} Endings;

static void
keep_endings_within(Endings *endings, double lowest, double highest)
{
	const double *levels = reals_data(endings->levels);

	while (endings->first > 0 && levels[endings->first - 1] >= lowest)
		endings->near[--endings->first] = endings->far;
	while (endings->end < endings->levels->len && levels[endings->end] <= highest)
		endings->near[endings->end++] = endings->far;
}

static bool
is_far(const Endings *endings, size_t level)
{
	return endings->near[level].cost == endings->far.cost &&
	       endings->near[level].start == endings->far.start;
}

static void
drop_far_endings(Endings *endings)
{
	while (endings->first < endings->end && is_far(endings, endings->first))
		endings->first++;
	while (endings->first < endings->end && is_far(endings, endings->end - 1))
		endings->end--;
}

/* The best fit that ends on a level either stayed on it or stepped to it. */
static Ending
extend(Ending staying, Ending stepping, double residual)
{
	Ending ending = stepping.cost < staying.cost ? stepping : staying;

	ending.cost += MIN(residual * residual, RESIDUAL_CAP * RESIDUAL_CAP);
	return ending;
}

/* Gives the best of them. */
static Ending
extend_endings(Endings *endings, Ending stepping, double value, double noise)
{
	const double *levels = reals_data(endings->levels);
	const double reach = 1.01 * RESIDUAL_CAP * noise; /* with room for rounding */

	keep_endings_within(endings, value - reach, value + reach);
	endings->far = extend(endings->far, stepping, RESIDUAL_CAP);

	Ending best = endings->far;

	for (size_t i = endings->first; i < endings->end; i++) {
		endings->near[i] = extend(endings->near[i], stepping, (value - levels[i]) / noise);
		if (endings->near[i].cost < best.cost)
			best = endings->near[i];
	}
	drop_far_endings(endings);
	return best;
}

/* Dynamic programming. */
GArray *
best_segments(const GArray *values, double noise, double penalty)
{
	g_autoptr(GArray) levels = candidate_levels(values, noise);
	g_autofree Ending *near = g_new(Ending, levels->len);
	g_autofree int64_t *best_starts = g_new(int64_t, values->len);
	Endings endings = { levels, near };
	GArray *segments = integers_of_one(values->len);
	Ending best = { 0 };

	for (size_t i = 0; i < values->len; i++) {
		best = extend_endings(&endings, (Ending){ best.cost + penalty, (int64_t)i },
				      reals_data(values)[i], noise);
		best_starts[i] = best.start;
	}
	for (int64_t end = values->len; end > 0;) {
		end = best_starts[end - 1];
		integers_add(segments, end);
	}
	integers_make_set(segments);
	return segments;
}

double
segment_median(const GArray *values, const GArray *segments, size_t segment)
{
	return median_of_cells(reals_data(values) + segment_start(segments, segment),
			       segment_length(segments, segment));
}

GArray *
segment_residuals(const GArray *values, const GArray *segments, double limit)
{
	GArray *residuals = reals_slice(values, 0, values->len);
	double *residual = reals_data(residuals);

	for (size_t segment = 0; segment < segment_count(segments); segment++) {
		double level = segment_median(values, segments, segment);

		for (size_t i = segment_start(segments, segment);
		     i < segment_start(segments, segment + 1); i++)
			residual[i] = CLAMP(residual[i] - level, -limit, limit);
	}
	return residuals;
}

static double
lagged_product(const GArray *values, size_t lag)
{
	return dot_product(reals_data(values), reals_data(values) + lag, values->len - lag);
}

double
residual_noise(const GArray *residuals, const GArray *segments)
{
	return sqrt(lagged_product(residuals, 0) /
		    (double)MAX(residuals->len - segment_count(segments), 1));
}

/* Their correlation from one to the next, from 0 to 0.9. */
static double
residual_correlation(const GArray *residuals)
{
	return fmin(fmax(lagged_product(residuals, 1) / lagged_product(residuals, 0), 0), 0.9);
}

void
join_short_segments(const GArray *values, GArray *segments)
{
	for (size_t segment = 0;
	     segment < segment_count(segments) && segment_count(segments) > 1;) {
		if (segment_length(segments, segment) >= SHORTEST_SEGMENT) {
			segment++;
			continue;
		}

		double level = segment_median(values, segments, segment);
		double to_previous = INFINITY, to_next = INFINITY;

		if (segment > 0)
			to_previous = fabs(level - segment_median(values, segments, segment - 1));
		if (segment + 1 < segment_count(segments))
			to_next = fabs(level - segment_median(values, segments, segment + 1));
		g_array_remove_index(segments,
				     (guint)(to_previous <= to_next ? segment : segment + 1));
	}
}

/* Residuals that follow one another are drift, which must not pass for a step. */
GArray *
find_segments(const GArray *values, double least_noise, double caution, double *noise)
{
	double first_noise = fmax(successive_noise(values), least_noise);
	g_autoptr(GArray) first = best_segments(values, first_noise, FIRST_PENALTY * caution);
	g_autoptr(GArray) residuals = segment_residuals(values, first, RESIDUAL_CAP * first_noise);
	double correlation = residual_correlation(residuals);
	double penalty = (PENALTY + PENALTY_GROWTH * log(values->len / 100.0)) * (1 + correlation) /
			 (1 - correlation);

	*noise = fmax(residual_noise(residuals, first), least_noise);

	GArray *segments = best_segments(values, *noise, penalty * caution);

	join_short_segments(values, segments);
	return segments;
}
