#include "many_runs.h"

static int
compare_ids(const void *a, const void *b)
{
	int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;

	return COMPARE(x, y);
}

static bool
add_matches(Invocation *call, Store *store, const char *selector, GHashTable *seen, GArray *ids,
	    GError **error)
{
	g_autoptr(Selection) selection = selection_new(store);
	Labels labels = option_labels(call);

	if (selector && !selection_parse(selection, selector, error))
		return false;
	if (!selection_narrow(selection, labels.text, error))
		return false;

	g_autoptr(Table) runs = selection_runs(selection, error);

	for (size_t row = 0; runs && row < runs->rows; row++)
		if (g_hash_table_add(seen, GSIZE_TO_POINTER(table_integer(runs, row, "id"))))
			integers_add(ids, table_integer(runs, row, "id"));
	return runs != NULL;
}

bool
choose_runs(Invocation *call, Store *store, char **selectors, GArray **ids, GError **error)
{
	if (!*selectors && !option_given(call, "device") && !option_given(call, "workload"))
		return true;

	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	*ids = integers_new();
	if (!*selectors && !add_matches(call, store, NULL, seen, *ids, error))
		return false;
	for (; *selectors; selectors++)
		if (!add_matches(call, store, *selectors, seen, *ids, error))
			return false;
	g_array_sort(*ids, compare_ids);
	return true;
}

Store *
open_live_warehouse(Invocation *call, GError **error)
{
	Store *store = open_warehouse(call, STORE_EXISTING, error);

	g_clear_pointer(&call->snapshot, transaction_free);
	return store;
}
