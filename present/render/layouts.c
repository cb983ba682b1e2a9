/* Which columns of comparisons and lists the aligned form shows. */
#include "framehouse/layouts.h"

static bool
has_integer(const Table *table, const char *column, int64_t least)
{
	for (size_t row = 0; row < table->rows; row++)
		if (table_integer(table, row, column) >= least)
			return true;
	return false;
}

/* Hides the @hidden columns, those of @if_constant that are, and all that are empty. */
static Table *
hide(Table *table, const char *hidden, const char *if_constant)
{
	if (!table)
		return NULL;
	table_hide(table, hidden);
	table_hide_constant(table, if_constant);
	table_hide_empty(table);
	return table;
}

Table *
layout_runs(Table *runs)
{
	return hide(runs, runs && !has_integer(runs, "excluded", 1) ? "excluded" : NULL,
		    "workload_version variant branch");
}

Table *
layout_show(Table *shown)
{
	if (shown)
		table_hide(shown, "unit");
	return shown;
}

Table *
layout_builds(Table *builds)
{
	return hide(builds, NULL, "");
}

Table *
layout_comparison(Table *comparison)
{
	if (!comparison)
		return NULL;

	bool repeated =
		has_integer(comparison, "runs", 2) || has_integer(comparison, "base_runs", 2);

	table_hide(comparison, repeated ? "difference" : "base_runs runs");
	if (repeated)
		table_add_legend(comparison, LEGEND_OF_MEANS);
	return hide(comparison, "unit percent", SETUP_COLUMNS " base_build build");
}

Table *
layout_breakdown(Table *breakdown)
{
	return hide(breakdown, NULL, SETUP_COLUMNS);
}

Table *
layout_explanation(Table *explanation)
{
	bool of_parts = explanation && table_find_column(explanation, "effect_ns") >= 0;

	return hide(explanation, of_parts ? "difference_ns base_cost_ns cost_ns clear" : NULL,
		    SETUP_COLUMNS);
}
