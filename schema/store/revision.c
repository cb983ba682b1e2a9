#include "revision.h"

#include <inttypes.h>
#include <xxhash.h>

struct Revision {
	Store *store;
	Transaction *transaction;
	GHashTable *setup_ids, *build_ids; /* by Names */
	GHashTable *touched; /* a branch's interned name -> the set of its setups' ids */
};

/* Those of a setup or of a build. They are interned, so their addresses stand for them. */
typedef struct {
	const char *text[5];
} Names;

static guint
hash_names(const void *names)
{
	return (guint)XXH3_64bits(names, sizeof(Names));
}

static gboolean
same_names(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(Names)) == 0;
}

static GHashTable *
id_cache_new(void)
{
	return g_hash_table_new_full(hash_names, same_names, g_free, NULL);
}

Revision *
revision_begin(Store *store, TransactionKind kind, GError **error)
{
	Transaction *transaction = store_begin(store, kind, error);

	if (!transaction)
		return NULL;

	Revision *revision = g_new0(Revision, 1);

	revision->store = store;
	revision->transaction = transaction;
	revision->setup_ids = id_cache_new();
	revision->build_ids = id_cache_new();
	revision->touched =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
	return revision;
}

bool
revision_resume(Revision *revision, TransactionKind kind, GError **error)
{
	transaction_free(revision->transaction);
	g_hash_table_remove_all(revision->setup_ids);
	g_hash_table_remove_all(revision->build_ids);
	g_hash_table_remove_all(revision->touched);
	revision->transaction = store_begin(revision->store, kind, error);
	return revision->transaction != NULL;
}

void
revision_free(Revision *revision)
{
	if (!revision)
		return;
	transaction_free(revision->transaction);
	g_hash_table_unref(revision->setup_ids);
	g_hash_table_unref(revision->build_ids);
	g_hash_table_unref(revision->touched);
	g_free(revision);
}

static void
touch(Revision *revision, const char *branch, int64_t setup)
{
	GHashTable *setups = g_hash_table_lookup(revision->touched, branch);

	if (!setups) {
		setups = g_hash_table_new(NULL, NULL);
		g_hash_table_insert(revision->touched, (char *)branch, setups);
	}
	g_hash_table_add(setups, GSIZE_TO_POINTER(setup));
}

bool
revision_touch_runs(Revision *revision, const GArray *runs, GError **error)
{
	g_autoptr(Table) places =
		store_query(revision->store, "schema/store/catalogue:places_of_runs",
			    BIND({ "runs", integer_list_value(runs) }), error);

	if (!places)
		return false;
	for (size_t row = 0; row < places->rows; row++)
		touch(revision, intern(table_text(places, row, "branch")),
		      table_integer(places, row, "setup_id"));
	return true;
}

static bool
find_or_add_setup(Store *store, const Parameter *names, int64_t *id, GError **error)
{
	if (!store_query_integer(store, "schema/store/catalogue:find_setup", names, id, error))
		return false;
	if (*id != ABSENT)
		return true;
	return store_query_integer(store, "schema/store/catalogue:add_setup", names, id, error);
}

static bool
find_or_add_build(Store *store, const Parameter *names, int64_t *id, GError **error)
{
	if (!store_query_integer(store, "schema/store/catalogue:find_build", names, id, error))
		return false;
	if (*id != ABSENT)
		return true;
	return store_execute(store, "schema/store/catalogue:unorder_branch", names, error) &&
	       store_query_integer(store, "schema/store/catalogue:add_build", names, id, error);
}

typedef bool (*FindOrAdd)(Store *store, const Parameter *names, int64_t *id, GError **error);

static bool
find_id(Store *store, GHashTable *cache, Names key, FindOrAdd find_or_add, const Parameter *names,
	int64_t *id, GError **error)
{
	*id = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(cache, &key));
	if (*id)
		return true;
	if (!find_or_add(store, names, id, error))
		return false;
	g_hash_table_insert(cache, g_memdup2(&key, sizeof(key)), GSIZE_TO_POINTER(*id));
	return true;
}

bool
revision_place_run(Revision *revision, const Labels *labels, const char *mode, int64_t *setup,
		   int64_t *build, GError **error)
{
	const char *const *text = labels->text;
	const Names of_setup = { { text[LABEL_DEVICE], text[LABEL_WORKLOAD],
				   text[LABEL_WORKLOAD_VERSION], text[LABEL_VARIANT], mode } };
	const Names of_build = { { text[LABEL_BRANCH], text[LABEL_BUILD] } };
	LabelParameters names = bind_labels(labels, mode);

	if (!find_id(revision->store, revision->setup_ids, of_setup, find_or_add_setup, names.list,
		     setup, error) ||
	    !find_id(revision->store, revision->build_ids, of_build, find_or_add_build, names.list,
		     build, error))
		return false;
	touch(revision, text[LABEL_BRANCH], *setup);
	return true;
}

bool
revision_settle_run(Revision *revision, int64_t run, const Labels *labels, const char *captured_at,
		    GError **error)
{
	g_autoptr(Table) captures = store_query(revision->store, "schema/store/catalogue:run",
						BIND({ "run", integer_value(run) }), error);
	int64_t setup, build;

	if (!captures)
		return false;
	if (!captures->rows)
		return fail(error, ERROR_USAGE, "there is no run %" PRId64, run);

	Labels stored = labels_of_row(captures, 0), settled = { 0 };

	labels_fill(&settled, labels);
	labels_fill(&settled, &stored);
	if (!revision_place_run(revision, &settled, intern(table_text(captures, 0, "mode")), &setup,
				&build, error))
		return false;

	const Parameter *move = BIND({ "run", integer_value(run) },
				     { "setup", *table_cell(captures, 0, "setup_id") },
				     { "branch", text_value(stored.text[LABEL_BRANCH]) },
				     { "device", text_value(stored.text[LABEL_DEVICE]) },
				     { "to_device", text_value(settled.text[LABEL_DEVICE]) },
				     { "to_setup", integer_value(setup) },
				     { "to_branch", text_value(settled.text[LABEL_BRANCH]) },
				     { "to_build", integer_value(build) },
				     { "status", *table_cell(captures, 0, "status") },
				     { "capture", *table_cell(captures, 0, "capture_id") },
				     { "captured_at", text_value(captured_at) });

	return store_execute(revision->store, "schema/store/catalogue:update_run", move, error) &&
	       store_execute(revision->store, "schema/store/catalogue:move_events", move, error) &&
	       store_execute(revision->store, "schema/store/catalogue:move_device_events", move,
			     error);
}

static bool
mark_unfitted(Store *store, const char *branch, GHashTable *setups, GError **error)
{
	g_autoptr(GArray) ids = integers_new();
	GHashTableIter each;
	void *id;

	g_hash_table_iter_init(&each, setups);
	while (g_hash_table_iter_next(&each, &id, NULL))
		integers_add(ids, (int64_t)GPOINTER_TO_SIZE(id));
	return store_execute(
		store, "schema/store/catalogue:mark_unfitted",
		BIND({ "branch", text_value(branch) }, { "setups", integer_list_value(ids) }),
		error);
}

bool
revision_commit(Revision *revision, GError **error)
{
	GHashTableIter each;
	void *branch, *setups;

	g_hash_table_iter_init(&each, revision->touched);
	while (g_hash_table_iter_next(&each, &branch, &setups))
		if (!mark_unfitted(revision->store, branch, setups, error))
			return false;
	return transaction_commit(revision->transaction, error);
}
