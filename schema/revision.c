#include "revision.h"

#include "series/series.h"

#include <inttypes.h>

typedef struct {
	GHashTable *setups; /* the set of ids of those touched */
	bool reordered;	    /* all its setups are */
	bool has_new_build;
} TouchedBranch;

struct Revision {
	Store *store;
	Transaction *transaction;
	GHashTable *setup_ids, *build_ids; /* by the addresses of their interned names */
	GHashTable *branches;		   /* interned name -> TouchedBranch */
	GArray *moved;			   /* the runs that were given other labels */
	bool may_leave_unused;		   /* setups or builds without runs */
};

static void
touched_branch_free(void *data)
{
	g_hash_table_unref(((TouchedBranch *)data)->setups);
	g_free(data);
}

static GHashTable *
id_cache_new(void)
{
	return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
				     NULL);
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
	revision->moved = integers_new();
	revision->setup_ids = id_cache_new();
	revision->build_ids = id_cache_new();
	revision->branches = g_hash_table_new_full(NULL, NULL, NULL, touched_branch_free);
	return revision;
}

void
revision_free(Revision *revision)
{
	if (!revision)
		return;
	transaction_free(revision->transaction);
	g_array_unref(revision->moved);
	g_hash_table_unref(revision->setup_ids);
	g_hash_table_unref(revision->build_ids);
	g_hash_table_unref(revision->branches);
	g_free(revision);
}

static TouchedBranch *
touched_branch(Revision *revision, const char *name)
{
	TouchedBranch *branch = g_hash_table_lookup(revision->branches, intern(name));

	if (!branch) {
		branch = g_new0(TouchedBranch, 1);
		branch->setups = g_hash_table_new(NULL, NULL);
		g_hash_table_insert(revision->branches, (char *)intern(name), branch);
	}
	return branch;
}

void
revision_touch_branch(Revision *revision, const char *branch)
{
	touched_branch(revision, branch)->reordered = true;
}

bool
revision_touch_runs(Revision *revision, const GArray *runs, GError **error)
{
	g_autoptr(Table) places = store_query(revision->store, "schema/catalogue:places_of_runs",
					      BIND({ "runs", integer_list_value(runs) }), error);

	for (size_t row = 0; places && row < places->rows; row++)
		g_hash_table_add(
			touched_branch(revision, table_text(places, row, "branch"))->setups,
			GSIZE_TO_POINTER(table_integer(places, row, "setup_id")));
	revision->may_leave_unused = true;
	return places != NULL;
}

static bool
find_or_add_setup(Revision *revision, const Parameter *names, int64_t *id, GError **error)
{
	return store_query_integer(revision->store, "schema/catalogue:find_setup", names, id,
				   error) &&
	       (*id != ABSENT || store_query_integer(revision->store, "schema/catalogue:add_setup",
						     names, id, error));
}

static bool
find_or_add_build(Revision *revision, const Parameter *names, int64_t *id, GError **error)
{
	if (!store_query_integer(revision->store, "schema/catalogue:find_build", names, id, error))
		return false;
	if (*id != ABSENT)
		return true;
	touched_branch(revision, names[LABEL_BRANCH].value.text)->has_new_build = true;
	return store_execute(revision->store, "schema/catalogue:add_branch", names, error) &&
	       store_query_integer(revision->store, "schema/catalogue:add_build", names, id, error);
}

/* 0 if it is not there. */
static int64_t
cached_id(GHashTable *cache, GBytes *key)
{
	return (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(cache, key));
}

bool
revision_place_run(Revision *revision, const Labels *labels, const char *mode, int64_t *setup,
		   int64_t *build, GError **error)
{
	const char *const *text = labels->text;
	const char *setup_names[] = { text[LABEL_DEVICE], text[LABEL_WORKLOAD],
				      text[LABEL_WORKLOAD_VERSION], text[LABEL_VARIANT], mode };
	const char *build_names[] = { text[LABEL_BRANCH], text[LABEL_BUILD] };
	g_autoptr(GBytes) setup_key = g_bytes_new(setup_names, sizeof(setup_names));
	g_autoptr(GBytes) build_key = g_bytes_new(build_names, sizeof(build_names));
	Parameter names[LABEL_COUNT + 2] = { [LABEL_COUNT] = { "mode", text_value(mode) } };

	for (int label = 0; label < LABEL_COUNT; label++)
		names[label] = (Parameter){ label_names[label], text_value(text[label]) };
	*setup = cached_id(revision->setup_ids, setup_key);
	*build = cached_id(revision->build_ids, build_key);
	if ((!*setup && !find_or_add_setup(revision, names, setup, error)) ||
	    (!*build && !find_or_add_build(revision, names, build, error)))
		return false;
	g_hash_table_insert(revision->setup_ids, g_steal_pointer(&setup_key),
			    GSIZE_TO_POINTER(*setup));
	g_hash_table_insert(revision->build_ids, g_steal_pointer(&build_key),
			    GSIZE_TO_POINTER(*build));
	g_hash_table_add(touched_branch(revision, text[LABEL_BRANCH])->setups,
			 GSIZE_TO_POINTER(*setup));
	return true;
}

Labels
labels_of_row(const Table *table, size_t row)
{
	Labels labels;

	for (int label = 0; label < LABEL_COUNT; label++)
		labels.text[label] = intern(table_text(table, row, label_names[label]));
	return labels;
}

bool
revision_settle_run(Revision *revision, int64_t run, const Labels *labels, const char *captured_at,
		    GError **error)
{
	g_autoptr(Table) captures = store_query(revision->store, "schema/catalogue:run",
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
				     { "to_setup", integer_value(setup) },
				     { "to_branch", text_value(settled.text[LABEL_BRANCH]) },
				     { "to_build", integer_value(build) },
				     { "status", *table_cell(captures, 0, "status") },
				     { "capture", *table_cell(captures, 0, "capture_id") },
				     { "captured_at", text_value(captured_at) });

	integers_add(revision->moved, run);
	return store_execute(revision->store, "schema/catalogue:update_run", move, error) &&
	       store_execute(revision->store, "schema/series/events:follow", move, error);
}

static bool
forget_unused_builds(Revision *revision, GError **error)
{
	g_autoptr(Table) gone =
		store_query(revision->store, "schema/catalogue:forget_unused_builds", NULL, error);

	for (size_t row = 0; gone && row < gone->rows; row++)
		touched_branch(revision, table_text(gone, row, "branch"))->has_new_build = true;
	return gone != NULL;
}

static int
compare_ids(const void *a, const void *b)
{
	return (GPOINTER_TO_SIZE(a) > GPOINTER_TO_SIZE(b)) -
	       (GPOINTER_TO_SIZE(a) < GPOINTER_TO_SIZE(b));
}

static bool
update_branch(Store *store, const char *name, const TouchedBranch *branch, GError **error)
{
	g_autoptr(GArray) setups = integers_new();
	g_autoptr(GList) touched = g_list_sort(g_hash_table_get_keys(branch->setups), compare_ids);
	bool reordered = branch->reordered;

	for (const GList *link = touched; link; link = link->next)
		integers_add(setups, (int64_t)GPOINTER_TO_SIZE(link->data));
	return order_builds(store, name, branch->has_new_build || reordered, &reordered, error) &&
	       refit_series(store, name, reordered ? NULL : setups, error);
}

bool
revision_commit(Revision *revision, GError **error)
{
	if ((revision->moved->len && !apply_warmup(revision->store, revision->moved, error)) ||
	    (revision->may_leave_unused && !forget_unused_builds(revision, error)))
		return false;

	g_autoptr(GList) names =
		g_list_sort(g_hash_table_get_keys(revision->branches), (GCompareFunc)strcmp);

	for (const GList *link = names; link; link = link->next)
		if (!update_branch(revision->store, link->data,
				   g_hash_table_lookup(revision->branches, link->data), error))
			return false;
	if (revision->may_leave_unused &&
	    !(store_execute(revision->store, "schema/series/events:forget_unused", NULL, error) &&
	      store_execute(revision->store, "schema/catalogue:forget_unused_setups", NULL, error)))
		return false;
	return transaction_commit(revision->transaction, error);
}
