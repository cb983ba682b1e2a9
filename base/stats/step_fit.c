/*
 * Finds the steps in one series of builds. docs/statistics.md gives the formulas.
 *
 * 1. Each build becomes one number, a centre of its runs' logarithms.
 * 2. The noise that the series shares with its siblings is subtracted.
 * 3. What is left is cut into level segments.
 * 4. The cuts that reach the threshold are the steps.
 */
#include "segments.h"

/* With fewer builds, the centre that seems quietest would be chosen by chance. */
#define BUILDS_TO_CHOOSE_CENTRE 20
/* An extreme is blind to a change that spares it, so it must be this much quieter to be chosen. */
#define EXTREME_MARGIN 0.9

/* A level within this many times the noise of the old one is back at it. */
#define NOISES_TO_UNDO 1.5

typedef enum {
	CENTRE_MEDIAN,
	CENTRE_MEAN,
	CENTRE_LOWEST,
	CENTRE_HIGHEST,
	CENTRES,
} Centre;

typedef struct {
	const FitRequest *request;
	size_t count;
	/* Values are taken as logarithms or, if any is not positive, divided by @scale. */
	bool logarithmic;
	double scale;
	GPtrArray *runs; /* for each build, its values taken so, and still sorted */
	GArray *centres;
	double noise;
	double least_noise; /* what the repetitions show that it must be at least */
	GArray *segments;
} Fitting;

static void
fitting_release(Fitting *fitting)
{
	g_ptr_array_unref(fitting->runs);
	g_array_unref(fitting->centres);
	g_array_unref(fitting->segments);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fitting, fitting_release)

static double
transformed(const Fitting *fitting, double value)
{
	return fitting->logarithmic ? log(value) : value / fitting->scale;
}

/*
 * The scale is the typical size of a value, so that LEAST_NOISE means the same as for logarithms.
 */
static void
choose_scale(Fitting *fitting)
{
	const GPtrArray *builds = fitting->request->builds;
	double largest = 0, typical = 0;

	fitting->logarithmic = true;
	for (size_t i = 0; i < builds->len; i++) {
		const GArray *runs = builds->pdata[i];
		double lowest = reals_data(runs)[0], highest = reals_data(runs)[runs->len - 1];

		fitting->logarithmic &= lowest > 0;
		largest = fmax(largest, fmax(-lowest, highest));
		typical += fabs(quantile_of_sorted(runs, 0.5)) / builds->len;
	}
	fitting->scale = largest > 0 ? fmax(typical, largest * 1e-6) : 1;
}

static void
transform_runs(Fitting *fitting)
{
	fitting->runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	for (size_t build = 0; build < fitting->count; build++) {
		const GArray *raw = fitting->request->builds->pdata[build];
		GArray *runs = reals_slice(raw, 0, raw->len);

		for (size_t i = 0; i < runs->len; i++)
			reals_data(runs)[i] = transformed(fitting, reals_data(runs)[i]);
		g_ptr_array_add(fitting->runs, runs);
	}
}

static double
centre_of(const GArray *sorted, Centre centre)
{
	switch (centre) {
	case CENTRE_MEAN:
		return mean_of(sorted);
	case CENTRE_LOWEST:
		return quantile_of_sorted(sorted, 0);
	case CENTRE_HIGHEST:
		return quantile_of_sorted(sorted, 1);
	default:
		return quantile_of_sorted(sorted, 0.5);
	}
}

static GArray *
centres_of(const GPtrArray *builds, Centre centre)
{
	GArray *centres = reals_new();

	for (size_t i = 0; i < builds->len; i++)
		reals_add(centres, centre_of(builds->pdata[i], centre));
	return centres;
}

/* The median over the builds of the standard error of their runs' mean. */
static double
standard_error(const Fitting *fitting)
{
	g_autoptr(GArray) errors = reals_new();

	for (size_t i = 0; i < fitting->count; i++) {
		const GArray *runs = fitting->runs->pdata[i];

		if (runs->len > 1)
			reals_add(errors, sqrt(variance_of(runs) / runs->len));
	}
	return fmax(median_of(errors), LEAST_NOISE);
}

static bool
has_repetitions(const Fitting *fitting)
{
	for (size_t i = 0; i < fitting->count; i++)
		if (((const GArray *)fitting->runs->pdata[i])->len > 1)
			return true;
	return false;
}

/*
 * The median suits outliers, the mean plain noise, and an extreme a device with two clock states.
 */
static void
choose_centre(Fitting *fitting)
{
	double error = standard_error(fitting);

	fitting->centres = centres_of(fitting->runs, CENTRE_MEDIAN);
	fitting->least_noise = error;
	if (fitting->count < BUILDS_TO_CHOOSE_CENTRE || !has_repetitions(fitting))
		return;

	double quietest = successive_noise(fitting->centres);

	for (Centre centre = CENTRE_MEAN; centre < CENTRES; centre++) {
		g_autoptr(GArray) centres = centres_of(fitting->runs, centre);
		double noise = successive_noise(centres);
		bool is_extreme = centre != CENTRE_MEAN;

		if (noise >= quietest * (is_extreme ? EXTREME_MARGIN : 1))
			continue;
		g_array_unref(fitting->centres);
		fitting->centres = g_steal_pointer(&centres);
		quietest = noise;
		/* An extreme escapes the scatter between the states, which is in the error. */
		fitting->least_noise = is_extreme ? fmax(error / 2, LEAST_NOISE) : error;
	}
}

/* What the siblings predict is of the medians, and may include what the repetitions scatter by. */
static void
subtract_shared_noise(Fitting *fitting)
{
	fitting->centres = centres_of(fitting->runs, CENTRE_MEDIAN);
	fitting->least_noise = LEAST_NOISE;
	for (size_t i = 0; i < fitting->count; i++)
		reals_data(fitting->centres)[i] -= reals_data(fitting->request->shared)[i];
}

/* A step that is given takes the place of one that was found too near to be another. */
static void
add_given_steps(Fitting *fitting, const GArray *given)
{
	GArray *segments = fitting->segments;

	for (size_t i = 0; i < given->len; i++)
		for (size_t cut = segment_count(segments); --cut > 0;)
			if (ABS(integer_at(segments, cut) - integer_at(given, i)) <
			    SHORTEST_SEGMENT)
				g_array_remove_index(segments, (guint)cut);
	g_array_append_vals(segments, given->data, given->len);
	integers_make_set(segments);
}

/* Whatever centre found a step, it is reported between the medians of the builds' medians. */
static GArray *
steps_of(Fitting *fitting)
{
	const FitRequest *request = fitting->request;
	g_autoptr(GArray) medians = centres_of(request->builds, CENTRE_MEDIAN);
	GArray *steps = steps_new();

	for (size_t i = 0; request->shared && i < medians->len; i++)
		reals_data(medians)[i] /= exp(reals_data(request->shared)[i]);
	for (size_t segment = 1; segment < segment_count(fitting->segments);) {
		Step step = { segment_start(fitting->segments, segment),
			      segment_median(medians, fitting->segments, segment - 1),
			      segment_median(medians, fitting->segments, segment) };
		double size = fabs(step.after - step.before);

		if (size > 0 && size >= fabs(step.before) * request->threshold_pct / 100) {
			step.clarity = fabs(transformed(fitting, step.after) -
					    transformed(fitting, step.before)) /
				       fitting->noise;
			g_array_append_val(steps, step);
			segment++;
			continue;
		}
		/*
		 * Without this cut, the step before leads to a longer segment and is sized again.
		 */
		g_array_remove_index(fitting->segments, (guint)segment);
		segment = MAX(segment - 1, 1);
		g_array_set_size(steps, (guint)segment - 1);
	}
	return steps;
}

GArray *
steps_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(Step));
}

bool
has_step_near(const GArray *steps, size_t at)
{
	for (size_t i = 0; i < steps->len; i++) {
		size_t own = g_array_index(steps, Step, i).at;

		if (own + 1 >= at && own <= at + 1)
			return true;
	}
	return false;
}

/*
 * @records are the later steps that go further one way than all before them, the furthest first.
 * Only such a one can be the first that leaves no more than @share of @step, and so undoes it.
 */
static size_t
first_undoing(const Step *step, const GPtrArray *records, double share)
{
	size_t low = 0, high = records->len;

	while (low < high) {
		size_t middle = (low + high) / 2;
		const Step *later = records->pdata[middle];

		if ((later->after - step->before) / (step->after - step->before) <= share)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? ((const Step *)records->pdata[low - 1])->at : 0;
}

/* @sign is 1 for the records of the highest levels, and -1 for the lowest. */
static void
add_earlier_record(GPtrArray *records, Step *step, double sign)
{
	while (records->len &&
	       sign * ((const Step *)records->pdata[records->len - 1])->after <= sign * step->after)
		g_ptr_array_remove_index(records, records->len - 1);
	g_ptr_array_add(records, step);
}

static double
share_that_may_stay(const Step *step, double threshold_pct)
{
	double under_threshold =
		fabs(step->before / (step->after - step->before)) * threshold_pct / 100;

	return fmin(0.5, fmax(under_threshold, NOISES_TO_UNDO / step->clarity));
}

static void
undo_steps(GArray *steps, bool exact, double threshold_pct)
{
	g_autoptr(GPtrArray) lowest = g_ptr_array_new(), highest = g_ptr_array_new();

	for (size_t i = steps->len; i-- > 0;) {
		Step *step = &g_array_index(steps, Step, i);

		step->undone_at =
			first_undoing(step, step->after < step->before ? highest : lowest,
				      exact ? 0 : share_that_may_stay(step, threshold_pct));
		add_earlier_record(lowest, step, -1);
		add_earlier_record(highest, step, 1);
	}
}

void
find_undoings(GArray *steps, double threshold_pct)
{
	undo_steps(steps, false, threshold_pct);
}

/* Splits the scatter of the builds' means around their levels into that of runs and of builds. */
static Noise
noise_to_lend(const Fitting *fitting)
{
	double squares = 0, freedom = 0, inverse_runs = 0;

	if (!fitting->logarithmic || fitting->count < BUILDS_TO_LEND_NOISE)
		return NO_HISTORY;
	for (size_t i = 0; i < fitting->count; i++) {
		const GArray *runs = fitting->runs->pdata[i];

		if (runs->len > 1)
			squares += variance_of(runs) * (runs->len - 1);
		freedom += runs->len - 1;
		inverse_runs += 1.0 / runs->len / (double)fitting->count;
	}

	g_autoptr(GArray) means = centres_of(fitting->runs, CENTRE_MEAN);
	double limit = RESIDUAL_CAP * fmax(successive_noise(means), LEAST_NOISE);
	g_autoptr(GArray) residuals = segment_residuals(means, fitting->segments, limit);
	double total = fmax(residual_noise(residuals, fitting->segments), LEAST_NOISE);
	/* Without repetitions the two cannot be told apart, and each is given half. */
	double of_runs = fmax(freedom > 0 ? sqrt(squares / freedom) : total / G_SQRT2, LEAST_NOISE);

	return (Noise){ of_runs, sqrt(fmax(0, total * total - of_runs * of_runs * inverse_runs)),
			(double)(fitting->count - segment_count(fitting->segments)) };
}

Fit
fit_steps(const FitRequest *request)
{
	g_auto(Fitting) fitting = { .request = request, .count = request->builds->len };
	Fit fit;

	choose_scale(&fitting);
	transform_runs(&fitting);
	if (request->shared)
		subtract_shared_noise(&fitting);
	else
		choose_centre(&fitting);
	fitting.segments = find_segments(fitting.centres, fitting.least_noise, request->caution,
					 &fitting.noise);
	if (request->given)
		add_given_steps(&fitting, request->given);
	fit.steps = steps_of(&fitting);
	fit.noise = noise_to_lend(&fitting);
	find_undoings(fit.steps, request->threshold_pct);
	return fit;
}

Fit
fit_exact_steps(const GPtrArray *builds)
{
	g_autoptr(GArray) medians = centres_of(builds, CENTRE_MEDIAN);
	Fit fit = { steps_new(), NO_HISTORY };

	for (size_t i = 1; i < medians->len; i++) {
		Step step = { i, reals_data(medians)[i - 1], reals_data(medians)[i] };

		if (step.after == step.before)
			continue;
		step.clarity = fabs(step.after - step.before) /
			       fmax(fabs(step.before), fabs(step.after)) / LEAST_NOISE;
		g_array_append_val(fit.steps, step);
	}
	undo_steps(fit.steps, true, 0);
	return fit;
}
