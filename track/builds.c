/* The order of the builds on a branch. */
#include "update.h"

#define SHORTEST_HASH 7

typedef struct {
	int64_t id;
	const char *name, *time;
	int64_t old_position, position;
} Build;

/* "b1234567" is a build's number, and so is anything without a letter. */
static bool
looks_like_hash(const char *name)
{
	size_t length = strlen(name);

	return length >= SHORTEST_HASH && strspn(name, "0123456789abcdef") == length &&
	       strspn(name + 1, "0123456789") != length - 1;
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

static bool
is_hexadecimal(const char *name)
{
	return strlen(name) >= SHORTEST_HASH && name[strspn(name, "0123456789abcdef")] == '\0';
}

/* The position of the one listed build that is @name, or whose hash it abbreviates or extends. */
static int64_t
listed_position(GHashTable *rows_by_prefix, const Table *listed, const char *name)
{
	g_autofree char *prefix = g_strndup(name, SHORTEST_HASH);
	const GArray *rows =
		g_hash_table_lookup(rows_by_prefix, is_hexadecimal(name) ? prefix : name);
	int64_t position = ABSENT;
	int matches = 0;

	for (size_t i = 0; rows && i < rows->len; i++) {
		const char *entry = table_text(listed, (size_t)integer_at(rows, i), "build");

		if (!g_str_has_prefix(entry, name) && !g_str_has_prefix(name, entry))
			continue;
		position = table_integer(listed, (size_t)integer_at(rows, i), "position");
		if (same_text(entry, name))
			return position;
		matches++;
	}
	return matches == 1 ? position : ABSENT;
}

static bool
place_by_list(Store *store, const char *branch, GArray *builds, GError **error)
{
	g_autoptr(Table) listed = store_query(store, "track/builds:listed",
					      BIND({ "branch", text_value(branch) }), error);
	g_autoptr(GHashTable) rows_by_prefix = g_hash_table_new_full(
		g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);

	if (!listed)
		return false;
	for (size_t row = 0; row < listed->rows; row++) {
		const char *name = table_text(listed, row, "build");
		g_autofree char *key =
			is_hexadecimal(name) ? g_strndup(name, SHORTEST_HASH) : g_strdup(name);

		if (!g_hash_table_contains(rows_by_prefix, key))
			g_hash_table_insert(rows_by_prefix, g_strdup(key), integers_new());
		integers_add(g_hash_table_lookup(rows_by_prefix, key), (int64_t)row);
	}
	for (size_t i = 0; i < builds->len; i++) {
		Build *build = &g_array_index(builds, Build, i);

		build->position = listed_position(rows_by_prefix, listed, build->name);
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

static bool
place_builds(Store *store, const char *branch, BuildOrder order, GError **error)
{
	g_autoptr(Table) stored =
		store_query(store, "track/builds:of_branch",
			    BIND({ "branch", text_value(branch) },
				 { "by_time", integer_value(order == ORDER_BY_TIME) }),
			    error);
	g_autoptr(GArray) builds = g_array_new(FALSE, FALSE, sizeof(Build));

	if (!stored)
		return false;
	for (size_t row = 0; row < stored->rows; row++) {
		Build build = { table_integer(stored, row, "id"), table_text(stored, row, "build"),
				table_text(stored, row, "time"),
				table_integer(stored, row, "position"), ABSENT };

		g_array_append_val(builds, build);
	}
	if (order != ORDER_BY_LIST)
		place_by_sorting(builds, order == ORDER_BY_TIME);
	else if (!place_by_list(store, branch, builds, error))
		return false;
	if (changed_order(builds) && !unfit_branch(store, branch, error))
		return false;
	return store_positions(store, builds, error);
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
