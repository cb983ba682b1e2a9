#include "series.h"

bool
store_load_table(Store *store, const char *name, const Table *table, GError **error)
{
	g_autoptr(GString) columns = g_string_new(NULL);

	if (!table->rows)
		return true;
	for (size_t i = 0; i < table->columns->len; i++)
		g_string_append_printf(columns, "%s%s", i ? ", " : "",
				       (char *)table->columns->pdata[i]);

	Loader *loader = store_load(store, name, columns->str, error);

	for (size_t row = 0; loader && row < table->rows; row++)
		loader_add(loader, table_row(table, row));
	return loader && loader_finish(loader, error);
}
