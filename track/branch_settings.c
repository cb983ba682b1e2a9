/* What users say of a branch: how its builds are ordered, and where it starts. */
#include "update.h"

static const char *const build_order_names[] = {
	[ORDER_BY_VERSION] = "version", [ORDER_BY_TIME] = "time", [ORDER_BY_LIST] = "list"
};

BuildOrder
build_order_from_name(const char *name)
{
	for (BuildOrder order = ORDER_BY_TIME; order <= ORDER_BY_LIST; order++)
		if (same_text(name, build_order_names[order]))
			return order;
	return ORDER_BY_VERSION;
}

static bool
write_list(Store *store, const char *branch, const Table *listed, GError **error)
{
	g_autoptr(Table) rows = table_new("branch position build");

	for (size_t row = 0; row < listed->rows; row++)
		table_add_row(rows, ROW(text_value(branch), integer_value((int64_t)row + 1),
					*table_cell(listed, row, "build")));
	return store_load_table(store, "listed_builds", rows, error);
}

static bool
write_times(Store *store, const char *branch, const Table *listed, GError **error)
{
	for (size_t row = 0; row < listed->rows; row++)
		if (!store_execute(store, "track/builds:set_time",
				   BIND({ "branch", text_value(branch) },
					{ "build", *table_cell(listed, row, "build") },
					{ "built_at", *table_cell(listed, row, "built_at") }),
				   error))
			return false;
	return true;
}

bool
write_build_order(Store *store, const char *branch, BuildOrder order, const Table *listed,
		  GError **error)
{
	const Parameter *names = BIND({ "branch", text_value(branch) },
				      { "ordering", text_value(build_order_names[order]) });

	if (!store_execute(store, "track/builds:set_ordering", names, error) ||
	    !store_execute(store, "track/builds:forget_list", names, error) ||
	    !unfit_branch(store, branch, error))
		return false;
	if (!listed)
		return true;
	if (order == ORDER_BY_LIST)
		return write_list(store, branch, listed, error);
	return write_times(store, branch, listed, error);
}

bool
track_order_builds(Store *store, const char *branch, BuildOrder order, const Table *listed,
		   GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(store, error);

	return transaction && write_build_order(store, branch, order, listed, error) &&
	       track_update(store, error) && transaction_commit(transaction, error);
}

bool
write_branch_start(Store *store, const char *branch, const char *parent_branch,
		   const char *parent_build, GError **error)
{
	return store_execute(store, "track/builds:set_start",
			     BIND({ "branch", text_value(branch) },
				  { "parent", text_value(parent_branch) },
				  { "build", text_value(parent_build) }),
			     error);
}

bool
track_fork_branch(Store *store, const char *branch, const char *parent_branch,
		  const char *parent_build, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(store, error);

	/* The parent build needs its position. */
	if (!transaction || !track_update(store, error))
		return false;

	g_autoptr(Table) parents = store_query(store, "track/builds:branches_with_build",
					       BIND({ "branch", text_value(branch) },
						    { "parent", text_value(parent_branch) },
						    { "build", text_value(parent_build) }),
					       error);

	if (!parents)
		return false;
	if (!parents->rows)
		return fail(
			error, ERROR_USAGE,
			"no other branch has a build %s in its order; 'framehouse builds' lists them",
			parent_build);
	/* The branch's first pictures are set against those of its start. */
	return write_branch_start(store, branch, table_text(parents, 0, "branch"), parent_build,
				  error) &&
	       unfit_branch(store, branch, error) && track_update(store, error) &&
	       transaction_commit(transaction, error);
}
