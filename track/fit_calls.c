/* Finds the steps in a setup's functions and programs, and makes a series of each that has one. */
#include "fitting.h"
#include "stalls.h"

/* How many standard errors a step must be. */
#define LEAST_Z 4.5
/* So many are enough for the other end of a change that was undone within so many builds. */
#define LEAST_Z_OF_OTHER_END 3
#define LONGEST_PULSE 4
/* A step needs two builds on each side. */
#define LEAST_BUILDS 4
#define MOST_STUTTER_P 1e-4
/* A stutter's calls stall in so many builds running. */
#define BUILDS_WITH_STUTTER 2

/* Both are NULL if there is nothing to suspect. */
typedef struct {
	CallPanel *panel;
	JointFit *fit;
} AspectFit;

typedef struct {
	const Branch *branch;
	Setup *setup;
	RunSeries runs;
	GArray *places;	   /* of their builds */
	GArray *explained; /* the builds, counted among those, that have a step so far; sorted */
	CallPolicy policy;
	CallFeatures *features;
	AspectFit aspects[CALL_CLOCKS][ASPECTS];
	int aspects_taken; /* by the threads that fit them; atomic */
} CallFitting;

static void
call_fitting_release(CallFitting *fitting)
{
	for (CallClock clock = 0; clock < CALL_CLOCKS; clock++) {
		for (Aspect aspect = 0; aspect < ASPECTS; aspect++) {
			joint_fit_free(fitting->aspects[clock][aspect].fit);
			call_panel_free(fitting->aspects[clock][aspect].panel);
		}
	}
	call_features_free(fitting->features);
	run_series_release(&fitting->runs);
	g_array_unref(fitting->places);
	g_array_unref(fitting->explained);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallFitting, call_fitting_release)

/* @values has one for each run. */
static Series *
call_series_new(const CallFitting *fitting, const Culprit *culprit, const char *metric,
		Treatment treatment, const GArray *values)
{
	Series *series = series_new(fitting->setup, intern(metric), treatment);

	series->culprit = *culprit;
	series->fit = (Fit){ steps_new(), NO_HISTORY };
	for (size_t build = 0; build < fitting->places->len; build++) {
		RunSpan runs = runs_of_builds(&fitting->runs, (BuildSpan){ build, build + 1 });

		for (size_t run = runs.first; run < runs.end; run++)
			series_add(series, (size_t)integer_at(fitting->places, build),
				   reals_data(values)[run]);
	}
	series_sort(series);
	return series;
}

static void
keep_series(CallFitting *fitting, Series *series)
{
	for (size_t i = 0; i < series->fit.steps->len; i++)
		integers_add(fitting->explained,
			     (int64_t)g_array_index(series->fit.steps, Step, i).at);
	integers_make_set(fitting->explained);
	g_ptr_array_add(fitting->setup->series, series);
}

static bool
is_explained(const CallFitting *fitting, size_t at)
{
	return integers_count_below(fitting->explained, (int64_t)at + 2) >
	       integers_count_below(fitting->explained, (int64_t)at - 1);
}

/* A change and its revert are equally large as logarithms. */
static bool
reaches(const CallPanel *panel, const JointStep *step, double least_z, double threshold_pct)
{
	return step->moves_floor &&
	       z_of(step) >= least_z * caution_for(panel, suspect_at(panel, step->suspect)) &&
	       fabs(step->size) >= log1p(threshold_pct / 100);
}

static bool
are_ends_of_pulse(const JointStep *a, const JointStep *b)
{
	double undone = -a->size / b->size;

	return a->suspect == b->suspect && MAX(a->at, b->at) - MIN(a->at, b->at) <= LONGEST_PULSE &&
	       undone >= 0.5 && undone <= 2;
}

/* One end of a short change without the other would be a regression that never closes. */
static bool
is_reported(const CallPanel *panel, const GArray *steps, const JointStep *step,
	    double threshold_pct)
{
	if (reaches(panel, step, LEAST_Z, threshold_pct))
		return true;
	if (!reaches(panel, step, LEAST_Z_OF_OTHER_END, threshold_pct))
		return false;
	for (size_t i = 0; i < steps->len; i++) {
		const JointStep *other = &g_array_index(steps, JointStep, i);

		if (are_ends_of_pulse(step, other) && reaches(panel, other, LEAST_Z, threshold_pct))
			return true;
	}
	return false;
}

/* A suspect's time in each run, scaled so that its median is the time that was measured. */
static GArray *
times_of_suspect(const CallPanel *panel, const JointFit *fit, size_t suspect)
{
	GArray *values = joint_fit_own_values(fit, suspect);
	g_autoptr(GArray) sorted = reals_slice(values, 0, values->len);
	double median = median_of(sorted);

	for (size_t i = 0; i < values->len; i++)
		reals_data(values)[i] =
			suspect_at(panel, suspect)->cost_ns * exp(reals_data(values)[i] - median);
	return values;
}

/* The median of up to five builds before a step, and after the last one. */
static double
level_before(const Series *series, size_t at)
{
	const GArray *steps = series->fit.steps;
	size_t first = steps->len ? g_array_index(steps, Step, steps->len - 1).at : 0;
	g_autoptr(GArray) medians = reals_new();

	for (size_t build = MAX(first, at - MIN(at, 5)); build < at; build++)
		reals_add(medians, median_of_point(series, build));
	return median_of(medians);
}

/* NULL if the suspect has no step to report. */
static Series *
series_of_suspect(const CallFitting *fitting, const CallPanel *panel, const JointFit *fit,
		  size_t index)
{
	const Suspect *suspect = suspect_at(panel, index);
	const GArray *steps = joint_fit_steps(fit);
	g_autofree char *metric = suspect_metric_name(panel, suspect);
	Treatment treatment = call_treatment(&fitting->policy, metric, suspect->culprit.clock,
					     least_call_change(panel, suspect));
	Series *series = NULL;

	for (size_t i = 0; i < steps->len && !treatment.ignored; i++) {
		const JointStep *found = &g_array_index(steps, JointStep, i);

		if (found->suspect != index ||
		    !is_reported(panel, steps, found, treatment.threshold_pct))
			continue;
		if (!series) {
			g_autoptr(GArray) times = times_of_suspect(panel, fit, index);

			series = call_series_new(fitting, &suspect->culprit, metric, treatment,
						 times);
			series->whole_ns = 100 * suspect->cost_ns / suspect->share_pct;
		}

		double before = level_before(series, found->at);
		Step step = { .at = found->at,
			      .before = before,
			      .after = before * exp(found->size),
			      .clarity = fabs(found->size) / found->noise,
			      .p_value = student_p_value(z_of(found),
							 (double)fitting->places->len - 2) };

		g_array_append_val(series->fit.steps, step);
	}
	if (series)
		find_undoings(series->fit.steps, treatment.threshold_pct);
	return series;
}

static double
greatest_clarity(const Series *series)
{
	double clarity = 0;

	for (size_t i = 0; i < series->fit.steps->len; i++)
		clarity = fmax(clarity, g_array_index(series->fit.steps, Step, i).clarity);
	return clarity;
}

static int
compare_clarity(const void *a, const void *b)
{
	return COMPARE(greatest_clarity(*(Series *const *)b),
		       greatest_clarity(*(Series *const *)a));
}

static AspectFit
fit_aspect(const CallFitting *fitting, CallClock clock, Aspect aspect)
{
	const RunSpan all = { 0, fitting->runs.ids->len };
	CallPanel *panel = call_panel_new(fitting->features, clock, aspect, all);

	if (!panel)
		return (AspectFit){ 0 };

	const Panel values = { panel->runs, fitting->runs.builds, panel->loadings };

	return (AspectFit){ panel, fit_jointly(&values, fitting->places->len) };
}

/* A thread's function, which fits those that no other has taken. It must not use the store. */
static void *
fit_aspects(void *data)
{
	CallFitting *fitting = data;

	for (int next;
	     (next = g_atomic_int_add(&fitting->aspects_taken, 1)) < CALL_CLOCKS * ASPECTS;) {
		CallClock clock = (CallClock)(next / ASPECTS);
		Aspect aspect = (Aspect)(next % ASPECTS);

		fitting->aspects[clock][aspect] = fit_aspect(fitting, clock, aspect);
	}
	return NULL;
}

static void
add_series_of_aspect(const CallFitting *fitting, AspectFit aspect, GPtrArray *found)
{
	if (!aspect.panel)
		return;
	for (size_t i = 0; i < aspect.panel->suspects->len; i++) {
		Series *series = series_of_suspect(fitting, aspect.panel, aspect.fit, i);

		if (series)
			g_ptr_array_add(found, series);
	}
}

static bool
tells_anything_new(const CallFitting *fitting, const Series *series)
{
	for (size_t i = 0; i < series->fit.steps->len; i++)
		if (!is_explained(fitting, g_array_index(series->fit.steps, Step, i).at))
			return true;
	return false;
}

static void
keep_if_new(CallFitting *fitting, Series *series)
{
	if (tells_anything_new(fitting, series))
		keep_series(fitting, series);
	else
		series_free(series);
}

static bool
has_series(const Setup *setup, const char *metric)
{
	for (size_t i = 0; i < setup->series->len; i++)
		if (same_text(((const Series *)setup->series->pdata[i])->metric, metric))
			return true;
	return false;
}

/* A stutter that begins or ends at a build. */
typedef struct {
	Stutter stutter;
	size_t at;
} Onset;

static void
add_onsets(const Stalls *stalls, size_t at, BuildSpan with, BuildSpan without, GArray *onsets)
{
	g_autoptr(GArray) stutters = find_stutters(stalls, with, without);

	for (size_t i = 0; i < stutters->len; i++) {
		Onset onset = { g_array_index(stutters, Stutter, i), at };

		if (onset.stutter.p_value > MOST_STUTTER_P)
			continue;
		g_ptr_array_ref(onset.stutter.calls);
		g_array_append_val(onsets, onset);
	}
}

static void
onset_release(void *onset)
{
	stutter_release(&((Onset *)onset)->stutter);
}

/* All the calls of one function that ever begin or cease to stall. */
static Stutter
pooled_stutter(const GArray *onsets, const Culprit *culprit)
{
	Stutter pooled = { *culprit, g_ptr_array_new() };

	for (size_t i = 0; i < onsets->len; i++) {
		const Stutter *stutter = &g_array_index(onsets, Onset, i).stutter;

		if (!same_function(&stutter->culprit, culprit))
			continue;
		pooled.whole_ns = stutter->whole_ns;
		if (stutter->culprit.program != culprit->program)
			pooled.culprit.program = ABSENT;
		for (size_t j = 0; j < stutter->calls->len; j++)
			if (!g_ptr_array_find(pooled.calls, stutter->calls->pdata[j], NULL))
				g_ptr_array_add(pooled.calls, stutter->calls->pdata[j]);
	}
	return pooled;
}

static void
add_stutter_steps(Series *series, const GArray *onsets)
{
	GArray *steps = series->fit.steps;

	for (size_t i = 0; i < onsets->len; i++) {
		const Onset *onset = &g_array_index(onsets, Onset, i);

		/*
		 * The build after an onset may pass for another, having but one stalled build
		 * before it.
		 */
		if (!same_function(&onset->stutter.culprit, &series->culprit) ||
		    (steps->len && onset->at < g_array_index(steps, Step, steps->len - 1).at +
						       BUILDS_WITH_STUTTER))
			continue;

		Step step = { .at = onset->at,
			      .before = level_before(series, onset->at),
			      .after = median_of_point(series, onset->at),
			      .p_value = onset->stutter.p_value };

		/* What a test of a normal variable with this p-value would have found, roughly. */
		step.clarity = sqrt(-2 * log(fmax(step.p_value, DBL_MIN)));
		if (fabs(log(step.after / step.before)) >=
		    log1p(series->criteria.threshold_pct / 100))
			g_array_append_val(steps, step);
	}
	find_undoings(steps, series->criteria.threshold_pct);
}

static void
add_stutter_series(CallFitting *fitting, const GArray *onsets, const Culprit *culprit)
{
	g_auto(Stutter) pooled = pooled_stutter(onsets, culprit);
	g_autofree char *metric = call_metric_name(&pooled.culprit, "stalls");
	Treatment treatment =
		call_treatment(&fitting->policy, metric, culprit->clock, LEAST_STUTTER_PCT);
	g_autoptr(GArray) times = reals_new();

	if (treatment.ignored || has_series(fitting->setup, metric))
		return;
	for (size_t run = 0; run < fitting->runs.ids->len; run++)
		reals_add(times, stutter_time(&pooled, run));

	Series *series = call_series_new(fitting, &pooled.culprit, metric, treatment, times);

	series->whole_ns = pooled.whole_ns;
	add_stutter_steps(series, onsets);
	keep_if_new(fitting, series);
}

static GArray *
find_onsets(const Stalls *stalls, size_t builds)
{
	GArray *onsets = g_array_new(FALSE, FALSE, sizeof(Onset));

	g_array_set_clear_func(onsets, onset_release);
	for (size_t at = BUILDS_WITH_STUTTER; at + BUILDS_WITH_STUTTER <= builds; at++) {
		add_onsets(stalls, at, (BuildSpan){ at, at + BUILDS_WITH_STUTTER },
			   (BuildSpan){ at - MIN(at, BUILDS_WITHOUT_STUTTER), at }, onsets);
		add_onsets(stalls, at, (BuildSpan){ at - BUILDS_WITH_STUTTER, at },
			   (BuildSpan){ at, at + BUILDS_WITH_STUTTER }, onsets);
	}
	return onsets;
}

/* What is slower in every frame is slower in the first too, which is no finding of its own. */
static void
drop_startup_echoes(Series *startup, const GPtrArray *wholes)
{
	GArray *steps = startup->fit.steps;

	for (size_t i = 0; i < wholes->len; i++) {
		const Series *steady = wholes->pdata[i];

		if (steady->culprit.phase != CALL_PHASE_STEADY ||
		    !same_function(&steady->culprit, &startup->culprit))
			continue;
		for (guint step = steps->len; step-- > 0;)
			if (has_step_near(steady->fit.steps, g_array_index(steps, Step, step).at))
				g_array_remove_index(steps, step);
	}
}

/*
 * A change in all of a pair's calls shows in every aspect, and a stutter in the stretch of frames
 * that it falls in. So the parts come last, and are kept only for what is still unexplained.
 */
static void
add_series_of_clock(CallFitting *fitting, const GArray *onsets, CallClock clock)
{
	g_autoptr(GPtrArray) wholes = g_ptr_array_new(), parts = g_ptr_array_new();

	for (Aspect aspect = 0; aspect < ASPECTS; aspect++)
		add_series_of_aspect(fitting, fitting->aspects[clock][aspect],
				     aspect == ASPECT_LOW ? wholes : parts);
	for (size_t i = 0; i < wholes->len; i++)
		if (((Series *)wholes->pdata[i])->culprit.phase == CALL_PHASE_STARTUP)
			drop_startup_echoes(wholes->pdata[i], wholes);
	for (size_t i = 0; i < wholes->len; i++) {
		Series *series = wholes->pdata[i];

		if (series->fit.steps->len)
			keep_series(fitting, series);
		else
			series_free(series);
	}
	for (size_t i = 0; i < onsets->len; i++) {
		const Culprit *culprit = &g_array_index(onsets, Onset, i).stutter.culprit;

		if (culprit->clock == clock)
			add_stutter_series(fitting, onsets, culprit);
	}
	g_ptr_array_sort(parts, compare_clarity);
	for (size_t i = 0; i < parts->len; i++)
		keep_if_new(fitting, parts->pdata[i]);
}

static bool
read_runs(CallFitting *fitting, GError **error)
{
	const Branch *branch = fitting->branch;
	g_autoptr(Table) runs = store_query(branch->store, "track/calls:runs",
					    BIND({ "setup", integer_value(fitting->setup->id) },
						 { "branch", text_value(branch->name) },
						 { "position", integer_value(INT64_MAX) }),
					    error);

	if (!runs)
		return false;
	for (size_t first = 0, end; first < runs->rows; first = end) {
		end = table_end_of_group(runs, first, "build_id");
		run_series_add_build(&fitting->runs, runs, first, end);
		integers_add(fitting->places,
			     (int64_t)place_of_id(branch, table_integer(runs, first, "build_id")));
	}
	return true;
}

bool
fit_calls(const Branch *branch, Setup *setup, GError **error)
{
	g_auto(CallFitting) fitting = { branch, setup, run_series_new(), integers_new(),
					integers_new() };

	if (branch->builds->len < LEAST_BUILDS)
		return true;
	if (!read_runs(&fitting, error))
		return false;
	if (fitting.places->len < LEAST_BUILDS)
		return true;
	fitting.policy = (CallPolicy){ branch->policy, setup->device, setup->workload };
	if (!call_policy_find_totals(&fitting.policy, branch->store, fitting.runs.ids, error))
		return false;
	fitting.features = call_features_read(branch->store, &fitting.runs, error);
	if (!fitting.features)
		return false;

	/* The fits do not need the stalls, so this thread joins in once it has read those. */
	GThread *fitter = g_thread_new("fitter", fit_aspects, &fitting);
	g_autoptr(Stalls) stalls = stalls_read(branch->store, &fitting.runs, error);

	fit_aspects(&fitting);
	g_thread_join(fitter);
	if (!stalls)
		return false;

	g_autoptr(GArray) onsets = find_onsets(stalls, fitting.places->len);

	for (CallClock clock = 0; clock < CALL_CLOCKS; clock++)
		add_series_of_clock(&fitting, onsets, clock);
	return true;
}
