/* Carries what users have said about series to another warehouse, overruling nothing said there. */
#include "update.h"

static bool
copy_order(Store *from, Store *to, const char *branch, const char *ordering, GError **error)
{
	g_autoptr(Table) given = store_query(
		from, "track/copy_tracking:order_given",
		BIND({ "branch", text_value(branch) }, { "ordering", text_value(ordering) }),
		error);

	return given &&
	       write_build_order(to, branch, build_order_from_name(ordering), given, error);
}

static bool
has_default_order(const Table *branches, size_t row)
{
	return build_order_from_name(table_text(branches, row, "ordering")) == ORDER_BY_VERSION;
}

static bool
copy_branch(Store *from, Store *to, const Table *branches, size_t row, GError **error)
{
	const char *branch = table_text(branches, row, "branch");
	g_autoptr(Table) own = store_query(to, "track/builds:branch",
					   BIND({ "branch", text_value(branch) }), error);

	if (!own)
		return false;
	if (!own->rows)
		return true;
	if (has_default_order(own, 0) && !has_default_order(branches, row) &&
	    !copy_order(from, to, branch, table_text(branches, row, "ordering"), error))
		return false;
	if (table_text(own, 0, "parent_branch"))
		return true;
	return write_branch_start(to, branch, table_text(branches, row, "parent_branch"),
				  table_text(branches, row, "parent_build"), error);
}

static bool
copy_branches(Store *from, Store *to, GError **error)
{
	g_autoptr(Table) branches = store_query(from, "track/copy_tracking:branches", NULL, error);

	if (!branches)
		return false;
	for (size_t row = 0; row < branches->rows; row++)
		if (!copy_branch(from, to, branches, row, error))
			return false;
	return true;
}

static bool
copy_policy(Store *from, Store *to, GError **error)
{
	g_autoptr(Table) own = track_policy(to, error);

	if (!own)
		return false;
	if (own->rows)
		return true;

	g_autoptr(Table) policy = track_policy(from, error);

	if (!policy)
		return false;
	return !policy->rows || write_policy(to, policy, error);
}

static bool
copy_directions(Store *from, Store *to, GError **error)
{
	g_autoptr(Table) stated =
		store_query(from, "track/copy_tracking:stated_directions", NULL, error);

	if (!stated)
		return false;
	for (size_t row = 0; row < stated->rows; row++) {
		const char *name = table_text(stated, row, "name");
		int64_t is_open;
		Better better;

		if (!store_query_integer(to, "track/copy_tracking:has_no_stated_direction",
					 BIND({ "name", text_value(name) }), &is_open, error))
			return false;
		if (is_open &&
		    better_from_name(table_text(stated, row, "stated_better"), &better) &&
		    !store_state_direction(to, name, better, error))
			return false;
	}
	return true;
}

/* The cells of a row as parameters, under their columns' names. */
static Parameter *
bind_row(const Table *table, size_t row)
{
	Parameter *parameters = g_new0(Parameter, table->columns->len + 1);

	for (size_t i = 0; i < table->columns->len; i++) {
		const char *name = table->columns->pdata[i];

		parameters[i] = (Parameter){ name, table_row(table, row)[i] };
		/* SQLite gives a NULL no type, and PostgreSQL wants one. */
		if (parameters[i].value.null)
			parameters[i].value = g_str_has_suffix(name, "_id") ? integer_value(ABSENT)
									    : text_value(NULL);
	}
	return parameters;
}

/* An event that the copied runs do not show yet is stored all the same, and waits for its steps. */
static bool
copy_event(Store *to, Table *events, size_t row, bool keep_id, GError **error)
{
	g_autofree Parameter *names = bind_row(events, row);
	g_autoptr(Table) own = store_query(to, "track/copy_tracking:event_at", names, error);
	int64_t id = table_integer(events, row, "id");

	if (!own)
		return false;
	if (!own->rows)
		return true;

	bool is_there = !table_cell(own, 0, "id")->null;

	if (is_there)
		id = table_integer(own, 0, "id");
	else if (!keep_id && !store_reserve_ids(to, "event", 1, &id, error))
		return false;
	table_set(events, row, "id", integer_value(id));
	table_set(events, row, "setup_id", *table_cell(own, 0, "setup_id"));

	g_autofree Parameter *values = bind_row(events, row);

	if (is_there)
		return store_execute(to, "track/copy_tracking:take_triage", values, error);
	return store_execute(to, "track/copy_tracking:add_event", values, error);
}

/* Bug reports cite ids, so a warehouse that has given out none takes them over. */
static bool
copy_events(Store *from, Store *to, GError **error)
{
	int64_t own_next, next;

	if (!store_query_integer(to, "track/copy_tracking:next_event_id", NULL, &own_next, error) ||
	    !store_query_integer(from, "track/copy_tracking:next_event_id", NULL, &next, error))
		return false;

	bool keep_ids = own_next == 1;
	g_autoptr(Table) events =
		store_query(from, "track/copy_tracking:events",
			    BIND({ "untriaged_too", integer_value(keep_ids) }), error);

	if (!events)
		return false;
	for (size_t row = 0; row < events->rows; row++) {
		if (!copy_event(to, events, row, keep_ids, error))
			return false;
		next = MAX(next, table_integer(events, row, "id") + 1);
	}
	return !keep_ids || store_reserve_ids(to, "event", (size_t)next - 1, &own_next, error);
}

bool
track_copy(Store *from, Store *to, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(to, error);

	return transaction && copy_directions(from, to, error) && copy_policy(from, to, error) &&
	       copy_branches(from, to, error) && copy_events(from, to, error) &&
	       track_update(to, error) && transaction_commit(transaction, error);
}
