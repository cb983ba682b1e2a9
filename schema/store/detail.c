/* What is known of a run's detail without reading it. */
#include "engine.h"

#include "framehouse/records.h"

bool
store_reach_detail(Store *store, int64_t run, const char **obstacle, GError **error)
{
	*obstacle = NULL;
	return !store->engine->reach_detail ||
	       store->engine->reach_detail(store, run, obstacle, error);
}

bool
store_count_samples(Store *store, int64_t run, int64_t *count, GError **error)
{
	return store_query_integer(store, "schema/store/detail:count_rows",
				   BIND({ "run", integer_value(run) },
					{ "relation", text_value(sample_records.table) }),
				   count, error);
}
