/* The order of the builds on a branch. */
#include "update.h"

#define SHORTEST_HASH 7
#define AFTER_ALL_TIMES "9999"

typedef struct {
	int64_t id;
	const char *name, *time;
	int64_t old_position, position;
} Build;

static bool
is_hexadecimal(const char *name)
{
	return strlen(name) >= SHORTEST_HASH && name[strspn(name, "0123456789abcdef")] == '\0';
}

/* "b1234567" is a build's number, and so is anything without a letter. */
static bool
looks_like_hash(const char *name)
{
	return is_hexadecimal(name) && strspn(name + 1, "0123456789") != strlen(name) - 1;
}

static int
compare_names(const void *a, const void *b)
{
	return compare_versions(((const Build *)a)->name, ((const Build *)b)->name);
}

static int
compare_times(const void *a, const void *b)
{
	return g_strcmp0(((const Build *)a)->time, ((const Build *)b)->time);
}

static int
compare_old_positions(const void *a, const void *b)
{
	return COMPARE(((const Build *)a)->old_position, ((const Build *)b)->old_position);
}

/* The builds come in the order they were first seen, and the sort keeps that among equals. */
static void
place_by_sorting(GArray *builds, bool by_time)
{
	bool hashes = false;
	int64_t position = 0;

	for (size_t i = 0; i < builds->len; i++)
		hashes |= looks_like_hash(g_array_index(builds, Build, i).name);
	if (by_time)
		g_array_sort(builds, compare_times);
	else if (!hashes)
		g_array_sort(builds, compare_names);
	for (size_t i = 0; i < builds->len; i++) {
		Build *build = &g_array_index(builds, Build, i);

		build->position = same_text(build->name, UNKNOWN) ? ABSENT : ++position;
	}
}

/* Builds whose names may be one another's have the same key. */
static char *
key_of(const char *name)
{
	return is_hexadecimal(name) ? g_strndup(name, SHORTEST_HASH) : g_strdup(name);
}

static GHashTable *
index_listed(const Table *listed)
{
	GHashTable *rows_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							(GDestroyNotify)g_array_unref);

	for (size_t row = 0; row < listed->rows; row++) {
		g_autofree char *key = key_of(table_text(listed, row, "build"));

		if (!g_hash_table_contains(rows_by_key, key))
			g_hash_table_insert(rows_by_key, g_strdup(key), integers_new());
		integers_add(g_hash_table_lookup(rows_by_key, key), (int64_t)row);
	}
	return rows_by_key;
}

static int64_t
listed_row(GHashTable *rows_by_key, const Table *listed, const char *name)
{
	g_autofree char *key = key_of(name);
	const GArray *rows = g_hash_table_lookup(rows_by_key, key);
	int64_t found = ABSENT;
	int matches = 0;

	for (size_t i = 0; rows && i < rows->len; i++) {
		const char *entry = table_text(listed, (size_t)integer_at(rows, i), "build");

		if (!g_str_has_prefix(entry, name) && !g_str_has_prefix(name, entry))
			continue;
		found = integer_at(rows, i);
		if (same_text(entry, name))
			return found;
		matches++;
	}
	return matches == 1 ? found : ABSENT;
}

int64_t
track_find_listed(const Table *listed, const char *name)
{
	g_autoptr(GHashTable) rows_by_key = index_listed(listed);

	return listed_row(rows_by_key, listed, name);
}

static bool
place_by_list(Store *store, const char *branch, GArray *builds, GError **error)
{
	g_autoptr(Table) listed = store_query(store, "track/builds:listed",
					      BIND({ "branch", text_value(branch) }), error);

	if (!listed)
		return false;

	g_autoptr(GHashTable) rows_by_key = index_listed(listed);

	for (size_t i = 0; i < builds->len; i++) {
		Build *build = &g_array_index(builds, Build, i);
		int64_t row = listed_row(rows_by_key, listed, build->name);

		build->position =
			row == ABSENT ? ABSENT : table_integer(listed, (size_t)row, "position");
	}
	return true;
}

static bool
changed_order(GArray *builds)
{
	int64_t previous = 0;

	g_array_sort(builds, compare_old_positions);
	for (size_t i = 0; i < builds->len; i++) {
		const Build *build = &g_array_index(builds, Build, i);

		if (build->old_position == ABSENT)
			continue;
		if (build->position < previous)
			return true;
		previous = build->position;
	}
	return false;
}

static bool
store_positions(Store *store, const GArray *builds, GError **error)
{
	for (size_t i = 0; i < builds->len; i++) {
		const Build *build = &g_array_index(builds, Build, i);

		if (build->position != build->old_position &&
		    !store_execute(store, "track/builds:set_position",
				   BIND({ "id", integer_value(build->id) },
					{ "position", integer_value(build->position) }),
				   error))
			return false;
	}
	return true;
}

static Table *
stored_builds(Store *store, const char *branch, BuildOrder order, GError **error)
{
	return store_query(store, "track/builds:of_branch",
			   BIND({ "branch", text_value(branch) },
				{ "by_time", integer_value(order == ORDER_BY_TIME) }),
			   error);
}

static GArray *
builds_of(const Table *stored)
{
	GArray *builds = g_array_new(FALSE, FALSE, sizeof(Build));

	for (size_t row = 0; row < stored->rows; row++) {
		Build build = { table_integer(stored, row, "id"), table_text(stored, row, "build"),
				table_text(stored, row, "time"),
				table_integer(stored, row, "position"), ABSENT };

		g_array_append_val(builds, build);
	}
	return builds;
}

static bool
find_positions(Store *store, const char *branch, BuildOrder order, GArray *builds, GError **error)
{
	if (order == ORDER_BY_LIST)
		return place_by_list(store, branch, builds, error);
	place_by_sorting(builds, order == ORDER_BY_TIME);
	return true;
}

static bool
place_builds(Store *store, const char *branch, BuildOrder order, GError **error)
{
	g_autoptr(Table) stored = stored_builds(store, branch, order, error);
	g_autoptr(GArray) builds = stored ? builds_of(stored) : NULL;

	if (!builds || !find_positions(store, branch, order, builds, error))
		return false;
	if (changed_order(builds) && !unfit_branch(store, branch, error))
		return false;
	return store_positions(store, builds, error);
}

/*
 * Gives @builds the rows of @commits as their old positions. The commits that they lack are added
 * as if stored just now, and in the worst order.
 */
static void
join_commits(GArray *builds, const char *branch, Table *commits)
{
	g_autoptr(GHashTable) rows_by_key = index_listed(commits);

	for (size_t i = 0; i < builds->len; i++) {
		Build *build = &g_array_index(builds, Build, i);

		build->old_position = listed_row(rows_by_key, commits, build->name);
		if (build->old_position == ABSENT)
			continue;
		table_set(commits, (size_t)build->old_position, "build", text_value(build->name));
		table_set(commits, (size_t)build->old_position, "branch", text_value(branch));
	}
	for (size_t row = commits->rows; row--;) {
		Build build = { 0, table_text(commits, row, "build"), AFTER_ALL_TIMES,
				(int64_t)row };

		if (!table_text(commits, row, "branch"))
			g_array_append_val(builds, build);
	}
}

bool
track_match_builds(Store *store, const char *branch, Table *commits, bool *keeps_order,
		   GError **error)
{
	g_autoptr(Table) about = store_query(store, "track/builds:branch",
					     BIND({ "branch", text_value(branch) }), error);

	if (!about)
		return false;

	BuildOrder order =
		build_order_from_name(about->rows ? table_text(about, 0, "ordering") : NULL);
	g_autoptr(Table) stored = stored_builds(store, branch, order, error);
	g_autoptr(GArray) builds = stored ? builds_of(stored) : NULL;

	if (!builds)
		return false;
	join_commits(builds, branch, commits);
	if (!find_positions(store, branch, order, builds, error))
		return false;
	*keeps_order = !changed_order(builds);
	return true;
}

bool
order_builds(Store *store, const char *branch, GError **error)
{
	const Parameter *which = BIND({ "branch", text_value(branch) });
	g_autoptr(Table) gone = store_query(store, "track/builds:forget_unused", which, error);

	if (!gone)
		return false;

	g_autoptr(Table) about = store_query(store, "track/builds:branch", which, error);

	if (!about)
		return false;

	BuildOrder order = build_order_from_name(table_text(about, 0, "ordering"));

	/* Any new run may give its build an earlier time. */
	if (!table_integer(about, 0, "unordered") && !gone->rows && order != ORDER_BY_TIME)
		return true;
	return place_builds(store, branch, order, error) &&
	       store_execute(store, "track/builds:mark_ordered", which, error);
}
