/* Parts that a file has one of for each setup, event or bisection, read all at once. */
#include "report.h"

const char *const history_statements[] = { "present/report/bundles:series",
					   "present/report/bundles:points",
					   "present/report/bundles:steps", NULL };
const char *const setup_statements[] = { "present/report/bundles:runs",
					 "present/report/bundles:measurements", NULL };
const char *const event_statements[] = { "present/report/bundles:moves", NULL };
const char *const bisection_statements[] = { "present/report/bundles:replays", NULL };

struct Bundle {
	const char *const *statements;
	GPtrArray *tables;
	GPtrArray *ids; /* the first column of each */
};

Table *
scope_query(const Selection *scope, const char *statement, int64_t number, GError **error)
{
	g_autoptr(GArray) none = integers_new();

	return selection_query(
		scope, statement,
		BIND({ "any_setup", integer_value(!scope->setups) },
		     { "setups", integer_list_value(scope->setups ? scope->setups : none) },
		     { "number", integer_value(number) }),
		error);
}

Bundle *
bundle_read(const Selection *scope, const char *const *statements, int64_t id, GError **error)
{
	g_autoptr(Bundle) bundle = g_new(Bundle, 1);

	*bundle = (Bundle){ statements, g_ptr_array_new_with_free_func((GDestroyNotify)table_free),
			    g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref) };
	for (; *statements; statements++) {
		Table *table = scope_query(scope, *statements, id, error);

		if (!table)
			return NULL;
		g_ptr_array_add(bundle->tables, table);
		g_ptr_array_add(bundle->ids, table_integers(table, table->columns->pdata[0]));
	}
	return g_steal_pointer(&bundle);
}

void
bundle_free(Bundle *bundle)
{
	if (!bundle)
		return;
	g_ptr_array_unref(bundle->tables);
	g_ptr_array_unref(bundle->ids);
	g_free(bundle);
}

GArray *
bundle_ids(const Bundle *bundle)
{
	GArray *ids = g_array_copy(bundle->ids->pdata[0]);

	integers_make_set(ids);
	return ids;
}

/* Without the column of ids. */
static Table *
rows_of_id(const Bundle *bundle, size_t statement, int64_t id)
{
	const Table *all = bundle->tables->pdata[statement];
	const GArray *ids = bundle->ids->pdata[statement];
	Table *rows = table_new(NULL);

	for (size_t column = 1; column < all->columns->len; column++)
		table_add_column(rows, all->columns->pdata[column]);
	for (size_t row = integers_count_below(ids, id);
	     row < all->rows && integer_at(ids, row) == id; row++)
		table_add_row(rows, table_row(all, row) + 1);
	return rows;
}

Table *
bundle_first_table(const Bundle *bundle, int64_t id)
{
	return rows_of_id(bundle, 0, id);
}

void
add_from_bundle(Parts *parts, const Bundle *bundle, int64_t id)
{
	for (size_t i = 0; i < bundle->tables->len; i++)
		part_take_table(parts, strchr(bundle->statements[i], ':') + 1,
				rows_of_id(bundle, i, id));
}
