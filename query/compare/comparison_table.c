/* Typed comparisons as the rows that commands print. */
#include "comparison.h"

#define COLUMNS                                                                                    \
	SETUP_COLUMNS " metric unit base_build build base_value value ratio ratio_low ratio_high " \
		      "difference percent base_runs runs p_value noise verdict"
#define RARE_COLUMNS " first_frame base_affected_value affected_value affected_percent helped hurt"
#define CHECK_COLUMNS                                                                              \
	" doubt detectable_pct function program clock phase event_id shader" RARE_COLUMNS

const char *
doubt_name(Doubt doubt)
{
	static const char *const names[] = {
		[DOUBT_FEW_RUNS] = "few runs",
		[DOUBT_BUILD_NOISE] = "build noise",
		[DOUBT_DEVICE_SHIFT] = "device shift",
	};

	return names[doubt];
}

static const char *
source_of_noise(const Compared *row)
{
	if (row->criteria.exact)
		return "exact";
	if (row->culprit.function)
		return "calls";
	if (isnan(row->difference.error) && isnan(row->difference.p_value))
		return NULL;
	return row->difference.borrowed ? "history" : "runs";
}

static Value
ratio_value(const Compared *row, double percent)
{
	return real_value(row->base_value > 0 ? 1 + percent / 100 : NAN);
}

static void
set_affected(Table *table, size_t row, const Affected *affected)
{
	table_set(table, row, "base_affected_value", real_value(affected->base_value));
	table_set(table, row, "affected_value", real_value(affected->value));
	table_set(table, row, "affected_percent",
		  real_value(plain_difference(affected->base_value, affected->value).percent));
	table_set(table, row, "helped", integer_value(affected->helped));
	table_set(table, row, "hurt", integer_value(affected->hurt));
}

static void
add_row(Table *table, const Compared *row, const Parameter *more)
{
	const Difference *difference = &row->difference;
	const char *const *labels = row->labels.text;
	const Value cells[] = {
		text_value(labels[LABEL_DEVICE]),
		text_value(labels[LABEL_WORKLOAD]),
		text_value(labels[LABEL_WORKLOAD_VERSION]),
		text_value(labels[LABEL_VARIANT]),
		text_value(row->mode),
		text_value(row->metric),
		text_value(row->unit),
		text_value(row->base_build),
		text_value(row->base_build ? labels[LABEL_BUILD] : NULL),
		real_value(row->base_value),
		real_value(row->value),
		real_value(row->base_value > 0 ? row->value / row->base_value : NAN),
		ratio_value(row, difference->low_pct),
		ratio_value(row, difference->high_pct),
		real_value(difference->amount),
		real_value(difference->percent),
		integer_value(row->base_runs),
		integer_value(row->runs),
		real_value(row->p_value),
		text_value(source_of_noise(row)),
		text_value(verdict_name(row->verdict)),
	};
	size_t added = table_add_empty_row(table);

	for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
		table_set_at(table, added, i, cells[i]);
	table_set(table, added, "first_frame", integer_value(row->first_frame));
	if (row->affected.is_known)
		set_affected(table, added, &row->affected);
	for (; more && more->name; more++)
		table_set(table, added, more->name, more->value);
}

static void
add_geometric_means(Table *table, const Comparison *comparison)
{
	g_autoptr(GHashTable) logs =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);

	for (size_t i = 0; i < comparison->rows->len; i++) {
		const Compared *row = compared_at(comparison, i);

		if (row->verdict == VERDICT_NONE || row->base_value <= 0 || row->value <= 0)
			continue;
		if (!g_hash_table_contains(logs, row->metric))
			g_hash_table_insert(logs, (char *)row->metric, reals_new());
		reals_add(g_hash_table_lookup(logs, row->metric),
			  log(row->value / row->base_value));
	}

	g_autoptr(GPtrArray) metrics = sorted_keys(logs);

	for (size_t i = 0; i < metrics->len; i++) {
		const GArray *of_metric = g_hash_table_lookup(logs, metrics->pdata[i]);

		if (of_metric->len < 2)
			continue;

		size_t row = table_add_empty_row(table);

		table_set(table, row, "metric", text_value(metrics->pdata[i]));
		table_set(table, row, "ratio", real_value(exp(mean_of(of_metric))));
		table_set(table, row, "percent", real_value(100 * expm1(mean_of(of_metric))));
		/* It has no verdict. Programs tell such a row by this label in that column. */
		table_set(table, row, "verdict", text_value("geometric mean"));
	}
}

Table *
comparison_table(const Comparison *comparison)
{
	Table *table = table_new(COLUMNS RARE_COLUMNS);

	for (size_t i = 0; i < comparison->rows->len; i++)
		add_row(table, compared_at(comparison, i), NULL);
	add_geometric_means(table, comparison);
	table_take_remarks(table, comparison->remarks);
	for (size_t row = 0; row < table->rows; row++)
		if (same_text(table_text(table, row, "noise"), "history"))
			table_note(
				table,
				"where noise says history, it is borrowed from the other builds of the series");
	return table;
}

Table *
check_table(const Comparison *check, bool (*wanted)(const Compared *row))
{
	Table *table = table_new(COLUMNS CHECK_COLUMNS);

	for (size_t i = 0; i < check->rows->len; i++) {
		const Compared *row = compared_at(check, i);

		if (wanted && !wanted(row))
			continue;
		add_row(table, row,
			BIND({ "doubt", text_value(doubt_name(row->doubt)) },
			     { "detectable_pct", real_value(row->detectable_pct) },
			     { "event_id", integer_value(row->event ? row->event : ABSENT) }));
		culprit_set_cells(&row->culprit, table, table->rows - 1);
	}
	table_take_remarks(table, check->remarks);
	return table;
}
