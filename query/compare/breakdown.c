/* Two selections' total times by function, program or frame. */
#include "side_by_side.h"

#include "framehouse/stats.h"

static const char *const keys[] = { "function", "program", "frame" };
static const char *const clocks[] = {
	[CLOCK_CPU] = "cpu", [CLOCK_GPU] = "gpu", [CLOCK_WALL] = "duration"
};

static void
add_match(Table *table, const SideBySide *sides, const Match *match, Breakdown by)
{
	/* A function that one side never calls takes no time there; a frame that it lacks is
	 * unknown. */
	double lacking = by == BREAKDOWN_FRAME ? NAN : 0;
	size_t row = add_setup_row(table, sides->pair->other);

	table_set(table, row, keys[by], *match_key(sides, match, keys[by]));
	table_set(table, row, "base_calls",
		  real_value(match_median(sides, match, 0, "calls", lacking)));
	table_set(table, row, "calls", real_value(match_median(sides, match, 1, "calls", lacking)));
	for (Clock clock = CLOCK_CPU; clock <= (by == BREAKDOWN_FRAME ? CLOCK_WALL : CLOCK_GPU);
	     clock++) {
		const char *column = intern_printf("%s_ns", clocks[clock]);
		double base = match_median(sides, match, 0, column, lacking),
		       other = match_median(sides, match, 1, column, lacking);

		table_set(table, row, intern_printf("base_%s", column),
			  real_value(match->rows[0]->len ? base : NAN));
		table_set(table, row, column, real_value(match->rows[1]->len ? other : NAN));
		table_set(table, row, intern_printf("%s_ratio", clocks[clock]),
			  real_value(base > 0 && match->rows[1]->len ? other / base : NAN));
		table_set(table, row, intern_printf("%s_difference_ns", clocks[clock]),
			  real_value(other - base));
	}
}

static void
rank_by_difference(Table *table, Clock wanted, Clock last)
{
	for (Clock clock = wanted == CLOCK_EITHER ? CLOCK_CPU : wanted; clock <= last; clock++) {
		g_autoptr(GArray) sizes = reals_new();
		bool any = false;

		for (size_t row = 0; row < table->rows; row++) {
			reals_add(sizes, fabs(table_real(table, row,
							 intern_printf("%s_difference_ns",
								       clocks[clock]))));
			any |= !isnan(reals_data(sizes)[row]);
		}
		if (any || wanted != CLOCK_EITHER) {
			table_rank(table, reals_data(sizes));
			return;
		}
	}
}

Table *
query_breakdown(const Selection *base, const Selection *other, Breakdown by, Clock clock,
		const char *pattern, GError **error)
{
	g_autofree char *columns = g_strdup_printf(
		SETUP_COLUMNS
		" %s base_calls calls base_cpu_ns cpu_ns cpu_ratio cpu_difference_ns base_gpu_ns gpu_ns gpu_ratio gpu_difference_ns%s",
		keys[by],
		by == BREAKDOWN_FRAME
			? " base_duration_ns duration_ns duration_ratio duration_difference_ns"
			: "");
	g_autoptr(Table) table = table_new(columns);
	g_autoptr(GRegex) regex = pattern_new(pattern, error);
	g_autoptr(Pairing) pairing =
		regex ? pairing_for_comparison(base, other, table, error) : NULL;

	for (size_t i = 0; pairing && i < pairing->pairs->len; i++) {
		g_autoptr(SideBySide) sides = side_by_side_read(
			&g_array_index(pairing->pairs, Pair, i),
			intern_printf("query/compare/breakdown:%s", keys[by]), keys[by], error);

		if (!sides)
			return NULL;
		for (size_t j = 0; j < sides->matches->len; j++) {
			const char *function =
				value_text(match_key(sides, sides->matches->pdata[j], keys[by]));

			if (!function || g_regex_match(regex, function, 0, NULL))
				add_match(table, sides, sides->matches->pdata[j], by);
		}
	}
	if (!pairing)
		return NULL;
	if (!table->rows)
		table_note(
			table,
			"there is no %s to compare; that takes a glretrace profile%s on each side",
			keys[by], by == BREAKDOWN_FRAME ? " or a frame log" : "");
	rank_by_difference(table, clock, by == BREAKDOWN_FRAME ? CLOCK_WALL : CLOCK_GPU);
	table_hide_constant(table, SETUP_COLUMNS);
	table_hide_empty(table);
	return g_steal_pointer(&table);
}
