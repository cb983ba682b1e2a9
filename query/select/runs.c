/* What is stored. */
#include "../questions.h"

Table *
query_runs(const Selection *selection, GError **error)
{
	g_autoptr(Table) runs = selection_runs(selection, error);

	if (!runs)
		return NULL;

	g_autoptr(GArray) ids = table_integers(runs, "id");

	return store_query(selection->store, "query/select/runs:list",
			   BIND({ "runs", integer_list_value(ids) }), error);
}

Table *
query_show(const Selection *selection, GError **error)
{
	g_autoptr(Table) shown = table_new("section name value unit text");
	int64_t id;

	if (!selection_one_run(selection, &id, shown, error))
		return NULL;

	const Parameter *which = BIND({ "run", integer_value(id) });
	g_autoptr(Table) run = store_query(selection->store, "query/select/runs:run", which, error);
	g_autoptr(Table) facts =
		run ? store_query(selection->store, "query/select/runs:facts", which, error) : NULL;
	const Value none = text_value(NULL);

	if (!facts)
		return NULL;
	table_add_row(shown, ROW(text_value("run"), text_value("id"), integer_value(id),
				 text_value("count"), none));
	for (size_t i = 0; i < run->columns->len; i++)
		if (!table_row(run, 0)[i].null)
			table_add_row(shown,
				      ROW(text_value("run"), text_value(run->columns->pdata[i]),
					  none, none, table_row(run, 0)[i]));
	for (size_t row = 0; row < facts->rows; row++)
		table_copy_row(shown, facts, row);
	return g_steal_pointer(&shown);
}

GArray *
query_prunable(const Selection *selection, const char *before, int64_t keep_builds, GError **error)
{
	g_autoptr(Table) runs = selection_runs(selection, error);
	g_autoptr(GArray) setups = runs ? selection_setups(selection, error) : NULL;
	g_autoptr(GArray) ids = setups ? table_integers(runs, "id") : NULL;
	g_autoptr(Table) old =
		ids ? store_query(selection->store, "query/select/runs:prunable",
				  BIND({ "runs", integer_list_value(ids) },
				       { "setups", integer_list_value(setups) },
				       { "before", text_value(before) },
				       { "keep_builds", integer_value(keep_builds) }),
				  error)
		    : NULL;

	return old ? table_integers(old, "id") : NULL;
}
