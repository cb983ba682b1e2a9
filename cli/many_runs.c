#include "many_runs.h"

static bool
add_matches(Invocation *call, Store *store, const char *selector, GArray *ids, GError **error)
{
	g_autoptr(Selection) selection = selection_new(store);
	Labels labels = option_labels(call);

	if (selector && !selection_parse(selection, selector, error))
		return false;
	if (!selection_narrow(selection, labels.text, error))
		return false;

	g_autoptr(Table) runs = selection_runs(selection, error);

	for (size_t row = 0; runs && row < runs->rows; row++)
		integers_add(ids, table_integer(runs, row, "id"));
	return runs != NULL;
}

bool
choose_runs(Invocation *call, Store *store, char **selectors, GArray **ids, GError **error)
{
	if (!*selectors && !option_given(call, "device") && !option_given(call, "workload"))
		return true;
	*ids = integers_new();
	if (!*selectors && !add_matches(call, store, NULL, *ids, error))
		return false;
	for (; *selectors; selectors++)
		if (!add_matches(call, store, *selectors, *ids, error))
			return false;
	integers_make_set(*ids);
	return true;
}

Store *
open_live_warehouse(Invocation *call, GError **error)
{
	Store *store = open_warehouse(call, STORE_EXISTING, error);

	g_clear_pointer(&call->snapshot, transaction_free);
	return store;
}
