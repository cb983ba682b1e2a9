/*
 * A level from other days knows nothing of today's machine. Runs of the base that were made in
 * turns with the build's do, and are a control that clears what looks worse, or bears it out.
 */
#include "gate.h"

#include "framehouse/bisection.h"
#include "framehouse/signals.h"

/* A control of so many runs can put a verdict in doubt, and one of the second number can end it. */
#define RUNS_TO_DOUBT 3
#define RUNS_TO_DECIDE 6
/* Of a change that is the build's, at least this much is left against the control. */
#define SHARE_LEFT 0.5
/* A run is taken to scatter by this much, if it seems to scatter less. */
#define LEAST_RUN_NOISE 0.01

typedef struct {
	GArray *runs, *sides; /* all of both, in the order they ran, and the Side of each */
	GArray *control;      /* the base's, after the build's first */
	GArray *latest; /* as many of the build's last: its first ones were picked for looking bad
			 */
} Turns;

static void
turns_release(Turns *turns)
{
	g_array_unref(turns->runs);
	g_array_unref(turns->sides);
	g_array_unref(turns->control);
	g_array_unref(turns->latest);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Turns, turns_release)

/* There is no control unless the base also ran first, which shows that the later runs were meant
 * so. */
static bool
read_turns(const Pair *pair, Turns *turns, GError **error)
{
	g_autoptr(GArray) both = g_array_copy(pair->base->runs);

	g_array_append_vals(both, pair->other->runs->data, pair->other->runs->len);

	g_autoptr(Table) runs = store_query(pair->other->store, "query/compare/control",
					    BIND({ "runs", integer_list_value(both) }), error);

	for (size_t row = 0; runs && row < runs->rows; row++) {
		int64_t id = table_integer(runs, row, "id");
		bool is_base = table_integer(runs, row, "build_id") == pair->base->build;

		integers_add(turns->runs, id);
		integers_add(turns->sides, is_base ? SIDE_BASE : SIDE_OTHER);
		if (!is_base)
			integers_add(turns->latest, id);
		else if (turns->latest->len && integer_at(turns->sides, 0) == SIDE_BASE)
			integers_add(turns->control, id);
	}
	if (turns->latest->len > turns->control->len)
		g_array_remove_range(turns->latest, 0, turns->latest->len - turns->control->len);
	return runs != NULL;
}

static double
mean_of_runs(const Signal *signal, GHashTable *places, const GArray *runs)
{
	g_autoptr(GArray) values = reals_new();

	for (size_t i = 0; i < runs->len; i++) {
		double value =
			reals_data(signal->values)[index_of_integer(places, integer_at(runs, i))];

		if (!isnan(value))
			reals_add(values, value);
	}
	return values->len ? trimmed_mean(values) : NAN;
}

static const Signal *
signal_of(const Compared *row, const GArray *signals)
{
	for (size_t i = 0; i < signals->len; i++) {
		const Signal *signal = &g_array_index(signals, Signal, i);

		if (signal->metric == row->metric && signal->is_logarithm)
			return signal;
	}
	return NULL;
}

static bool
control_moved_too(const Compared *row, const Signal *signal, const Turns *turns)
{
	g_autoptr(GHashTable) places = integers_index(turns->runs);
	double left = mean_of_runs(signal, places, turns->latest) -
		      mean_of_runs(signal, places, turns->control);

	return left / log1p(row->difference.percent / 100) < SHARE_LEFT;
}

static PairedChange
change_against_control(const Signal *signal, const Turns *turns)
{
	size_t first = 0;

	while (integer_at(turns->runs, first) != integer_at(turns->latest, 0))
		first++;

	g_autoptr(GArray) sides = integers_new();
	g_autoptr(GArray) values = reals_slice(signal->values, first, turns->runs->len);

	g_array_append_vals(sides, &g_array_index(turns->sides, int64_t, first), values->len);

	g_autoptr(GArray) visits = visits_of(sides, values);

	return compare_in_turns(visits, SIDE_BASE, SIDE_OTHER, LEAST_RUN_NOISE);
}

/* How many signals, of totals or of calls, would have been followed up as readily as this one. */
static double
rivals_of(const Signal *signal, const GArray *signals)
{
	size_t rivals = 0;

	for (size_t i = 0; i < signals->len; i++) {
		const Signal *other = &g_array_index(signals, Signal, i);

		if (!other->culprit.function == !signal->culprit.function &&
		    other->caution <= signal->caution && other->share_pct >= signal->share_pct)
			rivals++;
	}
	return (double)rivals;
}

/* The row takes the control's figures, if those make it surely worse. */
static bool
convict(Compared *row, const Signal *signal, const GArray *signals, const Turns *turns)
{
	PairedChange change = change_against_control(signal, turns);
	double p_value = change.p_value * rivals_of(signal, signals);
	Difference difference = logarithmic_difference(row->base_value, change.size, change.error,
						       (double)change.pairs - 1);

	if (verdict_of(&row->criteria, &difference, p_value) != VERDICT_WORSE)
		return false;
	row->difference = difference;
	row->value = row->base_value + difference.amount;
	row->p_value = p_value;
	row->detectable_pct = NAN;
	row->verdict = VERDICT_WORSE;
	row->doubt = DOUBT_NONE;
	row->is_hint = false;
	return true;
}

static void
acquit(Compared *row, const Pair *pair, const Turns *turns, Table *remarks)
{
	if (row->is_hint) {
		row->is_hint = false;
		return;
	}
	row->verdict = VERDICT_INCONCLUSIVE;
	row->doubt = turns->control->len < RUNS_TO_DECIDE ? DOUBT_FEW_RUNS : DOUBT_NONE;
	table_note(remarks, "%s was run again, and " GROUP_FORMAT " has moved there too",
		   row->base_build, GROUP_NAME(pair->other));
}

static bool
control_can_speak_on(const Compared *row, const Pair *pair)
{
	return row->setup == pair->other->setup && looks_worse(row) && !row->criteria.exact &&
	       !row->must_be_proven && !row->event;
}

static bool
needs_control(const Comparison *check, const Pair *pair)
{
	const GArray *base = pair->base->runs;

	if (!is_one_setup(pair) ||
	    integer_at(base, base->len - 1) < integer_at(pair->other->runs, 0))
		return false;
	for (size_t i = 0; i < check->rows->len; i++)
		if (control_can_speak_on(compared_at(check, i), pair))
			return true;
	return false;
}

static GArray *
signals_of(const Pair *pair, const Turns *turns, GError **error)
{
	const RunGroup *group = pair->other;
	g_autoptr(Table) policy = track_policy(group->store, error);
	g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(Culprit));

	if (!policy)
		return NULL;
	return read_signals(&(SignalSource){ group->store, policy, group->labels.text[LABEL_DEVICE],
					     group->labels.text[LABEL_WORKLOAD], false, turns->runs,
					     turns->sides, turns->control, turns->latest, none },
			    error);
}

static bool
allow_for_control(Comparison *check, const Pair *pair, GError **error)
{
	g_auto(Turns) turns = { integers_new(), integers_new(), integers_new(), integers_new() };

	if (!read_turns(pair, &turns, error))
		return false;
	if (turns.control->len < RUNS_TO_DOUBT)
		return true;

	g_autoptr(GArray) signals = signals_of(pair, &turns, error);

	for (size_t i = 0; signals && i < check->rows->len; i++) {
		Compared *row = compared_at(check, i);
		const Signal *signal = signal_of(row, signals);

		if (!signal || !control_can_speak_on(row, pair))
			continue;
		if (control_moved_too(row, signal, &turns)) {
			acquit(row, pair, &turns, check->remarks);
		} else if (row->verdict != VERDICT_WORSE && turns.control->len >= RUNS_TO_DECIDE &&
			   convict(row, signal, signals, &turns)) {
			table_note(check->remarks,
				   "%s of " GROUP_FORMAT " is judged by its runs in turns with %s",
				   row->metric, GROUP_NAME(pair->other), row->base_build);
		}
	}
	return signals != NULL;
}

bool
allow_for_controls(Comparison *check, const GArray *pairs, GError **error)
{
	for (size_t i = 0; i < pairs->len; i++)
		if (needs_control(check, pair_at(pairs, i)) &&
		    !allow_for_control(check, pair_at(pairs, i), error))
			return false;
	return true;
}
