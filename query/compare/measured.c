/* Reads what the runs of one side measured. */
#include "comparison.h"

Measured
measured_of_row(const Table *table, size_t row)
{
	return (Measured){
		.name = intern(table_text(table, row, "metric")),
		.metric = metric_of_row(table, row),
		.leads = table_integer(table, row, "leads") == 1,
		.estimate.history = { table_real(table, row, "run_noise"),
				      table_real(table, row, "build_noise"),
				      table_real(table, row, "freedom") },
	};
}

static GArray *
measured_by_group(const Table *measurements, GHashTable *by_run, const RunGroup *group)
{
	g_autoptr(GHashTable) by_metric = rows_by_text(measurements, by_run, group->runs, "metric");
	g_autoptr(GPtrArray) names = sorted_keys(by_metric);
	GArray *all = g_array_new(FALSE, FALSE, sizeof(Measured));

	for (size_t i = 0; i < names->len; i++) {
		const GArray *rows = g_hash_table_lookup(by_metric, names->pdata[i]);
		g_autoptr(GArray) values = reals_of_rows(measurements, rows, "value");
		Measured measured = measured_of_row(measurements, (size_t)integer_at(rows, 0));

		measured.estimate = estimate_of(values, measured.estimate.history);
		g_array_append_val(all, measured);
	}
	return all;
}

GPtrArray *
read_measured(const GArray *pairs, Side side, GError **error)
{
	g_autoptr(Table) measurements =
		query_side(pairs, side, "query/compare/comparison:measurements", error);

	if (!measurements)
		return NULL;

	g_autoptr(GHashTable) by_run = rows_by_run(measurements);
	GPtrArray *of_pairs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

	for (size_t i = 0; i < pairs->len; i++)
		g_ptr_array_add(of_pairs, measured_by_group(measurements, by_run,
							    side_of(pair_at(pairs, i), side)));
	return of_pairs;
}
