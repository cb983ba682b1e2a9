/* Two selections' measurements side by side. */
#include "comparison.h"

/* For each metric of several setups, a last row with the geometric mean of their ratios. */
static void
add_geometric_means(Table *table)
{
	g_autoptr(GHashTable) logs =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);

	for (size_t row = 0; row < table->rows; row++) {
		char *metric = (char *)intern(table_text(table, row, "metric"));

		if (!(table_real(table, row, "ratio") > 0) || !table_text(table, row, "verdict"))
			continue;
		if (!g_hash_table_contains(logs, metric))
			g_hash_table_insert(logs, metric, reals_new());
		reals_add(g_hash_table_lookup(logs, metric), log(table_real(table, row, "ratio")));
	}

	g_autoptr(GList) metrics = g_list_sort(g_hash_table_get_keys(logs), (GCompareFunc)strcmp);

	for (const GList *metric = metrics; metric; metric = metric->next) {
		const GArray *of_metric = g_hash_table_lookup(logs, metric->data);

		if (of_metric->len < 2)
			continue;

		size_t row = table_add_empty_row(table);

		table_set(table, row, "metric", text_value(metric->data));
		table_set(table, row, "ratio", real_value(exp(mean_of(of_metric))));
		table_set(table, row, "percent", real_value(100 * expm1(mean_of(of_metric))));
		table_set(table, row, "verdict", text_value("geometric mean"));
	}
}

Table *
query_compare(const Selection *base, const Selection *other, const char *pattern, GError **error)
{
	g_auto(Comparison) comparison = { 0 };

	if (!comparison_init(&comparison, other->store, pattern, error))
		return NULL;

	g_autoptr(Pairing) pairing = pairing_for_comparison(base, other, comparison.table, error);

	if (!pairing || !comparison_add_pairs(&comparison, pairing->pairs, error))
		return NULL;

	Table *table = comparison_finish(&comparison);

	table_hide(table, base->run && other->run ? "base_runs runs" : "difference");
	if (!table->rows)
		table_note(table, "the sides have no %smetric in common", pattern ? "such " : "");
	add_geometric_means(table);
	return table;
}
