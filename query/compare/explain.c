/* Which functions and programs account for a difference. docs/statistics.md gives the ranking. */
#include "explain.h"

#include "side_by_side.h"

#include "framehouse/stats.h"

/* Beside the largest relative change, one this much smaller is taken for its side effect. */
#define SIDE_EFFECT 0.2
#define LEAST_CHANGE 0.01

/* One kind of time, whose rows are ranked among themselves. */
typedef struct {
	const char *clock, *phase;
	const char *cost, *calls, *median; /* columns of the statement */
} Section;

static const Section call_sections[] = {
	{ "cpu", "steady", "cpu_steady_ns", "cpu_calls", "cpu_median_ns" },
	{ "cpu", "start-up", "cpu_startup_ns", "cpu_startup_calls", NULL },
	{ "cpu", "spikes", "cpu_spikes_ns", "cpu_calls", NULL },
	{ "gpu", "steady", "gpu_steady_ns", "gpu_calls", "gpu_median_ns" },
	{ "gpu", "start-up", "gpu_startup_ns", "gpu_startup_calls", NULL },
	{ "gpu", "spikes", "gpu_spikes_ns", "gpu_calls", NULL },
};

static const Section engine_section = { "gpu", "requests", "gpu_ns", "requests", NULL };

typedef struct {
	const Section *section;
	const SideBySide *sides;
	double base_ns, difference_ns;
	double relative; /* 0 unless every run of one side lies beyond every run of the other */
	bool changed;
} Total;

static GArray *
totals_of_runs(const Table *rows, const char *column)
{
	g_autoptr(GHashTable) by_run = rows_by_run(rows);
	g_autoptr(GList) runs = g_hash_table_get_values(by_run);
	GArray *totals = reals_new();

	for (const GList *run = runs; run; run = run->next) {
		const GArray *numbers = run->data;
		double total = NAN;

		for (size_t i = 0; i < numbers->len; i++) {
			double ns = table_real(rows, (size_t)integer_at(numbers, i), column);

			total = isnan(total) ? ns : total + (isnan(ns) ? 0 : ns);
		}
		if (!isnan(total))
			reals_add(totals, total);
	}
	reals_sort(totals);
	return totals;
}

static bool
is_spikes(const Total *total)
{
	return same_text(total->section->phase, "spikes");
}

static void
add_total(GArray *totals, const Section *section, const SideBySide *sides)
{
	g_autoptr(GArray) base = totals_of_runs(sides->rows[0], section->cost),
			  other = totals_of_runs(sides->rows[1], section->cost);
	Total total = { section, sides, quantile_of_sorted(base, 0.5) };
	bool apart = quantile_of_sorted(other, 0) > quantile_of_sorted(base, 1) ||
		     quantile_of_sorted(other, 1) < quantile_of_sorted(base, 0);
	double whole_ns = fabs(total.base_ns);

	if (!base->len || !other->len)
		return;
	total.difference_ns = quantile_of_sorted(other, 0.5) - total.base_ns;
	/* Spikes may be next to nothing, so they are set against all the time of their clock. */
	for (size_t i = 0; is_spikes(&total) && i < totals->len; i++)
		if (same_text(g_array_index(totals, Total, i).section->clock, section->clock))
			whole_ns += g_array_index(totals, Total, i).base_ns;
	total.relative =
		apart ? fabs(total.difference_ns) / fmax(whole_ns, whole_ns + total.difference_ns)
		      : 0;
	g_array_append_val(totals, total);
}

static int
compare_totals(const void *a, const void *b)
{
	const Total *x = a, *y = b;
	int clocks = strcmp(x->section->clock, y->section->clock);

	if (x->changed != y->changed)
		return y->changed - x->changed;
	if (clocks)
		return clocks;
	if (is_spikes(x) != is_spikes(y))
		return is_spikes(x) - is_spikes(y);
	return x->changed ? (fabs(x->difference_ns) < fabs(y->difference_ns)) -
				    (fabs(x->difference_ns) > fabs(y->difference_ns))
			  : 0;
}

static void
order_totals(GArray *totals)
{
	double largest = 0;

	for (size_t i = 0; i < totals->len; i++)
		largest = fmax(largest, g_array_index(totals, Total, i).relative);
	for (size_t i = 0; i < totals->len; i++)
		g_array_index(totals, Total, i).changed =
			g_array_index(totals, Total, i).relative >=
			fmax(LEAST_CHANGE, SIDE_EFFECT * largest);
	g_array_sort(totals, compare_totals);
}

static const char *
cause_of(const Table *table, size_t row, const char *things)
{
	double base_calls = table_real(table, row, "base_calls"),
	       calls = table_real(table, row, "calls");
	double difference = table_real(table, row, "difference_ns");
	double by_count =
		(calls - base_calls) * table_real(table, row, "base_cost_ns") / base_calls;

	if (base_calls == 0 || calls == 0)
		return calls > 0 ? "new" : "gone";
	if (fabs(by_count) > fabs(difference - by_count))
		return intern_printf("%s %s", calls > base_calls ? "more" : "fewer", things);
	if (same_text(table_text(table, row, "phase"), "spikes"))
		return difference > 0 ? "longer spikes" : "shorter spikes";
	return intern_printf("%s %s", difference > 0 ? "slower" : "faster", things);
}

static double
cost_of(const SideBySide *sides, const Match *match, int side, const char *column)
{
	double ns = match_median(sides, match, side, column, 0);

	return isnan(ns) ? 0 : ns;
}

static void
add_match(Table *rows, const Total *total, const Match *match)
{
	static const char *const keys[] = { "function", "program", "engine", "process" };
	const Section *section = total->section;
	const SideBySide *sides = total->sides;
	double base_ns = cost_of(sides, match, 0, section->cost),
	       ns = cost_of(sides, match, 1, section->cost);

	if (base_ns == ns)
		return;

	size_t row = add_setup_row(rows, sides->pair->other);

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (table_find_column(sides->rows[0], keys[i]) >= 0)
			table_set(rows, row, keys[i], *match_key(sides, match, keys[i]));
	table_set(rows, row, "clock", text_value(section->clock));
	table_set(rows, row, "phase", text_value(section->phase));
	table_set(rows, row, "base_cost_ns", real_value(base_ns));
	table_set(rows, row, "cost_ns", real_value(ns));
	table_set(rows, row, "difference_ns", real_value(ns - base_ns));
	table_set(rows, row, "base_calls",
		  real_value(match_median(sides, match, 0, section->calls, 0)));
	table_set(rows, row, "calls", real_value(match_median(sides, match, 1, section->calls, 0)));
	if (section->median) {
		table_set(rows, row, "base_median_ns",
			  real_value(match_median(sides, match, 0, section->median, NAN)));
		table_set(rows, row, "median_ns",
			  real_value(match_median(sides, match, 1, section->median, NAN)));
	}
	table_set(
		rows, row, "cause",
		text_value(cause_of(rows, row, section == &engine_section ? "requests" : "calls")));
}

void
rank_by_share(Table *rows)
{
	double whole_ns = 0;

	for (size_t row = 0; row < rows->rows; row++)
		whole_ns += table_real(rows, row, "difference_ns");
	for (size_t row = 0; row < rows->rows && whole_ns != 0; row++)
		table_set(rows, row, "share_pct",
			  real_value(100 * table_real(rows, row, "difference_ns") / whole_ns));
	table_rank_by(rows, whole_ns != 0 ? "share_pct" : "difference_ns");
}

static void
add_section(Table *table, const Total *total, const GRegex *pattern)
{
	g_autoptr(Table) rows = table_new(EXPLANATION_COLUMNS);

	for (size_t i = 0; i < total->sides->matches->len; i++)
		add_match(rows, total, total->sides->matches->pdata[i]);
	rank_by_share(rows);
	for (size_t row = 0; row < rows->rows; row++) {
		const char *function = table_text(rows, row, "function");

		table_set(rows, row, "clear", integer_value(total->changed));
		if (!pattern || (function && g_regex_match(pattern, function, 0, NULL)))
			table_add_row(table, table_row(rows, row));
	}
}

Table *
explain_pair(const Pair *pair, Clock clock, const GRegex *pattern, GError **error)
{
	g_autoptr(SideBySide) calls =
		side_by_side_read(pair, "query/compare/explain:pairs", "function program", error);
	g_autoptr(SideBySide) engines =
		calls ? side_by_side_read(pair, "query/compare/explain:engines", "engine process",
					  error)
		      : NULL;
	g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(Total));

	if (!engines)
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(call_sections); i++)
		if (clock == CLOCK_EITHER ||
		    same_text(call_sections[i].clock, clock == CLOCK_GPU ? "gpu" : "cpu"))
			add_total(totals, &call_sections[i], calls);
	if (clock != CLOCK_CPU)
		add_total(totals, &engine_section, engines);
	order_totals(totals);

	Table *table = table_new(EXPLANATION_COLUMNS);

	for (size_t i = 0; i < totals->len; i++)
		add_section(table, &g_array_index(totals, Total, i), pattern);
	return table;
}

static bool
starts_section(const Table *part, size_t row)
{
	return row > 0 && table_find_column(part, "phase") >= 0 &&
	       !(same_text(table_text(part, row, "clock"), table_text(part, row - 1, "clock")) &&
		 same_text(table_text(part, row, "phase"), table_text(part, row - 1, "phase")));
}

/* With a limit, keeps so many rows of the first section and of each that changed clearly. */
static void
append_rows(Table *table, const Table *part, int64_t limit)
{
	bool sectioned = table_find_column(part, "phase") >= 0;
	int64_t room = limit;

	for (size_t row = 0; row < part->rows; row++) {
		if (starts_section(part, row))
			room = table_integer(part, row, "clear") ? limit : 0;
		if (!limit || room-- > 0)
			table_add_row(table, table_row(part, row));
		else
			table_note(table, "only the largest shares are shown; --limit 0 shows all");
	}
	if (sectioned && part->rows && !table_integer(part, 0, "clear"))
		table_note(table,
			   "for %s on %s the sides' runs overlap, so this ranks what may be noise",
			   table_text(part, 0, "workload"), table_text(part, 0, "device"));
	table_take_remarks(table, part);
}

static Table *
explain_one(const Pair *pair, Explanation by, Clock clock, const GRegex *pattern, GError **error)
{
	g_autoptr(Table) culprits = explain_pair(pair, clock, pattern, error);

	if (!culprits || by == EXPLAIN_BY_PAIR)
		return g_steal_pointer(&culprits);
	return by == EXPLAIN_BY_FRAME ? explain_frames(pair, culprits, clock, error)
				      : explain_calls(pair, culprits, pattern, error);
}

Table *
query_explain(const Selection *base, const Selection *other, Explanation by, Clock clock,
	      const char *pattern, int64_t limit, GError **error)
{
	static const char *const columns[] = { EXPLANATION_COLUMNS, FRAME_EXPLANATION_COLUMNS,
					       CALL_EXPLANATION_COLUMNS };
	g_autoptr(Table) table = table_new(columns[by]);
	g_autoptr(GRegex) regex = pattern_new(pattern, error);
	g_autoptr(Pairing) pairing =
		regex ? pairing_for_comparison(base, other, table, error) : NULL;

	for (size_t i = 0; pairing && i < pairing->pairs->len; i++) {
		g_autoptr(Table) part = explain_one(&g_array_index(pairing->pairs, Pair, i), by,
						    clock, pattern ? regex : NULL, error);

		if (!part)
			return NULL;
		append_rows(table, part, limit);
	}
	if (!pairing)
		return NULL;
	if (!table->rows)
		table_note(
			table,
			"nothing differs that could be ranked; that takes glretrace profiles or kernel traces on both sides");
	table_hide(table, "base_cost_ns cost_ns clear");
	table_hide_constant(table, SETUP_COLUMNS);
	table_hide_empty(table);
	return g_steal_pointer(&table);
}
