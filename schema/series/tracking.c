/* Changing how series are tracked: the order of builds, where branches start, and the policy. */
#include "../revision.h"
#include "series.h"

#include "framehouse/history.h"

static const char *const build_order_names[] = {
	[ORDER_BY_VERSION] = "version", [ORDER_BY_TIME] = "time", [ORDER_BY_LIST] = "list"
};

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
		if (!store_execute(store, "schema/series/tracking:set_time",
				   BIND({ "branch", text_value(branch) },
					{ "build", *table_cell(listed, row, "build") },
					{ "built_at", *table_cell(listed, row, "built_at") }),
				   error))
			return false;
	return true;
}

bool
store_order_builds(Store *store, const char *branch, BuildOrder order, const Table *listed,
		   GError **error)
{
	g_autoptr(Revision) revision = revision_begin(store, TRANSACTION_WRITE, error);
	const Parameter *names = BIND({ "branch", text_value(branch) },
				      { "ordering", text_value(build_order_names[order]) });

	if (!revision || !store_execute(store, "schema/catalogue:add_branch", names, error) ||
	    !store_execute(store, "schema/series/tracking:set_ordering", names, error) ||
	    !store_execute(store, "schema/series/tracking:forget_list", names, error))
		return false;
	revision_touch_branch(revision, branch);
	return (!listed || (order == ORDER_BY_LIST ? write_list : write_times)(store, branch,
									       listed, error)) &&
	       revision_commit(revision, error);
}

bool
store_set_parent(Store *store, const char *branch, const char *parent_branch,
		 const char *parent_build, GError **error)
{
	const Parameter *names =
		BIND({ "branch", text_value(branch) }, { "parent", text_value(parent_branch) },
		     { "build", text_value(parent_build) });

	return store_execute(store, "schema/catalogue:add_branch", names, error) &&
	       store_execute(store, "schema/series/tracking:set_parent", names, error);
}

bool
store_fork_branch(Store *store, const char *branch, const char *parent_branch,
		  const char *parent_build, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(store, error);
	g_autoptr(Table) parents =
		transaction ? store_query(store, "schema/series/tracking:branches_with_build",
					  BIND({ "branch", text_value(branch) },
					       { "parent", text_value(parent_branch) },
					       { "build", text_value(parent_build) }),
					  error)
			    : NULL;

	if (!parents)
		return false;
	if (!parents->rows)
		return fail(
			error, ERROR_USAGE,
			"no other branch has a build %s in its order; 'framehouse builds' lists them",
			parent_build);
	return store_set_parent(store, branch, table_text(parents, 0, "branch"), parent_build,
				error) &&
	       transaction_commit(transaction, error);
}

static bool
write_rules(Store *store, const Table *policy, GError **error)
{
	g_autoptr(Table) rules = table_new(NULL);

	for (size_t i = 0; i < policy->columns->len; i++)
		table_add_column(rules, policy->columns->pdata[i]);
	for (size_t row = 0; row < policy->rows; row++)
		table_add_row(rules, table_row(policy, row));
	table_add_column(rules, "position");
	for (size_t row = 0; row < rules->rows; row++)
		table_set(rules, row, "position", integer_value((int64_t)row + 1));
	return store_execute(store, "schema/series/policy:clear", NULL, error) &&
	       store_load_table(store, "policy_rules", rules, error);
}

static bool
describe_metrics_again(Store *store, GError **error)
{
	g_autoptr(Table) metrics = store_query(store, "schema/series/policy:metrics", NULL, error);
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);

	for (size_t row = 0; metrics && row < metrics->rows; row++)
		g_hash_table_add(names, (char *)intern(table_text(metrics, row, "name")));
	return metrics &&
	       store_execute(store, "schema/series/policy:forget_metrics", NULL, error) &&
	       describe_metrics(store, names, error);
}

static bool
apply_warmup_to_all(Store *store, GError **error)
{
	g_autoptr(Table) framed =
		store_query(store, "schema/series/measurements:runs_with_frames", NULL, error);
	g_autoptr(GArray) runs = framed ? table_integers(framed, "run_id") : NULL;

	return runs && apply_warmup(store, runs, error);
}

bool
store_set_policy(Store *store, const Table *policy, GError **error)
{
	g_autoptr(Revision) revision = revision_begin(store, TRANSACTION_WRITE, error);
	g_autoptr(Table) branches =
		revision ? store_query(store, "schema/series/tracking:branches", NULL, error)
			 : NULL;

	for (size_t row = 0; branches && row < branches->rows; row++)
		revision_touch_branch(revision, table_text(branches, row, "branch"));
	return branches && write_rules(store, policy, error) &&
	       describe_metrics_again(store, error) && apply_warmup_to_all(store, error) &&
	       revision_commit(revision, error);
}
