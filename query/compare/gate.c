/* docs/statistics.md gives these rules. */
#include "gate.h"

#include "shift.h"

#include "framehouse/siblings.h"

/* A change for the worse is suspicious if its corrected p-value is under this. */
#define SUSPICION 0.5
/* Where the noise is unknown or wide, so is one of this size. */
#define LARGE_PCT 10
#define VERY_LARGE_PCT 100
/* A change in calls that is not suspicious is still a hint from this culprit_weight() on. */
#define LEAST_HINT_WEIGHT 0.5
/* A smaller move of all workloads explains nothing. A machine is seldom slower than the second. */
#define LEAST_SHIFT 1.02
#define MOST_MODEST_SHIFT 1.5

static bool
is_for_the_worse(const Compared *row)
{
	return direction_of(row->difference.amount, row->criteria.better) == DIRECTION_WORSE;
}

/*
 * The larger value over the smaller, so that a rate that halves is as large as a time that doubles.
 */
static double
size_pct(const Compared *row)
{
	if (row->base_value > 0 && row->value > 0)
		return 100 * expm1(fabs(log(row->value / row->base_value)));
	return isnan(row->difference.percent) ? INFINITY : fabs(row->difference.percent);
}

static bool
is_suspicious(const Compared *row)
{
	if (row->must_be_proven)
		return may_be_worse(&row->criteria, &row->difference);
	if (!is_for_the_worse(row) || size_pct(row) < row->criteria.threshold_pct)
		return false;
	if (isnan(row->p_value))
		return size_pct(row) >= LARGE_PCT;
	/* Without a history, two or three runs a side prove little however large the change. */
	if (!row->difference.borrowed && (row->leads || !row->of_replay) && row->base_value > 0 &&
	    size_pct(row) >= VERY_LARGE_PCT)
		return true;
	return row->p_value < SUSPICION;
}

/* A noisy history hides changes far above the threshold, which runs in turns would show. */
static bool
is_hint(const Compared *row)
{
	return row->culprit.function && row->culprit.phase == CALL_PHASE_STEADY &&
	       is_for_the_worse(row) && size_pct(row) >= row->criteria.threshold_pct &&
	       row->weight >= LEAST_HINT_WEIGHT;
}

/* With any number of runs, would a change of this size be sure, or be shown to be small enough? */
static bool
can_repeating_help(const Compared *row, double critical)
{
	double size = log1p(size_pct(row) / 100),
	       threshold = log1p(row->criteria.threshold_pct / 100);
	double beyond = is_for_the_worse(row) ? size : -size;

	if (!(row->least_error > 0) || beyond >= fmax(critical * row->least_error, threshold))
		return true;
	return row->must_be_proven &&
	       beyond + student_critical_value(SIGNIFICANCE, row->difference.freedom) *
				       row->least_error <
		       threshold;
}

static void
find_doubts(Comparison *check, size_t tests)
{
	double freedom = NAN, critical = NAN;

	for (size_t i = 0; i < check->rows->len; i++) {
		Compared *row = compared_at(check, i);

		if (!isnan(row->difference.freedom) && row->difference.freedom != freedom) {
			freedom = row->difference.freedom;
			critical = student_critical_value(SIGNIFICANCE / (double)MAX(tests, 1),
							  freedom);
		}
		if (!isnan(row->p_value) && !isnan(row->difference.error))
			row->detectable_pct = fmax(100 * expm1(critical * row->difference.error),
						   row->criteria.threshold_pct);
		if (row->verdict != VERDICT_INCONCLUSIVE)
			continue;
		if (is_suspicious(row))
			row->doubt = can_repeating_help(row, critical) ? DOUBT_FEW_RUNS
								       : DOUBT_BUILD_NOISE;
		else
			row->is_hint = is_hint(row);
	}
}

/* A slower machine changes no count, and no function alone. */
static bool
could_be_the_machine(const Compared *row)
{
	return !row->criteria.exact && !row->culprit.function &&
	       (row->verdict == VERDICT_WORSE || row->doubt);
}

static double
worsening_of(const Compared *row)
{
	return log1p(size_pct(row) / 100) * (is_for_the_worse(row) ? 1 : -1);
}

/*
 * All of a replay's totals follow the machine's speed, and a dozen of them give chance a dozen
 * tries. So one that only follows the cost says no more than the cost does.
 */
static void
silence_echoes(Comparison *check)
{
	g_autoptr(GHashTable) leads = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < check->rows->len; i++)
		if (compared_at(check, i)->of_replay && compared_at(check, i)->leads)
			g_hash_table_insert(leads, GSIZE_TO_POINTER(compared_at(check, i)->setup),
					    compared_at(check, i));
	for (size_t i = 0; i < check->rows->len; i++) {
		Compared *row = compared_at(check, i);
		const Compared *lead = g_hash_table_lookup(leads, GSIZE_TO_POINTER(row->setup));

		if (!lead || lead == row || lead->verdict == VERDICT_WORSE || row->must_be_proven ||
		    !could_be_the_machine(row) ||
		    !moves_along(worsening_of(lead), worsening_of(row)))
			continue;
		row->doubt = row->verdict == VERDICT_WORSE ? DOUBT_BUILD_NOISE : DOUBT_NONE;
		row->verdict = VERDICT_INCONCLUSIVE;
	}
}

/* The setups that moved much further than their device. */
static GArray *
setups_beyond(const Comparison *check, const char *device, double shift)
{
	GArray *setups = integers_new();

	for (size_t i = 0; i < check->rows->len; i++) {
		const Compared *row = compared_at(check, i);

		if (row->leads && row->labels.text[LABEL_DEVICE] == device &&
		    !is_within_shift(worsening_of(row), row->difference.error, shift))
			integers_add(setups, row->setup);
	}
	integers_make_set(setups);
	return setups;
}

/* The rows that a shift of @device may explain. */
static GPtrArray *
rows_in_shift(const Comparison *check, const char *device, double shift)
{
	g_autoptr(GArray) beyond = setups_beyond(check, device, shift);
	GPtrArray *rows = g_ptr_array_new();

	for (size_t i = 0; i < check->rows->len; i++) {
		Compared *row = compared_at(check, i);

		if (row->labels.text[LABEL_DEVICE] == device && could_be_the_machine(row) &&
		    !integers_contain(beyond, row->setup))
			g_ptr_array_add(rows, row);
	}
	return rows;
}

static bool
allow_for_shift(Comparison *check, const ShiftSides *sides, GHashTable *changes, const char *device,
		GError **error)
{
	double shift = common_change_of(changes, device);

	if (shift < log(LEAST_SHIFT))
		return true;

	g_autoptr(GPtrArray) rows = rows_in_shift(check, device, shift);
	g_autoptr(GString) evidence = g_string_new(NULL);
	ShiftCause cause;

	if (!rows->len)
		return true;
	if (!weigh_shift(sides, changes, device, shift, &cause, evidence, error))
		return false;
	table_note(check->remarks, "all workloads on %s are about %.0f%% worse; %s", device,
		   100 * expm1(shift), evidence->str);
	if (cause == SHIFT_OF_BUILD ||
	    (cause == SHIFT_UNEXPLAINED && shift > log(MOST_MODEST_SHIFT)))
		return true;
	for (size_t i = 0; i < rows->len; i++) {
		Compared *row = rows->pdata[i];

		row->verdict = VERDICT_INCONCLUSIVE;
		row->doubt = cause == SHIFT_OF_MACHINE ? DOUBT_NONE : DOUBT_DEVICE_SHIFT;
	}
	return true;
}

static GHashTable *
troubled_setups(const Comparison *check)
{
	GHashTable *setups = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < check->rows->len; i++)
		if (could_be_the_machine(compared_at(check, i)))
			g_hash_table_add(setups, GSIZE_TO_POINTER(compared_at(check, i)->setup));
	return setups;
}

/* Each device is judged between the builds of its first setup that is in trouble. */
static bool
allow_for_shifts(Comparison *check, const GArray *pairs, bool against_level, GError **error)
{
	g_autoptr(GHashTable) troubled = troubled_setups(check),
			      devices = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) changes = NULL;
	ShiftSides sides = { .against_level = against_level };

	for (size_t i = 0; i < pairs->len; i++) {
		const Pair *pair = pair_at(pairs, i);
		const char *device = pair->other->labels.text[LABEL_DEVICE];

		if (!is_one_setup(pair) ||
		    !g_hash_table_contains(troubled, GSIZE_TO_POINTER(pair->other->setup)) ||
		    !g_hash_table_add(devices, (char *)device))
			continue;
		if (!changes || sides.base_build != pair->base->build) {
			sides = (ShiftSides){ pair->other->store, pair->base->build,
					      pair->other->build, against_level };
			g_clear_pointer(&changes, g_hash_table_unref);
			changes = read_common_changes(&sides, error);
		}
		if (!changes || !allow_for_shift(check, &sides, changes, device, error))
			return false;
	}
	return true;
}

CheckOutcome
check_outcome(const Comparison *check)
{
	CheckOutcome outcome = CHECK_PASSED;

	for (size_t i = 0; i < check->rows->len; i++) {
		const Compared *row = compared_at(check, i);

		if (row->verdict == VERDICT_WORSE)
			return CHECK_REGRESSED;
		if (row->verdict == VERDICT_FAILED || row->verdict == VERDICT_MISSING)
			outcome = CHECK_INCOMPLETE;
		else if (row->doubt && outcome == CHECK_PASSED)
			outcome = CHECK_UNDECIDED;
	}
	return outcome;
}

static void
note_doubts(Comparison *check)
{
	for (size_t i = 0; i < check->rows->len; i++) {
		Doubt doubt = compared_at(check, i)->doubt;

		if (doubt == DOUBT_FEW_RUNS)
			table_note(check->remarks,
				   "where the doubt is few runs, more repetitions can decide");
		else if (doubt == DOUBT_BUILD_NOISE)
			table_note(
				check->remarks,
				"where the doubt is build noise, more repetitions cannot decide, since whole builds scatter that much; later builds can");
	}
}

/*
 * A pass says only that nothing is suspicious, so it must say how small a change it would have
 * seen.
 */
static void
note_sensitivity(Comparison *check)
{
	g_autoptr(GArray) totals = reals_new(), calls = reals_new();

	for (size_t i = 0; i < check->rows->len; i++) {
		const Compared *row = compared_at(check, i);

		if (isfinite(row->detectable_pct))
			reals_add(row->culprit.function ? calls : totals, row->detectable_pct);
	}
	if (totals->len)
		table_note(check->remarks,
			   "it would typically have seen a change of %.1f%% in a total",
			   median_of(totals));
	if (calls->len)
		table_note(
			check->remarks,
			"it would typically have seen a change of %.1f%% in one function or program",
			median_of(calls));
	if (!totals->len && !calls->len)
		table_note(
			check->remarks,
			"the noise is unknown, so it could see only changes in counts, and suspect those of %d%% or more",
			LARGE_PCT);
}

bool
judge_check(Comparison *check, const GArray *pairs, bool against_level, GError **error)
{
	find_doubts(check, judge_comparison(check));
	if (!allow_for_shifts(check, pairs, against_level, error) ||
	    !allow_for_controls(check, pairs, error))
		return false;
	silence_echoes(check);
	rank_comparison(check);
	note_doubts(check);
	if (check_outcome(check) <= CHECK_UNDECIDED)
		note_sensitivity(check);
	return true;
}
