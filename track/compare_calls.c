/* One build's functions and programs against a baseline, for the gate and for `explain`. */
#include "stalls.h"

/* So many builds up to the base teach the noise, and the last of them make up a level. */
#define HISTORY_BUILDS 24
#define LEVEL_BUILDS 8

typedef struct {
	CallPolicy policy;
	RunSeries runs; /* the history, the base and then the build that is judged */
	size_t base_builds;
	GArray *changes;
	size_t detected; /* how many of those, at their start, are stored steps */
} Comparing;

static size_t
last_build(const Comparing *comparing)
{
	return comparing->runs.builds->len - 2;
}

static double
surprise_of(const CallChange *change)
{
	bool large = fabs(change->difference.percent) >= change->criteria.threshold_pct;

	return large ? 1 - change->difference.p_value : 0;
}

/* Each suspect is listed once: as a step that was detected, or in its most telling aspect. */
static void
offer_change(Comparing *comparing, const CallChange *change)
{
	for (size_t i = 0; i < comparing->changes->len; i++) {
		CallChange *known = &g_array_index(comparing->changes, CallChange, i);

		if (!culprits_overlap(&known->culprit, &change->culprit))
			continue;
		if (i < comparing->detected)
			return;
		if (known->culprit.program != change->culprit.program)
			continue;
		if (surprise_of(change) > surprise_of(known))
			*known = *change;
		return;
	}
	g_array_append_vals(comparing->changes, change, 1);
}

/* Returns false if the policy ignores it. */
static bool
start_change(const Comparing *comparing, const Culprit *culprit, const char *metric,
	     double least_pct, CallChange *change)
{
	Treatment treatment = call_treatment(&comparing->policy, metric, culprit->clock, least_pct);

	*change = (CallChange){ .culprit = *culprit,
				.metric = intern(metric),
				.of_all_calls = is_of_all_calls(culprit, metric),
				.criteria = criteria_for(treatment.metric, 0,
							 treatment.threshold_pct) };
	return !treatment.ignored;
}

/* A few long calls would make the stretch of frames that they fall in look slower throughout. */
static bool
has_stutter(const Comparing *comparing, const Culprit *culprit)
{
	Culprit spikes = *culprit;

	spikes.phase = CALL_PHASE_SPIKES;
	for (size_t i = 0; i < comparing->changes->len; i++) {
		const CallChange *known = &g_array_index(comparing->changes, CallChange, i);

		if (culprits_overlap(&known->culprit, &spikes) &&
		    known->difference.p_value < SIGNIFICANCE)
			return true;
	}
	return false;
}

static void
add_suspect(Comparing *comparing, const CallPanel *panel, const Suspect *suspect,
	    const JointChange *found)
{
	g_autofree char *metric = suspect_metric_name(panel, suspect);
	double caution = caution_for(panel, suspect);
	CallChange change;

	if (isnan(found->error) || isnan(suspect->cost_ns))
		return;
	if (panel->aspect != ASPECT_LOW && has_stutter(comparing, &suspect->culprit))
		return;
	if (!start_change(comparing, &suspect->culprit, metric, least_call_change(panel, suspect),
			  &change))
		return;
	change.base_ns = suspect->cost_ns;
	change.share_pct = suspect->share_pct * expm1(found->size);
	change.least_error = caution * found->least_error;
	change.difference = logarithmic_difference(suspect->cost_ns, found->size,
						   caution * found->error, found->freedom);
	offer_change(comparing, &change);
}

static void
compare_aspect(Comparing *comparing, const CallFeatures *features, CallClock clock, Aspect aspect)
{
	size_t last = last_build(comparing);
	BuildSpan base = { last - MIN(comparing->base_builds, last), last };
	g_autoptr(CallPanel) panel =
		call_panel_new(features, clock, aspect, runs_of_builds(&comparing->runs, base));

	if (!panel)
		return;

	g_autoptr(JointFit) fit =
		fit_jointly(&(Panel){ panel->runs, comparing->runs.builds, panel->loadings }, last);
	g_autoptr(GArray) found = joint_fit_compare_last(fit, comparing->base_builds);

	for (size_t i = 0; i < found->len; i++)
		add_suspect(comparing, panel, suspect_at(panel, i),
			    &g_array_index(found, JointChange, i));
}

static double
median_time(const Comparing *comparing, const Stutter *stutter, size_t build)
{
	RunSpan runs = runs_of_builds(&comparing->runs, (BuildSpan){ build, build + 1 });
	g_autoptr(GArray) times = reals_new();

	for (size_t run = runs.first; run < runs.end; run++)
		reals_add(times, stutter_time(stutter, run));
	return median_of(times);
}

static void
add_stutters(Comparing *comparing, const Stalls *stalls, BuildSpan with, BuildSpan without)
{
	g_autoptr(GArray) stutters = find_stutters(stalls, with, without);
	size_t last = last_build(comparing);

	for (size_t i = 0; i < stutters->len; i++) {
		const Stutter *stutter = &g_array_index(stutters, Stutter, i);
		g_autofree char *metric = call_metric_name(&stutter->culprit, "stalls");
		CallChange change;

		if (!start_change(comparing, &stutter->culprit, metric, LEAST_STUTTER_PCT, &change))
			continue;
		change.base_ns = median_time(comparing, stutter, last - 1);
		change.difference =
			plain_difference(change.base_ns, median_time(comparing, stutter, last));
		change.difference.p_value = stutter->p_value;
		change.share_pct = 100 * change.difference.amount / stutter->whole_ns;
		offer_change(comparing, &change);
	}
}

static bool
test_calls(Store *store, Comparing *comparing, GError **error)
{
	g_autoptr(CallFeatures) features = call_features_read(store, &comparing->runs, error);

	if (!features)
		return false;

	g_autoptr(Stalls) stalls = stalls_read(store, &comparing->runs, error);
	size_t last = last_build(comparing);
	BuildSpan judged = { last, last + 1 }, base = { last - 1, last };

	if (!stalls)
		return false;
	add_stutters(
		comparing, stalls, judged,
		(BuildSpan){ last - MIN(comparing->base_builds, MIN(last, BUILDS_WITHOUT_STUTTER)),
			     last });
	add_stutters(comparing, stalls, base, judged);
	for (CallClock clock = 0; clock < CALL_CLOCKS; clock++)
		for (Aspect aspect = 0; aspect < ASPECTS; aspect++)
			compare_aspect(comparing, features, clock, aspect);
	return true;
}

static bool
add_detected(Store *store, Comparing *comparing, const Parameter *sides, GError **error)
{
	g_autoptr(Table) steps = store_query(store, "track/calls:detected", sides, error);

	if (!steps)
		return false;
	for (size_t row = 0; row < steps->rows; row++) {
		Culprit culprit = culprit_of_row(steps, row);
		CallChange change;

		start_change(comparing, &culprit, table_text(steps, row, "metric"), 0, &change);
		change.base_ns = table_real(steps, row, "base_value");
		change.share_pct = table_real(steps, row, "share_pct");
		change.event = table_integer(steps, row, "event_id");
		change.difference =
			plain_difference(change.base_ns, table_real(steps, row, "value"));
		change.difference.p_value = table_real(steps, row, "p_value");
		change.difference.borrowed = true;
		offer_change(comparing, &change);
		comparing->detected = comparing->changes->len;
	}
	return true;
}

/* The builds before the base, without one that is the judged build itself. */
static bool
add_history(Store *store, const CallSides *sides, const Table *base, RunSeries *runs,
	    GError **error)
{
	g_autoptr(Table) history = store_query(
		store, "track/calls:runs",
		BIND({ "setup", integer_value(sides->setup) },
		     { "branch", *table_cell(base, 0, "branch") },
		     { "position", integer_value(table_integer(base, 0, "position") - 1) }),
		error);
	g_autoptr(GArray) starts = integers_new();

	if (!history)
		return false;
	for (size_t row = 0; row < history->rows;
	     row = table_end_of_group(history, row, "build_id"))
		if (table_integer(history, row, "build_id") != sides->build)
			integers_add(starts, (int64_t)row);
	for (size_t i = starts->len - MIN(starts->len, HISTORY_BUILDS - 1); i < starts->len; i++) {
		size_t first = (size_t)integer_at(starts, i);

		run_series_add_build(runs, history, first,
				     table_end_of_group(history, first, "build_id"));
	}
	return true;
}

static Table *
runs_with_features(Store *store, const GArray *ids, GError **error)
{
	return store_query(store, "track/calls:chosen_runs",
			   BIND({ "runs", integer_list_value(ids) }), error);
}

static bool
compare_sides(Store *store, Comparing *comparing, const CallSides *sides, const Table *base,
	      GError **error)
{
	g_autoptr(Table) before = runs_with_features(store, sides->base_runs, error);

	if (!before)
		return false;

	g_autoptr(Table) after = runs_with_features(store, sides->runs, error);

	if (!after)
		return false;
	if (!before->rows || !after->rows)
		return true;
	if (!add_history(store, sides, base, &comparing->runs, error))
		return false;
	run_series_add_build(&comparing->runs, before, 0, before->rows);
	run_series_add_build(&comparing->runs, after, 0, after->rows);
	return test_calls(store, comparing, error);
}

GArray *
compare_calls(Store *store, const Table *policy, const CallSides *sides, GError **error)
{
	const Parameter *which = BIND({ "setup", integer_value(sides->setup) },
				      { "base_build", integer_value(sides->base_build) },
				      { "build", integer_value(sides->build) });
	g_autoptr(Table) base = store_query(store, "track/calls:base", which, error);
	g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(CallChange));
	g_auto(RunSeries) runs = run_series_new();

	if (!base)
		return NULL;

	Comparing comparing = { .policy = { policy, table_text(base, 0, "device"),
					    table_text(base, 0, "workload") },
				.runs = runs,
				.base_builds = sides->against_level ? LEVEL_BUILDS : 1,
				.changes = changes };

	comparing.base_builds = MIN(comparing.base_builds,
				    (size_t)MAX(table_integer(base, 0, "builds_since_step"), 1));
	if (!call_policy_find_totals(&comparing.policy, store, sides->runs, error) ||
	    !add_detected(store, &comparing, which, error) ||
	    !compare_sides(store, &comparing, sides, base, error))
		return NULL;
	return g_steal_pointer(&changes);
}
