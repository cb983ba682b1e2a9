/* Brings a warehouse's tables and views up to this release, in one transaction. */
#include "engine.h"

typedef struct {
	Content content;
	GPtrArray *pending; /* paths of embedded migrations */
} Plan;

static void
plan_release(Plan *plan)
{
	g_clear_pointer(&plan->pending, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_release)

static bool
make_plan(Store *store, Plan *plan, GError **error)
{
	g_autofree char *folder = g_build_filename("migrations", store->engine->name, NULL);

	plan->pending = embedded_folder(folder);
	if (!store->engine->inspect(store, &plan->content, error))
		return false;
	if (plan->content == CONTENT_FOREIGN)
		return fail(
			error, ERROR_STORE,
			"%s is a database, but not a framehouse warehouse; it is left untouched",
			store->name);
	if (plan->content == CONTENT_NOTHING)
		return true;

	g_autoptr(Table) applied = store_query(store, "schema/store/migrate:applied", NULL, error);

	for (size_t row = 0; applied && row < applied->rows; row++) {
		const char *name = table_text(applied, row, "name");
		g_autofree char *path = g_build_filename(folder, name, NULL);
		guint place;

		if (!g_ptr_array_find_with_equal_func(plan->pending, path, g_str_equal, &place))
			return fail(
				error, ERROR_STORE,
				"%s was written by a newer framehouse (migration %s); it is left untouched",
				store->name, name);
		g_ptr_array_remove_index(plan->pending, place);
	}
	return applied != NULL;
}

static bool
replace_views(Store *store, GError **error)
{
	g_autoptr(GPtrArray) paths = embedded_folder("schema/views");
	g_autoptr(GRegex) create = g_regex_new("^CREATE VIEW (\\w+)", G_REGEX_MULTILINE, 0, NULL);

	for (size_t i = 0; i < paths->len; i++) {
		g_autofree char *sql = g_regex_replace(create, embedded_file(paths->pdata[i]), -1,
						       0, store->engine->replace_view, 0, NULL);

		if (!store->engine->run_script(store, sql, error))
			return false;
	}
	return true;
}

static bool
apply(Store *store, const Plan *plan, GError **error)
{
	if (plan->content == CONTENT_NOTHING &&
	    !store_execute(store, "schema/store/migrate:create_log", NULL, error))
		return false;
	for (size_t i = 0; i < plan->pending->len; i++) {
		g_autofree char *name = g_path_get_basename(plan->pending->pdata[i]);

		if (!store->engine->run_script(store, embedded_file(plan->pending->pdata[i]),
					       error) ||
		    !store_execute(store, "schema/store/migrate:log",
				   BIND({ "name", text_value(name) }), error))
			return false;
	}
	if (!plan->pending->len)
		return true;
	return replace_views(store, error) &&
	       (!store->engine->finish_migration || store->engine->finish_migration(store, error));
}

bool
fail_no_warehouse(const char *name, GError **error)
{
	return fail(error, ERROR_NO_WAREHOUSE,
		    "there is no warehouse at %s; 'framehouse ingest' makes one", name);
}

bool
fail_outdated(const Store *store, GError **error)
{
	return fail(
		error, ERROR_STORE,
		"%s was written by an earlier framehouse, and this command only reads; 'framehouse fit' upgrades it",
		store->name);
}

bool
store_migrate(Store *store, StoreOpening opening, GError **error)
{
	g_auto(Plan) first_look = { 0 };
	g_auto(Plan) plan = { 0 };

	if (!make_plan(store, &first_look, error))
		return false;
	if (first_look.content == CONTENT_NOTHING && must_exist(opening))
		return fail_no_warehouse(store->name, error);
	if (!first_look.pending->len)
		return true;
	if (opening == STORE_CURRENT)
		return fail_outdated(store, error);
	if (first_look.content == CONTENT_WAREHOUSE && store->engine->prepare_migration &&
	    !store->engine->prepare_migration(store, error))
		return false;

	/* Look again under the lock: another process may have done it meanwhile. */
	g_autoptr(Transaction) transaction = store_begin_write(store, error);

	return transaction && make_plan(store, &plan, error) && apply(store, &plan, error) &&
	       transaction_commit(transaction, error);
}
