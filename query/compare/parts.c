/* Which parts of the time account for a difference. docs/statistics.md gives the ranking. */
#include "comparison.h"
#include "explain.h"
#include "joint_sides.h"

/* A part matters if its effect is this much of all the time on its clock. */
#define LEAST_EFFECT_PCT 0.3
/* Spikes are what interference makes, so unless they repeat they must show more to come first. */
#define SPIKE_WEIGHT 0.2

typedef struct {
	const JointSides *sides;
	const Table *rows;
	double scales[SIDES]; /* what each side's costs and counts are multiplied by */
} PartReader;

static GArray *
rows_of_side(const PartReader *reader, size_t first, size_t end, Side side)
{
	GArray *rows = integers_new();

	for (size_t row = first; row < end; row++)
		if (integers_contain(reader->sides->runs[side],
				     table_integer(reader->rows, row, "run_id")))
			integers_add(rows, (int64_t)row);
	return rows;
}

/* One for each run of the side. A run that lacks the part spent no time on it. */
static GArray *
amounts_of(const PartReader *reader, const GArray *rows, Side side, const char *column)
{
	GArray *amounts = reals_of_rows(reader->rows, rows, column);

	for (size_t i = 0; i < amounts->len; i++)
		reals_data(amounts)[i] *= reader->scales[side];
	while (amounts->len < reader->sides->runs[side]->len)
		reals_add(amounts, 0);
	return amounts;
}

static void
set_effect(Part *part, double effect_ns)
{
	part->effect_ns = effect_ns;
	part->percent = NAN;
	if (part->cost_ns[SIDE_BASE] > 0)
		part->percent = 100 * effect_ns / part->cost_ns[SIDE_BASE];
}

/* Sets the figures and the p-value of the runs alone. */
static void
measure_part(const PartReader *reader, size_t first, size_t end, Part *part)
{
	Estimate estimates[SIDES];

	for (Side side = 0; side < SIDES; side++) {
		g_autoptr(GArray) rows = rows_of_side(reader, first, end, side);
		g_autoptr(GArray) costs = amounts_of(reader, rows, side, "cost_ns");
		g_autoptr(GArray) calls = amounts_of(reader, rows, side, "calls");
		g_autoptr(GArray) medians = reals_of_rows(reader->rows, rows, "median_ns");

		estimates[side] = estimate_of(costs, NO_HISTORY);
		part->cost_ns[side] = median_of(costs);
		part->calls[side] = median_of(calls);
		part->median_ns[side] = median_of(medians);
	}
	set_effect(part, part->cost_ns[SIDE_OTHER] - part->cost_ns[SIDE_BASE]);
	part->p_value = difference_between(&estimates[SIDE_BASE], &estimates[SIDE_OTHER]).p_value;
}

/* With nothing on one side, nothing was measured there. It is not that everything is new. */
static bool
both_sides_have_rows(const PartReader *reader, size_t first, size_t end)
{
	g_autoptr(GArray) base = rows_of_side(reader, first, end, SIDE_BASE),
			  other = rows_of_side(reader, first, end, SIDE_OTHER);

	return base->len && other->len;
}

static bool
is_wanted(CallClock clock, Clock wanted)
{
	return wanted == CLOCK_EITHER || (wanted == CLOCK_GPU) == (clock == CALL_CLOCK_GPU);
}

static double
median_frames(const JointSides *sides, const Table *counts, Side side)
{
	g_autoptr(GArray) rows =
		rows_of_side(&(PartReader){ sides, counts }, 0, counts->rows, side);
	g_autoptr(GArray) frames = reals_of_rows(counts, rows, "frames");

	return median_of(frames);
}

/* A window on a running application catches more frames the faster they are. */
static bool
scale_to_frames(PartReader *reader, Table *remarks, GError **error)
{
	g_autoptr(Table) counts = joint_sides_query_all(
		reader->sides, "query/compare/explain:frames_in_window", error);

	if (!counts)
		return false;

	double base = median_frames(reader->sides, counts, SIDE_BASE),
	       other = median_frames(reader->sides, counts, SIDE_OTHER);

	if (base > 0 && other > 0 && base != other) {
		reader->scales[SIDE_OTHER] = base / other;
		table_note(
			remarks,
			"the captures have %.0f and %.0f frames, so the second's totals and counts are scaled to the frames of the first",
			base, other);
	}
	return true;
}

static bool
read_calls(const JointSides *sides, Clock wanted, GArray *parts, Table *remarks, GError **error)
{
	bool have_shaders;

	if (!joint_sides_have_shaders(sides, &have_shaders, error))
		return false;

	g_autoptr(Table) rows =
		joint_sides_query_all(sides,
				      have_shaders ? "query/compare/explain:calls"
						   : "query/compare/explain:calls_by_program",
				      error);
	PartReader reader = { sides, rows, { 1, 1 } };

	if (!rows || !scale_to_frames(&reader, remarks, error))
		return false;
	for (size_t first = 0, end; first < rows->rows; first = end) {
		end = table_end_of_group(rows, first, "clock");
		if (!is_wanted(culprit_of_row(rows, first).clock, wanted) ||
		    !both_sides_have_rows(&reader, first, end))
			continue;
		for (size_t row = first, next; row < end; row = next) {
			Part part = { .culprit = culprit_of_row(rows, row) };

			next = table_end_of_group(rows, row, "shader program function phase clock");
			measure_part(&reader, row, next, &part);
			g_array_append_val(parts, part);
		}
	}
	return true;
}

/* Of a side's typical run. */
typedef struct {
	double requests, window_ns;
} TraceSize;

static TraceSize
extent_of(const PartReader *reader, Side side)
{
	g_autoptr(GArray) rows = rows_of_side(reader, 0, reader->rows->rows, side);
	g_autoptr(GArray) requests = reals_of_rows(reader->rows, rows, "calls");
	g_autoptr(GArray) windows = reals_of_rows(reader->rows, rows, "window_ns");

	return (TraceSize){ mean_of(requests) * requests->len / reader->sides->runs[side]->len,
			    median_of(windows) };
}

static void
scale_to_rates(PartReader *reader, Table *remarks)
{
	TraceSize base = extent_of(reader, SIDE_BASE), other = extent_of(reader, SIDE_OTHER);

	if (fabs(other.requests - base.requests) <= SAME_WORK * base.requests ||
	    !(base.window_ns > 0 && other.window_ns > 0))
		return;
	reader->scales[SIDE_OTHER] = base.window_ns / other.window_ns;
	table_note(
		remarks,
		"the traces last %.3g s and %.3g s, so the second's times and counts are scaled to the length of the first",
		base.window_ns / NS_PER_SECOND, other.window_ns / NS_PER_SECOND);
}

static bool
read_requests(const JointSides *sides, GArray *parts, Table *remarks, GError **error)
{
	g_autoptr(Table) rows =
		joint_sides_query_all(sides, "query/compare/explain:requests", error);
	PartReader reader = { sides, rows, { 1, 1 } };

	if (!rows)
		return false;
	if (!both_sides_have_rows(&reader, 0, rows->rows))
		return true;
	scale_to_rates(&reader, remarks);
	for (size_t first = 0, end; first < rows->rows; first = end) {
		Part part = { .culprit = { .program = ABSENT, .clock = CALL_CLOCK_GPU },
			      .engine = intern(table_text(rows, first, "engine")),
			      .process = intern(table_text(rows, first, "process")) };

		end = table_end_of_group(rows, first, "engine process");
		measure_part(&reader, first, end, &part);
		g_array_append_val(parts, part);
	}
	return true;
}

/* Requests are a clock of their own, with one phase. */
#define ACCOUNTS (CALL_CLOCKS + 1)

static size_t
account_of(const Part *part)
{
	return part->culprit.function ? part->culprit.clock : CALL_CLOCKS;
}

static void
weigh_parts(GArray *parts)
{
	double whole_ns[ACCOUNTS][SIDES] = { 0 };

	for (size_t i = 0; i < parts->len; i++) {
		const Part *part = part_at(parts, i);

		for (Side side = 0; side < SIDES; side++)
			whole_ns[account_of(part)][side] += part->cost_ns[side];
	}
	for (size_t i = 0; i < parts->len; i++) {
		Part *part = part_at(parts, i);
		const double *whole = whole_ns[account_of(part)];
		double effect_pct =
			100 * part->effect_ns / fmax(whole[SIDE_BASE], whole[SIDE_OTHER]);

		part->matters = part->call_change || fabs(effect_pct) >= LEAST_EFFECT_PCT;
		part->weight = culprit_weight(&part->culprit, effect_pct);
		if (part->culprit.phase == CALL_PHASE_SPIKES && !part->call_change)
			part->weight *= SPIKE_WEIGHT;
	}
}

static int
compare_changes(const void *a, const void *b)
{
	const CallChange *x = a, *y = b;

	if (!x->event != !y->event)
		return x->event ? -1 : 1;
	return COMPARE(culprit_weight(&y->culprit, y->share_pct),
		       culprit_weight(&x->culprit, x->share_pct));
}

static double
base_cost_of(const GArray *parts, const Culprit *culprit)
{
	double cost_ns = 0;

	for (size_t i = 0; i < parts->len; i++)
		if (culprits_overlap(&part_at(parts, i)->culprit, culprit))
			cost_ns += fmax(part_at(parts, i)->cost_ns[SIDE_BASE], 1);
	return cost_ns;
}

/*
 * The effect is taken from the slower side, since a large factor would magnify the other's noise.
 */
static void
apply_factor(Part *part, double factor)
{
	part->percent = 100 * (factor - 1);
	if (factor > 1)
		part->effect_ns = part->cost_ns[SIDE_OTHER] * (1 - 1 / factor);
	else
		part->effect_ns = part->cost_ns[SIDE_BASE] * (factor - 1);
}

/* A change in some calls of a whole function is shared out among its programs by their cost. */
static void
apply_change(GArray *parts, const CallChange *change, size_t number, double p_value)
{
	double cost_ns = base_cost_of(parts, &change->culprit);

	for (size_t i = 0; i < parts->len; i++) {
		Part *part = part_at(parts, i);

		if (part->call_change || !culprits_overlap(&part->culprit, &change->culprit))
			continue;
		part->call_change = number;
		part->p_value = p_value;
		/* The features do not count calls, so such a change stays as it was measured. */
		if (part->calls[SIDE_BASE] != part->calls[SIDE_OTHER])
			continue;
		if (change->of_all_calls)
			apply_factor(part, 1 + change->difference.percent / 100);
		else
			set_effect(part, change->difference.amount *
						 fmax(part->cost_ns[SIDE_BASE], 1) / cost_ns);
	}
}

/* What is sure when each function is judged against the others comes before all else. */
static bool
apply_call_changes(const Pair *pair, GArray *parts, GError **error)
{
	g_autoptr(Table) policy = track_policy(pair->other->store, error);

	if (!policy)
		return false;

	g_autoptr(GArray) changes = compare_calls_of_pair(pair, policy, false, error);
	g_autoptr(GArray) p_values = reals_new();

	if (!changes)
		return false;
	g_array_sort(changes, compare_changes);
	for (size_t i = 0; i < changes->len; i++)
		reals_add(p_values, g_array_index(changes, CallChange, i).difference.p_value);
	correct_p_values(p_values, 0);
	for (size_t i = 0; i < changes->len; i++) {
		const CallChange *change = &g_array_index(changes, CallChange, i);
		double p_value =
			change->event ? change->difference.p_value : reals_data(p_values)[i];
		Verdict verdict = verdict_of(&change->criteria, &change->difference, p_value);

		if (change->event || verdict == VERDICT_WORSE || verdict == VERDICT_BETTER)
			apply_change(parts, change, i + 1, p_value);
	}
	return true;
}

/* Only the parts that matter are counted as tests. */
static void
correct_own_tests(GArray *parts)
{
	g_autoptr(GArray) p_values = reals_new();
	size_t tests = 0;

	for (size_t i = 0; i < parts->len; i++) {
		const Part *part = part_at(parts, i);

		reals_add(p_values, part->matters && !part->call_change ? part->p_value : NAN);
		tests += part->matters;
	}
	correct_p_values(p_values, 0);
	for (size_t i = 0; i < parts->len; i++) {
		Part *part = part_at(parts, i);

		if (part->matters && !part->call_change)
			part->p_value = reals_data(p_values)[i];
		else if (!part->matters && !isnan(part->p_value))
			part->p_value = fmin(1, part->p_value * (double)MAX(tests, 1));
	}
}

bool
part_is_sure(const Part *part)
{
	return part->call_change || (part->matters && part->p_value < SIGNIFICANCE);
}

typedef struct {
	double all_ns, sure_ns;
} Effects;

/* Noise must not make a sure part look as if it explained only some of the change. */
static void
share_out(GArray *parts)
{
	Effects sums[ACCOUNTS][CALL_PHASES][2] = { 0 };

	for (size_t i = 0; i < parts->len; i++) {
		const Part *part = part_at(parts, i);
		Effects *sum = &sums[account_of(part)][part->culprit.phase][part->effect_ns > 0];

		sum->all_ns += part->effect_ns;
		if (part_is_sure(part))
			sum->sure_ns += part->effect_ns;
	}
	for (size_t i = 0; i < parts->len; i++) {
		Part *part = part_at(parts, i);
		Effects sum = sums[account_of(part)][part->culprit.phase][part->effect_ns > 0];

		part->share_pct =
			100 * part->effect_ns / (part_is_sure(part) ? sum.sure_ns : sum.all_ns);
	}
}

static int
compare_parts(const void *a, const void *b)
{
	const Part *x = a, *y = b;

	if (!x->call_change != !y->call_change)
		return x->call_change ? -1 : 1;
	if (x->call_change != y->call_change)
		return COMPARE(x->call_change, y->call_change);
	if (part_is_sure(x) != part_is_sure(y))
		return part_is_sure(x) ? -1 : 1;
	if (x->matters != y->matters)
		return x->matters ? -1 : 1;
	return COMPARE(y->weight, x->weight);
}

static void
remove_unchanged(GArray *parts)
{
	guint kept = 0;

	for (size_t i = 0; i < parts->len; i++)
		if (part_at(parts, i)->effect_ns != 0)
			*part_at(parts, kept++) = *part_at(parts, i);
	g_array_set_size(parts, kept);
}

GArray *
rank_parts(const Pair *pair, Clock clock, Table *remarks, GError **error)
{
	g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Part));
	g_auto(JointSides) sides = { 0 };

	if (!joint_sides_init(&sides, pair, error) ||
	    !read_calls(&sides, clock, parts, remarks, error))
		return NULL;
	if (parts->len && !apply_call_changes(pair, parts, error))
		return NULL;
	if (is_wanted(CALL_CLOCK_GPU, clock) && !read_requests(&sides, parts, remarks, error))
		return NULL;
	weigh_parts(parts);
	remove_unchanged(parts);
	correct_own_tests(parts);
	share_out(parts);
	g_array_sort(parts, compare_parts);
	return g_steal_pointer(&parts);
}

const char *
cause_of_change(CallPhase phase, double change)
{
	if (phase == CALL_PHASE_SPIKES)
		return change > 0 ? "longer spikes" : "shorter spikes";
	return change > 0 ? "slower calls" : "faster calls";
}

const char *
cause_of_part(const Part *part)
{
	double base_calls = part->calls[SIDE_BASE], calls = part->calls[SIDE_OTHER];

	if (base_calls == 0 || calls == 0)
		return calls > 0 ? "new" : "gone";

	double by_count = (calls - base_calls) * part->cost_ns[SIDE_BASE] / base_calls;
	bool is_count =
		by_count * part->effect_ns > 0 && fabs(by_count) > fabs(part->effect_ns - by_count);

	if (!part->culprit.function && is_count)
		return calls > base_calls ? "more requests" : "fewer requests";
	if (!part->culprit.function)
		return part->effect_ns > 0 ? "slower requests" : "faster requests";
	if (is_count)
		return calls > base_calls ? "more calls" : "fewer calls";
	return cause_of_change(part->culprit.phase, part->effect_ns);
}
