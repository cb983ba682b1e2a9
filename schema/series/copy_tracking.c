/* Carries what users have said about series to another warehouse, overruling nothing said there. */
#include "../revision.h"
#include "series.h"

#include "framehouse/history.h"

static bool
copy_branch(Store *from, Store *to, const Table *branches, size_t row, GError **error)
{
	const char *branch = table_text(branches, row, "branch"),
		   *ordering = table_text(branches, row, "ordering");
	const Parameter *names =
		BIND({ "branch", text_value(branch) }, { "ordering", text_value(ordering) });
	g_autoptr(Table) own = store_query(to, "schema/series/tracking:own_branch", names, error);
	g_autoptr(Table) given =
		own ? store_query(from, "schema/series/tracking:order_given", names, error) : NULL;
	BuildOrder order = same_text(ordering, "list") ? ORDER_BY_LIST : ORDER_BY_TIME;

	if (!given || !own->rows)
		return given != NULL;
	if (same_text(table_text(own, 0, "ordering"), "version") &&
	    !same_text(ordering, "version") && !store_order_builds(to, branch, order, given, error))
		return false;
	return table_text(own, 0, "parent_branch") ||
	       store_set_parent(to, branch, table_text(branches, row, "parent_branch"),
				table_text(branches, row, "parent_build"), error);
}

static bool
copy_policy(Store *from, Store *to, GError **error)
{
	g_autoptr(Table) own = store_policy(to, error);
	g_autoptr(Table) policy = own ? store_policy(from, error) : NULL;

	return policy && (own->rows || !policy->rows || store_set_policy(to, policy, error));
}

/* An event that the copied runs do not show yet is stored all the same, and waits for its steps. */
static bool
copy_triage(Store *to, const Table *triaged, size_t row, GError **error)
{
	g_autofree Parameter *values = g_new0(Parameter, triaged->columns->len + 3);
	Parameter *setup = &values[triaged->columns->len], *id = setup + 1;

	for (size_t i = 0; i < triaged->columns->len; i++)
		values[i] = (Parameter){ triaged->columns->pdata[i], table_row(triaged, row)[i] };
	*setup = (Parameter){ "setup", integer_value(0) };
	*id = (Parameter){ "id", integer_value(0) };
	if (!store_query_integer(to, "schema/catalogue:find_setup", values, &setup->value.integer,
				 error))
		return false;
	if (setup->value.integer == ABSENT)
		return true;

	g_autoptr(Table) own = store_query(to, "schema/series/tracking:event_at", values, error);

	if (!own || (own->rows && (!same_text(table_text(own, 0, "state"), "new") ||
				   table_text(own, 0, "note") || table_text(own, 0, "bug"))))
		return own != NULL;
	if (own->rows)
		id->value = *table_cell(own, 0, "id");
	else if (!store_query_integer(
			 to, "schema/catalogue:reserve_ids",
			 BIND({ "name", text_value("event") }, { "count", integer_value(1) }),
			 &id->value.integer, error) ||
		 !store_execute(to, "schema/series/tracking:add_event", values, error))
		return false;

	g_autoptr(Table) marked = store_triage(
		to, id->value.integer, table_text(triaged, row, "state"),
		table_text(triaged, row, "note"), table_text(triaged, row, "bug"), error);

	return marked != NULL;
}

bool
store_copy_tracking(Store *from, Store *to, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(to, error);
	g_autoptr(Table) branches =
		transaction ? store_query(from, "schema/series/tracking:branches", NULL, error)
			    : NULL;
	g_autoptr(Table) triaged =
		branches ? store_query(from, "schema/series/tracking:triaged", NULL, error) : NULL;

	if (!triaged || !copy_policy(from, to, error))
		return false;
	for (size_t row = 0; row < branches->rows; row++)
		if (!copy_branch(from, to, branches, row, error))
			return false;
	for (size_t row = 0; row < triaged->rows; row++)
		if (!copy_triage(to, triaged, row, error))
			return false;
	return transaction_commit(transaction, error);
}
