/* Stores, copies and forgets the records of bisections. */
#include "bisections.h"

#include "framehouse/collected.h"

static bool
forget(Store *store, const Table *bisections, GError **error)
{
	g_autoptr(GArray) ids = table_integers(bisections, "id");
	const Parameter *chosen = BIND({ "bisections", integer_list_value(ids) });

	return store_execute(store, "schema/store/bisections:delete_turns", chosen, error) &&
	       store_execute(store, "schema/store/bisections:delete_records", chosen, error);
}

bool
store_forget_baseless_bisections(Store *store, GError **error)
{
	g_autoptr(Table) baseless =
		store_query(store, "schema/store/bisections:baseless", NULL, error);

	return baseless && forget(store, baseless, error);
}

static Value
run_at(const Table *turns, int64_t place)
{
	for (size_t row = 0; row < turns->rows; row++)
		if (table_integer(turns, row, "place") == place)
			return *table_cell(turns, row, "run_id");
	return integer_value(ABSENT);
}

static Table *
find_alike(Store *store, const Table *record, const Table *turns, GError **error)
{
	return store_query(store, "schema/store/bisections:alike",
			   BIND({ "good_run", run_at(turns, 0) },
				{ "bad_run", run_at(turns, table_integer(record, 0, "commits")) },
				{ "pattern", *table_cell(record, 0, "pattern") },
				{ "metric", *table_cell(record, 0, "metric") }),
			   error);
}

/* It takes the id of the first of those @alike, or else keeps its own if it can. */
static bool
replace(Store *store, const Table *alike, Table *record, Table *turns, GError **error)
{
	int64_t id;

	if (alike->rows)
		id = table_integer(alike, 0, "id");
	else if (!store_query_integer(store, "schema/store/bisections:take_id",
				      BIND({ "wanted", *table_cell(record, 0, "id") }), &id, error))
		return false;
	table_set(record, 0, "id", integer_value(id));
	for (size_t row = 0; row < turns->rows; row++)
		table_set(turns, row, "bisection_id", integer_value(id));
	return forget(store, alike, error) &&
	       store_load_table(store, "bisection_records", record, error) &&
	       store_load_table(store, "bisection_turns", turns, error);
}

bool
store_add_bisection(Store *store, Table *record, Table *turns, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(store, error);
	g_autoptr(Table) alike = transaction ? find_alike(store, record, turns, error) : NULL;

	return alike && replace(store, alike, record, turns, error) &&
	       transaction_commit(transaction, error);
}

/* Returns false if a run has no copy. */
static bool
refer_to_copies(Table *turns, GHashTable *copy_ids)
{
	for (size_t row = 0; row < turns->rows; row++) {
		void *copy = g_hash_table_lookup(
			copy_ids, GSIZE_TO_POINTER(table_integer(turns, row, "run_id")));

		if (!copy)
			return false;
		table_set(turns, row, "run_id", integer_value((int64_t)GPOINTER_TO_SIZE(copy)));
	}
	return true;
}

static bool
add_unless_outdated(Store *to, Table *record, Table *turns, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(to, error);
	g_autoptr(Table) alike = transaction ? find_alike(to, record, turns, error) : NULL;

	if (!alike)
		return false;
	for (size_t row = 0; row < alike->rows; row++)
		if (strcmp(table_text(alike, row, "finished_at"),
			   table_text(record, 0, "finished_at")) > 0)
			return true;
	return replace(to, alike, record, turns, error) && transaction_commit(transaction, error);
}

static bool
copy_bisection(Store *from, Store *to, int64_t id, GHashTable *copy_ids, GError **error)
{
	const Parameter *chosen = BIND({ "bisection", integer_value(id) });
	g_autoptr(Table) record =
		store_query(from, "schema/store/bisections:record", chosen, error);
	g_autoptr(Table) turns =
		record ? store_query(from, "schema/store/bisections:turns", chosen, error) : NULL;

	if (!turns)
		return false;
	return !refer_to_copies(turns, copy_ids) || add_unless_outdated(to, record, turns, error);
}

bool
store_copy_bisections(Store *from, Store *to, const Table *copies, GError **error)
{
	g_autoptr(Transaction) snapshot = store_begin_read(from, error);
	g_autoptr(Table) ids =
		snapshot ? store_query(from, "schema/store/bisections:all_ids", NULL, error) : NULL;
	g_autoptr(GHashTable) copy_ids = g_hash_table_new(NULL, NULL);

	if (!ids)
		return false;
	for (size_t row = 0; row < copies->rows; row++)
		g_hash_table_insert(copy_ids, GSIZE_TO_POINTER(table_integer(copies, row, "run")),
				    GSIZE_TO_POINTER(table_integer(copies, row, "copy")));
	for (size_t row = 0; row < ids->rows; row++)
		if (!copy_bisection(from, to, table_integer(ids, row, "id"), copy_ids, error))
			return false;
	return true;
}
