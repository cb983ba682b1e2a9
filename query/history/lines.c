#include "lines.h"

/* Each device's head is the first row of the newest build that is known of its line. */
static size_t
head_of(GHashTable *heads, const Table *ran, size_t row)
{
	return GPOINTER_TO_SIZE(g_hash_table_lookup(heads, table_text(ran, row, "device")));
}

static void
set_head(GHashTable *heads, const Table *ran, size_t row, size_t head)
{
	g_hash_table_insert(heads, (char *)table_text(ran, row, "device"), GSIZE_TO_POINTER(head));
}

/* Gives the devices of one build the newest of their heads. Says whether that changed any. */
static bool
share_head(GHashTable *heads, const Table *ran, size_t first, size_t end)
{
	size_t newest = SIZE_MAX, oldest = 0;

	for (size_t row = first; row < end; row++) {
		newest = MIN(newest, head_of(heads, ran, row));
		oldest = MAX(oldest, head_of(heads, ran, row));
	}
	for (size_t row = first; row < end; row++)
		set_head(heads, ran, row, newest);
	return newest != oldest;
}

static GHashTable *
find_heads(const Table *ran)
{
	GHashTable *heads = g_hash_table_new(g_str_hash, g_str_equal);
	bool changed = true;

	for (size_t first = 0, end; first < ran->rows; first = end) {
		end = table_end_of_group(ran, first, "build_id");
		for (size_t row = first; row < end; row++)
			if (!g_hash_table_contains(heads, table_text(ran, row, "device")))
				set_head(heads, ran, row, first);
	}
	while (changed) {
		changed = false;
		for (size_t first = 0, end; first < ran->rows; first = end) {
			end = table_end_of_group(ran, first, "build_id");
			if (!table_cell(ran, first, "position")->null)
				changed |= share_head(heads, ran, first, end);
		}
	}
	return heads;
}

/* As find_lines(), by what @builds alone show. */
static Table *
lines_in(Store *store, const char *branch, const GArray *builds, GError **error)
{
	g_autoptr(Table) ran = store_query(
		store, "query/history/lines:devices_in_builds",
		BIND({ "branch", text_value(branch) }, { "builds", integer_list_value(builds) }),
		error);

	if (!ran)
		return NULL;

	g_autoptr(GHashTable) heads = find_heads(ran);
	g_autoptr(GPtrArray) devices = distinct_values(ran, "device");
	g_autofree double *recency = g_new(double, devices->len);
	Table *lines = table_new("device build_id branch build position");

	for (size_t i = 0; i < devices->len; i++) {
		size_t head = GPOINTER_TO_SIZE(g_hash_table_lookup(heads, devices->pdata[i]));

		table_set(lines, table_copy_row(lines, ran, head), "device",
			  text_value(devices->pdata[i]));
		recency[i] = -(double)head;
	}
	table_rank(lines, recency);
	return lines;
}

/* The build with a place at which most devices are; ABSENT if there is none. */
static int64_t
largest_line(const Table *lines)
{
	int64_t largest = ABSENT;

	for (size_t first = 0, end, most = 0; first < lines->rows; first = end) {
		end = table_end_of_group(lines, first, "build_id");
		if (end - first > most && !table_cell(lines, first, "position")->null) {
			most = end - first;
			largest = table_integer(lines, first, "build_id");
		}
	}
	return largest;
}

/* Adds the newest build of the largest of @lines, and all builds of the others. */
static bool
add_deciding_builds(Store *store, const char *branch, const Table *lines, GArray *builds,
		    GError **error)
{
	g_autoptr(GPtrArray) within = g_ptr_array_new(), apart = g_ptr_array_new();
	int64_t largest = largest_line(lines), newest;

	for (size_t row = 0; row < lines->rows; row++)
		g_ptr_array_add(table_integer(lines, row, "build_id") == largest ? within : apart,
				(char *)table_text(lines, row, "device"));

	g_autoptr(Table) theirs = store_query(store, "query/history/lines:builds_of_devices",
					      BIND({ "devices", text_list_value(apart) }), error);

	if (!theirs || !store_query_integer(store, "query/history/lines:newest_build",
					    BIND({ "branch", text_value(branch) },
						 { "devices", text_list_value(within) }),
					    &newest, error))
		return false;
	for (size_t row = 0; row < theirs->rows; row++)
		integers_add(builds, table_integer(theirs, row, "build_id"));
	if (newest != ABSENT)
		integers_add(builds, newest);
	return true;
}

/* A farm's runs are too many to read, and each device's last build already links most of them. */
Table *
find_lines(Store *store, const char *branch, GError **error)
{
	g_autoptr(Table) last = store_query(store, "query/history/lines:last_builds", NULL, error);

	if (!last)
		return NULL;

	g_autoptr(GArray) builds = table_integers(last, "build_id");
	g_autoptr(Table) likely = lines_in(store, branch, builds, error);

	if (!likely || !add_deciding_builds(store, branch, likely, builds, error))
		return NULL;
	return lines_in(store, branch, builds, error);
}
