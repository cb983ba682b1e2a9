/* Which of a run's measurements speak for it, and those that combine others. */
#include "engine.h"

bool
store_describe_metrics(Store *store, GHashTable *names, GError **error)
{
	g_autoptr(GPtrArray) list = sorted_keys(names);
	g_autoptr(Table) known = store_query(store, "schema/store/measurements:known_metrics",
					     BIND({ "names", text_list_value(list) }), error);
	g_autoptr(GHashTable) described = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(Table) fresh = table_new("name unit better basis exact");

	if (!known)
		return false;
	for (size_t row = 0; row < known->rows; row++)
		g_hash_table_add(described, (char *)table_text(known, row, "name"));
	for (size_t i = 0; i < list->len; i++) {
		if (g_hash_table_contains(described, list->pdata[i]))
			continue;

		Metric metric = metric_from_name(list->pdata[i]);

		table_add_row(fresh, ROW(text_value(list->pdata[i]), text_value(metric.unit),
					 text_value(better_name(metric.better)),
					 text_value(basis_name(metric.basis)),
					 integer_value(metric.exact)));
	}
	return store_load_table(store, "metrics", fresh, error);
}

bool
store_state_direction(Store *store, const char *metric, Better better, GError **error)
{
	const Parameter *stated =
		BIND({ "name", text_value(metric) }, { "better", text_value(better_name(better)) });
	g_autoptr(Table) changed =
		store_query(store, "schema/store/measurements:state_direction", stated, error);

	if (!changed)
		return false;
	return !changed->rows ||
	       store_execute(store, "schema/store/measurements:unfit_metric", stated, error);
}

bool
store_choose_measurements(Store *store, const GArray *runs, GError **error)
{
	const Parameter *which = BIND({ "runs", integer_list_value(runs) });

	if (!store_execute(store, "schema/store/measurements:forget_derived", which, error) ||
	    !store_execute(store, "schema/store/measurements:choose", which, error))
		return false;

	g_autoptr(Table) derived =
		store_query(store, "schema/store/measurements:derive", which, error);
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

	if (!derived)
		return false;
	for (size_t row = 0; row < derived->rows; row++)
		g_hash_table_add(names, (char *)table_text(derived, row, "metric"));
	return !derived->rows || store_describe_metrics(store, names, error);
}
