/*
 * A level from other days knows nothing of today's machine. Runs of the base that were made in
 * turns with the build's do, and are a control for what looks worse.
 */
#include "gate.h"

#include "framehouse/bisection.h"
#include "framehouse/signals.h"

/* A control of so many runs can put a verdict in doubt, and one of the second number can end it. */
#define RUNS_TO_DOUBT 3
#define RUNS_TO_ACQUIT 6
/* Of a change that is the build's, at least this much is left against the control. */
#define SHARE_LEFT 0.5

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

static bool
control_moved_too(const Compared *row, const GArray *signals, const Turns *turns)
{
	g_autoptr(GHashTable) places = integers_index(turns->runs);

	for (size_t i = 0; i < signals->len; i++) {
		const Signal *signal = &g_array_index(signals, Signal, i);

		if (signal->metric != row->metric || !signal->is_logarithm)
			continue;

		double left = mean_of_runs(signal, places, turns->latest) -
			      mean_of_runs(signal, places, turns->control);

		return left / log1p(row->difference.percent / 100) < SHARE_LEFT;
	}
	return false;
}

static bool
control_can_speak_on(const Compared *row, const Pair *pair)
{
	return row->setup == pair->other->setup && (row->verdict == VERDICT_WORSE || row->doubt) &&
	       !row->criteria.exact && !row->must_be_proven && !row->event;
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

		if (!control_can_speak_on(row, pair) || !control_moved_too(row, signals, &turns))
			continue;
		row->verdict = VERDICT_INCONCLUSIVE;
		row->doubt = turns.control->len < RUNS_TO_ACQUIT ? DOUBT_FEW_RUNS : DOUBT_NONE;
		table_note(check->remarks,
			   "%s was run again, and " GROUP_FORMAT " has moved there too",
			   row->base_build, GROUP_NAME(pair->other));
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
