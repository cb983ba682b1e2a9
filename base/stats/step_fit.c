/*
 * Finds the steps in a series of builds. docs/statistics.md states the method, and gives its
 * scores.
 *
 * The fit is the piecewise-constant level with the least sum of squared residuals, each capped so
 * that an outlier costs little, plus a penalty for each step.
 */
#include "framehouse/inference.h"

#include "framehouse/table.h"

#define CAP 3.25 /* in units of the noise */
#define FIRST_PENALTY 16
#define PENALTY 15 /* at 100 builds */
#define LEVELS_PER_NOISE 4
#define MOST_LEVELS 1000
#define SHORTEST_SEGMENT 2

/* With fewer builds, the choice of a centre would follow chance, and so would the noise. */
#define BUILDS_TO_CHOOSE_CENTRE 20
#define BUILDS_TO_LEND_NOISE 5

/* An extreme is blind to a change that spares it, so it must be this much quieter to be chosen. */
#define EXTREME_MARGIN 0.9

typedef enum {
	CENTRE_MEDIAN,
	CENTRE_MEAN,
	CENTRE_LOWEST,
	CENTRE_HIGHEST,
	CENTRES,
} Centre;

typedef struct {
	const GPtrArray *builds;
	size_t count;
	double scale; /* 0 where values are taken as logarithms; otherwise what they are divided by
		       */
	GArray *values; /* one for each build */
	double noise, least_noise;
	GArray *starts; /* of the segments, and then @count */
} Series;

static double
transformed(const Series *series, double value)
{
	return series->scale > 0 ? value / series->scale : log(value);
}

static double
scale_for(const GPtrArray *builds)
{
	double largest = 0, sum = 0;
	bool positive = true;

	for (size_t i = 0; i < builds->len; i++) {
		const GArray *runs = builds->pdata[i];

		positive &= reals_data(runs)[0] > 0;
		largest =
			fmax(largest, fmax(-reals_data(runs)[0], reals_data(runs)[runs->len - 1]));
		sum += fabs(quantile_of_sorted(runs, 0.5)) / builds->len;
	}
	if (positive)
		return 0;
	return largest > 0 ? fmax(sum, largest * 1e-6) : 1;
}

static GArray *
transformed_runs(const Series *series, size_t build)
{
	const GArray *runs = series->builds->pdata[build];
	GArray *values = reals_new();

	for (size_t i = 0; i < runs->len; i++)
		reals_add(values, transformed(series, reals_data(runs)[i]));
	return values;
}

static GArray *
centres_of(const Series *series, Centre centre)
{
	GArray *centres = reals_new();

	for (size_t i = 0; i < series->count; i++) {
		g_autoptr(GArray) runs = transformed_runs(series, i);

		reals_add(centres,
			  centre == CENTRE_MEAN
				  ? mean_of(runs)
				  : quantile_of_sorted(runs, centre == CENTRE_MEDIAN
								     ? 0.5
								     : centre == CENTRE_HIGHEST));
	}
	return centres;
}

/*
 * From successive differences, of which steps and outliers make only the largest. Values that often
 * repeat, as counts and zeros do, leave nothing in the smallest, so then all are used.
 */
static double
successive_noise(const GArray *values)
{
	g_autoptr(GArray) gaps = reals_new();

	for (size_t i = 1; i < values->len; i++)
		reals_add(gaps, fabs(reals_data(values)[i] - reals_data(values)[i - 1]));
	if (!gaps->len)
		return 0;
	if (median_of(gaps) == 0)
		return mean_of(gaps) * G_SQRT2;
	g_array_set_size(gaps, MAX(1, (guint)lround(0.8 * gaps->len)));
	return mean_of(gaps) / 0.788;
}

/* Repetitions show how much a build's value must scatter at least. */
static double
noise_floor(const Series *series)
{
	g_autoptr(GArray) errors = reals_new();

	for (size_t i = 0; i < series->count; i++) {
		g_autoptr(GArray) runs = transformed_runs(series, i);

		if (runs->len > 1)
			reals_add(errors, sqrt(variance_of(runs) / runs->len));
	}
	return fmax(median_of(errors), LEAST_NOISE);
}

/* The median suits outliers, the mean plain noise, and an extreme a device with two clock states.
 */
static void
choose_centre(Series *series)
{
	double floor_of_median = noise_floor(series);

	series->values = centres_of(series, CENTRE_MEDIAN);
	series->noise = successive_noise(series->values);
	series->least_noise = floor_of_median;
	for (Centre centre = CENTRE_MEAN;
	     centre < CENTRES && series->count >= BUILDS_TO_CHOOSE_CENTRE; centre++) {
		g_autoptr(GArray) values = centres_of(series, centre);
		double noise = successive_noise(values);

		if (noise < series->noise * (centre == CENTRE_MEAN ? 1 : EXTREME_MARGIN)) {
			g_array_unref(series->values);
			series->values = g_steal_pointer(&values);
			series->noise = noise;
			series->least_noise = centre == CENTRE_MEAN
						      ? floor_of_median
						      : fmax(floor_of_median / 2, LEAST_NOISE);
		}
	}
	series->noise = fmax(series->noise, series->least_noise);
}

static double
loss(const Series *series, size_t build, double level)
{
	double residual = (reals_data(series->values)[build] - level) / series->noise;

	return MIN(residual * residual, CAP * CAP);
}

/* Levels a fraction of the noise apart, wherever there are values. */
static GArray *
candidate_levels(const Series *series)
{
	g_autoptr(GArray) sorted = g_array_copy(series->values);
	GArray *levels = reals_new();

	reals_sort(sorted);
	for (int coarseness = 0; !levels->len || levels->len > MOST_LEVELS; coarseness++) {
		double spacing = ldexp(series->noise / LEVELS_PER_NOISE, coarseness),
		       next = -INFINITY;

		g_array_set_size(levels, 0);
		for (size_t i = 0; i < sorted->len && levels->len <= MOST_LEVELS; i++) {
			next = fmax(next, reals_data(sorted)[i] - series->noise);
			while (next <= reals_data(sorted)[i] + series->noise &&
			       levels->len <= MOST_LEVELS) {
				reals_add(levels, next);
				next += spacing;
			}
		}
	}
	return levels;
}

/* Dynamic programming: the best fit that ends on a level either stays on it or steps to it. */
static void
segment(Series *series, double penalty)
{
	g_autoptr(GArray) levels = candidate_levels(series);
	g_autofree double *costs = g_new0(double, levels->len);
	g_autofree int64_t *starts = g_new0(int64_t, levels->len);
	g_autofree int64_t *best_starts = g_new0(int64_t, series->count);
	double best = 0;

	for (size_t build = 0; build < series->count; build++) {
		double stepping = best + penalty;

		best = INFINITY;
		for (size_t level = 0; level < levels->len; level++) {
			if (stepping < costs[level]) {
				costs[level] = stepping;
				starts[level] = (int64_t)build;
			}
			costs[level] += loss(series, build, reals_data(levels)[level]);
			if (costs[level] < best) {
				best = costs[level];
				best_starts[build] = starts[level];
			}
		}
	}
	g_array_set_size(series->starts, 0);
	integers_add(series->starts, (int64_t)series->count);
	for (int64_t end = (int64_t)series->count; end > 0;) {
		end = best_starts[end - 1];
		g_array_prepend_val(series->starts, end);
	}
}

static size_t
start_of(const Series *series, size_t segment)
{
	return (size_t)integer_at(series->starts, segment);
}

static size_t
segments_of(const Series *series)
{
	return series->starts->len - 1;
}

static double
segment_median(const Series *series, const GArray *values, size_t segment)
{
	g_autoptr(GArray) part = reals_new();

	g_array_append_vals(part, reals_data(values) + start_of(series, segment),
			    (guint)(start_of(series, segment + 1) - start_of(series, segment)));
	return median_of(part);
}

/* What @values leave around the segments' levels, each at most @limit. */
static GArray *
residuals_of(const Series *series, const GArray *values, double limit)
{
	GArray *residuals = reals_new();

	for (size_t segment = 0; segment < segments_of(series); segment++) {
		double level = segment_median(series, values, segment);

		for (size_t i = start_of(series, segment); i < start_of(series, segment + 1); i++)
			reals_add(residuals, CLAMP(reals_data(values)[i] - level, -limit, limit));
	}
	return residuals;
}

static double
lagged_product(const GArray *values, size_t lag)
{
	double sum = 0;

	for (size_t i = lag; i < values->len; i++)
		sum += reals_data(values)[i] * reals_data(values)[i - lag];
	return sum;
}

static double
residual_noise(const Series *series, const GArray *residuals)
{
	return sqrt(lagged_product(residuals, 0) /
		    (double)MAX(series->count - segments_of(series), 1));
}

/* Residuals that follow one another are drift, which must not pass for a step. */
static void
fit_twice(Series *series)
{
	segment(series, FIRST_PENALTY);

	g_autoptr(GArray) residuals = residuals_of(series, series->values, CAP * series->noise);
	double correlation =
		fmin(fmax(lagged_product(residuals, 1) / lagged_product(residuals, 0), 0), 0.9);

	series->noise = fmax(residual_noise(series, residuals), series->least_noise);
	segment(series, (PENALTY + 3 * log((double)series->count / 100)) * (1 + correlation) /
				(1 - correlation));
}

/* A lone build between two steps joins the side that it is nearer to. */
static void
join_short_segments(Series *series)
{
	for (size_t segment = 0; segment < segments_of(series) && segments_of(series) > 1;) {
		if (start_of(series, segment + 1) - start_of(series, segment) >= SHORTEST_SEGMENT) {
			segment++;
			continue;
		}

		double level = segment_median(series, series->values, segment);
		double to_previous =
			segment ? fabs(level - segment_median(series, series->values, segment - 1))
				: INFINITY;
		double to_next =
			segment + 1 < segments_of(series)
				? fabs(level - segment_median(series, series->values, segment + 1))
				: INFINITY;

		g_array_remove_index(series->starts,
				     (guint)(to_previous <= to_next ? segment : segment + 1));
	}
}

static GArray *
medians_of(const GPtrArray *builds)
{
	GArray *medians = reals_new();

	for (size_t i = 0; i < builds->len; i++)
		reals_add(medians, quantile_of_sorted(builds->pdata[i], 0.5));
	return medians;
}

/* Whatever centre found a step, it is reported between the medians of the builds' medians. */
static GArray *
steps_of(Series *series, double threshold_pct)
{
	g_autoptr(GArray) medians = medians_of(series->builds);
	GArray *steps = g_array_new(FALSE, FALSE, sizeof(Step));

	for (size_t segment = 1; segment < segments_of(series);) {
		Step step = { start_of(series, segment),
			      segment_median(series, medians, segment - 1),
			      segment_median(series, medians, segment) };

		if (step.after != step.before &&
		    fabs(step.after - step.before) >= fabs(step.before) * threshold_pct / 100) {
			step.clarity = fabs(transformed(series, step.after) -
					    transformed(series, step.before)) /
				       series->noise;
			g_array_append_val(steps, step);
			segment++;
			continue;
		}
		/* The step before now leads to a longer segment. */
		g_array_remove_index(series->starts, (guint)segment);
		segment = MAX(segment - 1, 1);
		g_array_set_size(steps, (guint)segment - 1);
	}
	return steps;
}

/* A step is undone by the first level that has no more than @share_left of it. */
static void
find_undoings(GArray *steps, double (*share_left)(const Step *step, double threshold_pct),
	      double threshold_pct)
{
	for (size_t i = 0; i < steps->len; i++) {
		Step *step = &g_array_index(steps, Step, i);

		for (size_t j = i + 1; j < steps->len && !step->undone_at; j++)
			if ((g_array_index(steps, Step, j).after - step->before) /
				    (step->after - step->before) <=
			    share_left(step, threshold_pct))
				step->undone_at = g_array_index(steps, Step, j).at;
	}
}

/* What the threshold or the noise would hide, and never more than half. */
static double
share_hidden(const Step *step, double threshold_pct)
{
	return fmin(0.5,
		    fmax(fabs(step->before / (step->after - step->before)) * threshold_pct / 100,
			 1.5 / step->clarity));
}

static double
no_share(G_GNUC_UNUSED const Step *step, G_GNUC_UNUSED double threshold_pct)
{
	return 0;
}

/* Splits the scatter of the builds' means around their levels into that of runs and that of builds.
 */
static Noise
noise_to_lend(const Series *series)
{
	g_autoptr(GArray) means = centres_of(series, CENTRE_MEAN);
	double squares = 0, freedom = 0, inverse_runs = 0;

	if (series->scale > 0 || series->count < BUILDS_TO_LEND_NOISE)
		return NO_HISTORY;
	for (size_t i = 0; i < series->count; i++) {
		g_autoptr(GArray) runs = transformed_runs(series, i);

		squares += runs->len > 1 ? variance_of(runs) * (runs->len - 1) : 0;
		freedom += runs->len - 1;
		inverse_runs += 1.0 / runs->len / (double)series->count;
	}

	g_autoptr(GArray) residuals =
		residuals_of(series, means, CAP * fmax(successive_noise(means), LEAST_NOISE));
	double total = fmax(residual_noise(series, residuals), LEAST_NOISE);
	/* Without repetitions the two cannot be told apart, and each is given half. */
	double of_runs = fmax(freedom > 0 ? sqrt(squares / freedom) : total / G_SQRT2, LEAST_NOISE);

	return (Noise){ of_runs, sqrt(fmax(0, total * total - of_runs * of_runs * inverse_runs)),
			(double)(series->count - segments_of(series)) };
}

Fit
fit_steps(const GPtrArray *builds, double threshold_pct)
{
	g_autoptr(GArray) starts = integers_new();
	Series series = { builds, builds->len, scale_for(builds), .starts = starts };
	Fit fit;

	choose_centre(&series);
	fit_twice(&series);
	join_short_segments(&series);
	fit.steps = steps_of(&series, threshold_pct);
	fit.noise = noise_to_lend(&series);
	find_undoings(fit.steps, share_hidden, threshold_pct);
	g_array_unref(series.values);
	return fit;
}

Fit
fit_exact_steps(const GPtrArray *builds)
{
	g_autoptr(GArray) medians = medians_of(builds);
	Fit fit = { g_array_new(FALSE, FALSE, sizeof(Step)), NO_HISTORY };

	for (size_t i = 1; i < medians->len; i++) {
		Step step = { i, reals_data(medians)[i - 1], reals_data(medians)[i] };

		step.clarity = fabs(step.after - step.before) /
			       fmax(fabs(step.before), fabs(step.after)) / LEAST_NOISE;
		if (step.after != step.before)
			g_array_append_val(fit.steps, step);
	}
	find_undoings(fit.steps, no_share, 0);
	return fit;
}
