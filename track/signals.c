#include "framehouse/signals.h"

#include "stalls.h"

#include "framehouse/contrasts.h"
#include "framehouse/pictures.h"

/* A picture that is like neither end's is kept this far from both. */
#define LEAST_UNLIKENESS 0.25

typedef struct {
	const SignalSource *source;
	GHashTable *places; /* of the source's runs */
	RunSeries series; /* as three builds: the good end's runs, the bad end's, and the others */
	GArray *signals;
	CallPolicy policy;
} Reader;

static void
signal_release(void *data)
{
	g_array_unref(((Signal *)data)->values);
}

/* Gives the values to fill in, which are all NAN. */
static double *
add_signal(Reader *reader, Signal signal)
{
	signal.values = reals_new();
	for (size_t run = 0; run < reader->source->runs->len; run++)
		reals_add(signal.values, NAN);
	g_array_append_val(reader->signals, signal);
	return reals_data(signal.values);
}

double
signal_percent(const Signal *signal, double base, double size)
{
	return signal->is_logarithm ? 100 * expm1(size)
				    : plain_difference(base, base + size).percent;
}

static void
add_total(Reader *reader, const Table *totals, size_t first, size_t end)
{
	const SignalSource *source = reader->source;
	const char *name = intern(table_text(totals, first, "metric"));
	Treatment treatment = policy_treatment(source->policy, source->device, source->workload,
					       name, metric_of_row(totals, first));
	Criteria criteria =
		criteria_for(treatment.metric, mode_flags(table_text(totals, first, "mode")),
			     treatment.threshold_pct);
	double largest = DBL_MIN;
	bool positive = true;

	if (treatment.ignored || criteria.better == BETTER_NEITHER)
		return;
	for (size_t row = first; row < end; row++) {
		positive &= table_real(totals, row, "value") > 0;
		largest = fmax(largest, fabs(table_real(totals, row, "value")));
	}

	double *values = add_signal(reader, (Signal){ name, NO_CULPRIT, criteria, .caution = 1,
						      .is_logarithm = positive });

	for (size_t row = first; row < end; row++) {
		double value = table_real(totals, row, "value");

		values[index_of_integer(reader->places, table_integer(totals, row, "run_id"))] =
			positive ? log(value) : value / largest;
	}
}

static bool
add_totals(Reader *reader, GError **error)
{
	g_autoptr(Table) totals =
		store_query(reader->source->store, "track/signals:totals",
			    BIND({ "runs", integer_list_value(reader->source->runs) }), error);

	for (size_t first = 0, end; totals && first < totals->rows; first = end) {
		end = table_end_of_group(totals, first, "metric");
		add_total(reader, totals, first, end);
	}
	return totals != NULL;
}

static bool
is_set_aside(const SignalSource *source, const Culprit *culprit)
{
	for (size_t i = 0; i < source->set_aside->len; i++)
		if (culprits_overlap(&g_array_index(source->set_aside, Culprit, i), culprit))
			return true;
	return false;
}

/* @logs are in the order of the reader's series. */
static void
add_calls(Reader *reader, Signal signal, double least_pct, const double *logs)
{
	const SignalSource *source = reader->source;
	Treatment treatment =
		call_treatment(&reader->policy, signal.metric, signal.culprit.clock, least_pct);

	if (treatment.ignored || is_set_aside(source, &signal.culprit))
		return;
	signal.criteria = criteria_for(treatment.metric, 0, treatment.threshold_pct);
	signal.is_of_all_calls = is_of_all_calls(&signal.culprit, signal.metric);
	signal.is_logarithm = true;

	double *values = add_signal(reader, signal);

	for (size_t run = 0; run < reader->series.ids->len; run++)
		values[index_of_integer(reader->places, integer_at(reader->series.ids, run))] =
			logs[run];
}

static void
discount_culprit(Contrasts *contrasts, const CallPanel *panel, const Culprit *culprit)
{
	for (size_t i = 0; i < panel->suspects->len; i++) {
		const Culprit *suspected = &suspect_at(panel, i)->culprit;

		if (culprits_overlap(suspected, culprit) && suspected->program == culprit->program)
			contrasts_discount(contrasts, i);
	}
}

static void
add_suspects(Reader *reader, const CallPanel *panel)
{
	const GArray *set_aside = reader->source->set_aside;
	g_auto(Contrasts) contrasts =
		contrasts_of(&(Panel){ panel->runs, reader->series.builds, panel->loadings });

	for (size_t i = 0; i < set_aside->len; i++)
		discount_culprit(&contrasts, panel, &g_array_index(set_aside, Culprit, i));
	for (size_t i = 0; i < panel->suspects->len; i++) {
		const Suspect *suspect = suspect_at(panel, i);
		g_autofree char *metric = suspect_metric_name(panel, suspect);

		add_calls(reader,
			  (Signal){ intern(metric), suspect->culprit,
				    .caution = caution_for(panel, suspect),
				    .share_pct = suspect->share_pct },
			  least_call_change(panel, suspect), matrix_row(contrasts.values, i));
	}
}

static void
add_stutters(Reader *reader, const Stalls *stalls, BuildSpan with, BuildSpan without)
{
	g_autoptr(GArray) stutters = find_stutters(stalls, with, without);

	for (size_t i = 0; i < stutters->len; i++) {
		const Stutter *stutter = &g_array_index(stutters, Stutter, i);
		g_autofree char *metric = call_metric_name(&stutter->culprit, "stalls");
		g_autoptr(GArray) logs = reals_new();

		for (size_t run = 0; run < reader->series.ids->len; run++)
			reals_add(logs, log(stutter_time(stutter, run)));
		add_calls(
			reader,
			(Signal){ intern(metric), stutter->culprit, .caution = 1,
				  .share_pct = 100 * stutter_time(stutter, 0) / stutter->whole_ns },
			LEAST_STUTTER_PCT, reals_data(logs));
	}
}

/* The noise is learnt from one run to the next, so those of one commit stand together. */
static void
arrange_runs(const SignalSource *source, RunSeries *series)
{
	const GArray *ends[] = { source->good_runs, source->bad_runs };
	g_autoptr(GArray) taken = integers_new(), commits = g_array_copy((GArray *)source->commits);

	for (size_t end = 0; end < G_N_ELEMENTS(ends); end++) {
		g_array_append_vals(series->ids, ends[end]->data, ends[end]->len);
		g_array_append_vals(taken, ends[end]->data, ends[end]->len);
		integers_add(series->builds, series->ids->len);
	}
	integers_make_set(taken);
	integers_make_set(commits);
	for (size_t i = 0; i < commits->len; i++)
		for (size_t run = 0; run < source->runs->len; run++)
			if (integer_at(source->commits, run) == integer_at(commits, i) &&
			    !integers_contain(taken, integer_at(source->runs, run)))
				integers_add(series->ids, integer_at(source->runs, run));
	integers_add(series->builds, series->ids->len);
}

static bool
add_all_calls(Reader *reader, GError **error)
{
	const BuildSpan good = { 0, 1 }, bad = { 1, 2 };
	Store *store = reader->source->store;
	g_autoptr(CallFeatures) features = call_features_read(store, &reader->series, error);
	g_autoptr(Stalls) stalls = features ? stalls_read(store, &reader->series, error) : NULL;

	if (!stalls || !call_policy_find_totals(&reader->policy, store, reader->series.ids, error))
		return false;
	for (CallClock clock = 0; clock < CALL_CLOCKS; clock++) {
		for (Aspect aspect = 0; aspect < ASPECTS; aspect++) {
			g_autoptr(CallPanel) panel = call_panel_new(
				features, clock, aspect, runs_of_builds(&reader->series, good));

			if (panel)
				add_suspects(reader, panel);
		}
	}
	add_stutters(reader, stalls, bad, good);
	add_stutters(reader, stalls, good, bad);
	return true;
}

/* From 0 for the good end's picture to 1 for the bad end's. */
static double
likeness_to_bad(const Table *picture, const Table *good, const Table *bad)
{
	double from_good = (double)compare_pictures(good, picture).changed;
	double from_bad = (double)compare_pictures(bad, picture).changed;

	if (from_good == 0 && from_bad == 0)
		return NAN;
	if (from_good == 0 || from_bad == 0)
		return from_bad == 0;
	return CLAMP(from_good / (from_good + from_bad), LEAST_UNLIKENESS, 1 - LEAST_UNLIKENESS);
}

static bool
add_picture(Reader *reader, GError **error)
{
	const SignalSource *source = reader->source;
	Treatment treatment = policy_treatment(source->policy, source->device, source->workload,
					       PICTURE_METRIC, metric_from_name(PICTURE_METRIC));
	g_autoptr(Table) good = picture_of_runs(source->store, source->good_runs, error);
	g_autoptr(Table) bad =
		good ? picture_of_runs(source->store, source->bad_runs, error) : NULL;

	if (!bad)
		return false;
	if (treatment.ignored || !compare_pictures(good, bad).changed)
		return true;

	double *values =
		add_signal(reader, (Signal){ intern(PICTURE_METRIC), NO_CULPRIT,
					     criteria_for(treatment.metric, 0, 0), .caution = 1 });

	for (size_t run = 0; run < source->runs->len; run++) {
		g_autoptr(GArray) one = integers_of_one(integer_at(source->runs, run));
		g_autoptr(Table) picture = picture_of_runs(source->store, one, error);

		if (!picture)
			return false;
		values[run] = likeness_to_bad(picture, good, bad);
	}
	return true;
}

GArray *
read_signals(const SignalSource *source, GError **error)
{
	g_autoptr(GArray) signals = g_array_new(FALSE, FALSE, sizeof(Signal));
	g_autoptr(GHashTable) places = integers_index(source->runs);
	g_auto(RunSeries) series = run_series_new();
	Reader reader = { source,
			  places,
			  series,
			  signals,
			  { source->policy, source->device, source->workload } };

	g_array_set_clear_func(signals, signal_release);
	arrange_runs(source, &reader.series);
	if (source->of_pictures ? !add_picture(&reader, error)
				: !add_totals(&reader, error) || !add_all_calls(&reader, error))
		return NULL;
	return g_steal_pointer(&signals);
}
