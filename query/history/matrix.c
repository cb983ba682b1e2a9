/* The state of one build on every device and workload. */
#include "../select/selecting.h"

#include "framehouse/history.h"

Table *
query_matrix(const Selection *selection, GError **error)
{
	g_autoptr(Table) build = selection_one_build(selection, error);

	if (!build)
		return NULL;

	g_autoptr(GArray) setups = selection_setups(selection, error);

	if (!setups)
		return NULL;

	g_autoptr(Table) matrix = store_query(
		selection->store, "query/history/matrix:cells",
		BIND({ "build", *table_cell(build, 0, "build_id") },
		     { "setups", integer_list_value(setups) },
		     { "branch", *table_cell(build, 0, "branch") },
		     { "position", integer_value(table_integer(build, 0, "position")) }),
		error);

	if (!matrix)
		return NULL;
	if (!matrix->rows) {
		fail_no_match(selection, error);
		return NULL;
	}
	table_note(matrix, "build %s on %s", table_text(build, 0, "build"),
		   table_text(build, 0, "branch"));
	return g_steal_pointer(&matrix);
}
