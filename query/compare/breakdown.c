/* Two selections' total times by function, program, frame, shader or label. */
#include "explain.h"
#include "joint_sides.h"
#include "statistics.h"

/* The columns of one quantity, in the statements and in the result. */
typedef struct {
	const char *sides[SIDES], *ratio, *difference;
} Quantity;

static const Quantity counts = { { "base_calls", "calls" } };
static const Quantity times[] = {
	[CLOCK_CPU] = { { "base_cpu_ns", "cpu_ns" }, "cpu_ratio", "cpu_difference_ns" },
	[CLOCK_GPU] = { { "base_gpu_ns", "gpu_ns" }, "gpu_ratio", "gpu_difference_ns" },
	[CLOCK_WALL] = { { "base_duration_ns", "duration_ns" },
			 "duration_ratio",
			 "duration_difference_ns" },
};

static const struct {
	const char *key, *statement;
	const char *source; /* what has such rows */
	Clock last_clock;
	bool one_sided; /* each row of the statement is of one run, not of two */
} kinds[] = {
	[BREAKDOWN_FUNCTION] = { "function", "query/compare/breakdown:function",
				 "a glretrace profile or GPU work", CLOCK_GPU },
	[BREAKDOWN_PROGRAM] = { "program", "query/compare/breakdown:program", "a glretrace profile",
				CLOCK_GPU },
	[BREAKDOWN_FRAME] = { "frame", "query/compare/breakdown:frame",
			      "a glretrace profile or a frame log", CLOCK_WALL, true },
	[BREAKDOWN_SHADER] = { "shader", "query/compare/breakdown:shader",
			       "a glretrace profile or GPU work with shaders", CLOCK_GPU, true },
	[BREAKDOWN_LABEL] = { "label", "query/compare/breakdown:label", "GPU work with labels",
			      CLOCK_GPU, true },
};

static Table *
breakdown_new(Breakdown by)
{
	Table *table = table_new(SETUP_COLUMNS);

	table_add_column(table, kinds[by].key);
	for (Side side = 0; side < SIDES; side++)
		table_add_column(table, counts.sides[side]);
	for (Clock clock = CLOCK_CPU; clock <= kinds[by].last_clock; clock++) {
		for (Side side = 0; side < SIDES; side++)
			table_add_column(table, times[clock].sides[side]);
		table_add_column(table, times[clock].ratio);
		table_add_column(table, times[clock].difference);
	}
	return table;
}

/* The rows of one key that speak for each side: one for each of its runs that has the key. */
typedef struct {
	const Table *table;
	Breakdown by;
	const JointSides *sides;
	GArray *rows[SIDES];
} KeyRows;

static bool
speaks_for(const KeyRows *key, size_t row, Side side)
{
	static const char *const run_columns[] = { "base_run_id", "run_id" };
	Side opposite = side == SIDE_BASE ? SIDE_OTHER : SIDE_BASE;

	if (kinds[key->by].one_sided)
		return !table_cell(key->table, row, run_columns[side])->null;
	return table_integer(key->table, row, run_columns[opposite]) ==
		       integer_at(key->sides->runs[opposite], 0) &&
	       table_integer(key->table, row, counts.sides[side]) > 0;
}

static void
find_rows(KeyRows *key, size_t first, size_t end)
{
	for (Side side = 0; side < SIDES; side++) {
		g_array_set_size(key->rows[side], 0);
		for (size_t row = first; row < end; row++)
			if (speaks_for(key, row, side))
				integers_add(key->rows[side], (int64_t)row);
	}
}

/* A function that a run never calls takes no time there. A frame that it lacks is unknown. */
static double
median_of_side(const KeyRows *key, const Quantity *quantity, Side side)
{
	g_autoptr(GArray) values =
		reals_of_rows(key->table, key->rows[side], quantity->sides[side]);

	for (size_t i = key->rows[side]->len;
	     key->by != BREAKDOWN_FRAME && i < key->sides->runs[side]->len; i++)
		reals_add(values, 0);
	return median_of(values);
}

static void
add_figures(Table *table, size_t row, const KeyRows *key)
{
	bool in_base = key->rows[SIDE_BASE]->len > 0, in_other = key->rows[SIDE_OTHER]->len > 0;

	for (Side side = 0; side < SIDES; side++)
		table_set(table, row, counts.sides[side],
			  real_value(median_of_side(key, &counts, side)));
	for (Clock clock = CLOCK_CPU; clock <= kinds[key->by].last_clock; clock++) {
		const Quantity *time = &times[clock];
		double base = median_of_side(key, time, SIDE_BASE),
		       other = median_of_side(key, time, SIDE_OTHER);

		table_set(table, row, time->sides[SIDE_BASE], real_value(in_base ? base : NAN));
		table_set(table, row, time->sides[SIDE_OTHER], real_value(in_other ? other : NAN));
		table_set(table, row, time->ratio,
			  real_value(base > 0 && in_other ? other / base : NAN));
		table_set(table, row, time->difference, real_value(other - base));
	}
}

/* With nothing on one side, nothing was measured there. It is not that everything is new. */
static bool
both_sides_have_rows(KeyRows *key)
{
	find_rows(key, 0, key->table->rows);
	return key->rows[SIDE_BASE]->len && key->rows[SIDE_OTHER]->len;
}

static bool
add_pair(Table *table, const Pair *pair, Breakdown by, const GRegex *pattern, GError **error)
{
	g_auto(JointSides) sides = { 0 };
	bool have_shaders = false;

	if (!joint_sides_init(&sides, pair, error) ||
	    (by == BREAKDOWN_SHADER && !joint_sides_have_shaders(&sides, &have_shaders, error)))
		return false;
	if (by == BREAKDOWN_SHADER && !have_shaders) {
		if (pair->other->has_calls)
			table_note(table,
				   GROUP_FORMAT " has runs that no stored trace is applied to",
				   GROUP_NAME(pair->other));
		else if (is_of_statistics(pair))
			table_note(table,
				   "for the compilers' statistics, select mode=" STATISTICS_MODE);
		return true;
	}

	g_autoptr(Table) rows = joint_sides_query(&sides, kinds[by].statement, error);
	g_autoptr(GArray) of_base = integers_new(), of_other = integers_new();
	KeyRows key = { rows, by, &sides, { of_base, of_other } };

	if (!rows)
		return false;
	if (!both_sides_have_rows(&key))
		return true;
	for (size_t first = 0, end; first < rows->rows; first = end) {
		const char *function = table_text(rows, first, "key");

		end = table_end_of_group(rows, first, "key");
		if (function && pattern && !g_regex_match(pattern, function, 0, NULL))
			continue;

		size_t row = add_setup_row(table, pair->other);

		find_rows(&key, first, end);
		table_set(table, row, kinds[by].key, *table_cell(rows, first, "key"));
		add_figures(table, row, &key);
	}
	return true;
}

Table *
frames_side_by_side(const Pair *pair, GError **error)
{
	g_autoptr(Table) table = breakdown_new(BREAKDOWN_FRAME);

	return add_pair(table, pair, BREAKDOWN_FRAME, NULL, error) ? g_steal_pointer(&table) : NULL;
}

Clock
first_clock_with_times(const Table *breakdown)
{
	for (Clock clock = CLOCK_CPU; clock < CLOCK_WALL; clock++)
		for (size_t row = 0; row < breakdown->rows; row++)
			if (!table_cell(breakdown, row, times[clock].difference)->null)
				return clock;
	return CLOCK_WALL;
}

double
breakdown_time(const Table *breakdown, size_t row, Clock clock, Side side)
{
	return table_real(breakdown, row, times[clock].sides[side]);
}

static void
rank_by_difference(Table *table, Clock clock)
{
	g_autofree double *sizes = g_new(double, table->rows);

	for (size_t row = 0; row < table->rows; row++)
		sizes[row] = fabs(table_real(table, row, times[clock].difference));
	table_rank(table, sizes);
}

static bool
has_only_statistics(const GArray *pairs)
{
	bool has_any = false;

	for (size_t i = 0; i < pairs->len; i++) {
		if (has_profile(pair_at(pairs, i)->other))
			return false;
		has_any |= is_of_statistics(pair_at(pairs, i));
	}
	return has_any;
}

static Table *
statistics_side_by_side(const GArray *pairs, const GRegex *pattern, const Table *remarks,
			GError **error)
{
	g_autoptr(Table) table = table_new(STATISTICS_COLUMNS);

	table_take_remarks(table, remarks);
	for (size_t i = 0; i < pairs->len; i++)
		if (is_of_statistics(pair_at(pairs, i)) &&
		    !add_changed_statistics(table, pair_at(pairs, i), pattern, error))
			return NULL;
	if (!table->rows)
		table_note(table, "no shader's statistics have changed");
	rank_changed_statistics(table);
	return g_steal_pointer(&table);
}

Table *
query_breakdown(const Selection *base, const Selection *other, Breakdown by, Clock clock,
		const char *pattern, GError **error)
{
	g_autoptr(Table) table = breakdown_new(by);
	g_autoptr(GRegex) regex = pattern_new(pattern, error);

	if (!regex)
		return NULL;

	g_autoptr(Pairing) pairing = pairing_for_comparison(base, other, table, error);

	if (!pairing)
		return NULL;
	if (by == BREAKDOWN_SHADER && has_only_statistics(pairing->pairs))
		return statistics_side_by_side(pairing->pairs, regex, table, error);
	for (size_t i = 0; i < pairing->pairs->len; i++)
		if (!add_pair(table, pair_at(pairing->pairs, i), by,
			      by == BREAKDOWN_FUNCTION ? regex : NULL, error))
			return NULL;
	if (!table->rows)
		table_note(table, "there is no %s to compare; that takes %s on each side",
			   kinds[by].key, kinds[by].source);
	if (clock == CLOCK_EITHER)
		clock = first_clock_with_times(table);
	if (clock <= kinds[by].last_clock)
		rank_by_difference(table, clock);
	return g_steal_pointer(&table);
}
