/* A run's measurements, where they depend on more than one capture. */
#include "series.h"

bool
settle_measurements(Store *store, const GArray *runs, GError **error)
{
	const Parameter *chosen = BIND({ "runs", integer_list_value(runs) });
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);

	if (!store_execute(store, "schema/derived:forget", chosen, error) ||
	    !store_execute(store, "schema/catalogue:choose_measurements", chosen, error))
		return false;

	g_autoptr(Table) derived = store_query(store, "schema/derived:derive", chosen, error);

	for (size_t row = 0; derived && row < derived->rows; row++)
		g_hash_table_add(names, (char *)intern(table_text(derived, row, "metric")));
	return derived && (!derived->rows || describe_metrics(store, names, error));
}
