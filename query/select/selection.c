/* The setups, builds and runs that a selection matches. */
#include "selecting.h"

#include <inttypes.h>

#define MOST_LISTED 12

char *
list_values(const Table *table, const char *column)
{
	g_autoptr(GPtrArray) values = distinct_values(table, column);
	GString *list = g_string_new(NULL);

	for (size_t i = values->len > MOST_LISTED ? values->len - MOST_LISTED : 0; i < values->len;
	     i++)
		g_string_append_printf(list, "%s%s", list->len ? ", " : "",
				       (char *)values->pdata[i]);
	if (values->len > MOST_LISTED)
		g_string_append_printf(list, " and %u more", values->len - MOST_LISTED);
	return g_string_free(list, FALSE);
}

static bool
fail_unknown_key(Store *store, const char *key, GError **error)
{
	g_autoptr(Table) keys = store_query(store, "query/select/selection:tag_keys", NULL, error);

	if (!keys)
		return false;

	g_autofree char *known = list_values(keys, "value");

	return fail(error, ERROR_USAGE, "no run has a label or tag '%s'; the tags are: %s", key,
		    *known ? known : "none");
}

/* Returns false with an error if no run at all has this "key=value". */
static bool
check_term(Store *store, const char *term, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(term, "=", 2);
	g_autoptr(Table) values = store_query(store, "query/select/selection:known_values",
					      BIND({ "key", text_value(parts[0]) }), error);

	if (!values)
		return false;
	if (!values->rows)
		return fail_unknown_key(store, parts[0], error);
	for (size_t row = 0; row < values->rows; row++)
		if (same_text(table_text(values, row, "value"), parts[1]))
			return true;

	g_autofree char *known = list_values(values, "value");

	return fail(error, ERROR_USAGE, "no run has %s; there is: %s", term, known);
}

bool
fail_no_match(const Selection *selection, GError **error)
{
	g_autoptr(Table) ids =
		store_query(selection->store, "query/select/selection:id_range", NULL, error);
	g_autoptr(GPtrArray) terms = selection_terms(selection);
	g_autofree char *description = selection_describe(selection);

	if (!ids)
		return false;
	if (table_cell(ids, 0, "first")->null)
		return fail(error, ERROR_USAGE,
			    "the warehouse is empty; 'framehouse ingest PATH' stores captures");
	for (size_t i = 0; i < terms->len; i++)
		if (!check_term(selection->store, terms->pdata[i], error))
			return false;
	if (selection->run)
		return fail(error, ERROR_USAGE,
			    "there is no run %" PRId64 "%s; the ids go from %" PRId64
			    " to %" PRId64,
			    selection->run, terms->len ? " with those labels" : "",
			    table_integer(ids, 0, "first"), table_integer(ids, 0, "last"));
	return fail(error, ERROR_USAGE,
		    "no run has all of %s; 'framehouse runs' lists what there is", description);
}

Table *
selection_query(const Selection *selection, const char *statement, const Parameter *more,
		GError **error)
{
	g_autoptr(GArray) parameters = g_array_new(TRUE, FALSE, sizeof(Parameter));
	g_autoptr(GPtrArray) none = g_ptr_array_new();
	g_auto(Texts) names = { 0 };

	/* These come first, and so may take the name of a key. */
	for (; more && more->name; more++)
		g_array_append_vals(parameters, more, 1);
	for (int key = 0; key < SELECTION_KEYS; key++) {
		const GPtrArray *values = selection->values[key];
		const Parameter pair[] = {
			{ texts_printf(&names, "any_%s", key_name(key)), integer_value(!values) },
			{ key_name(key), text_list_value(values ? values : none) },
		};

		g_array_append_vals(parameters, pair, G_N_ELEMENTS(pair));
	}
	return store_query(selection->store, statement, &g_array_index(parameters, Parameter, 0),
			   error);
}

GArray *
selection_setups(const Selection *selection, GError **error)
{
	g_autoptr(Table) setups =
		selection_query(selection, "query/select/selection:setups", NULL, error);

	if (!setups)
		return NULL;

	GArray *ids = integers_new();

	for (size_t row = 0; row < setups->rows; row++)
		if (!selection->setups ||
		    integers_contain(selection->setups, table_integer(setups, row, "id")))
			integers_add(ids, table_integer(setups, row, "id"));
	return ids;
}

/* Oldest first on each branch. */
static Table *
selection_builds(const Selection *selection, GError **error)
{
	return selection_query(selection, "query/select/selection:builds", NULL, error);
}

GArray *
selection_setups_alone(const Selection *selection, GError **error)
{
	if (selection->run || selection->tags || selection->values[KEY_STATUS]) {
		fail(error, ERROR_USAGE,
		     "a series is chosen by device, workload, workload_version, variant, mode and branch, not by a run, status or tag");
		return NULL;
	}

	g_autoptr(GArray) setups = selection_setups(selection, error);

	if (!setups)
		return NULL;

	g_autoptr(Table) builds = selection_builds(selection, error);

	if (!builds)
		return NULL;
	if (!setups->len || !builds->rows) {
		fail_no_match(selection, error);
		return NULL;
	}
	return g_steal_pointer(&setups);
}

/* The last row of the default branch, or of the only one. SIZE_MAX if there are several others. */
static size_t
newest_build(const Table *builds)
{
	for (size_t row = builds->rows; row-- > 0;)
		if (same_text(table_text(builds, row, "branch"), DEFAULT_BRANCH))
			return row;
	return table_end_of_group(builds, 0, "branch") == builds->rows ? builds->rows - 1
								       : SIZE_MAX;
}

Table *
selection_one_build(const Selection *selection, GError **error)
{
	if (!require_one_build(selection, error))
		return NULL;

	g_autoptr(Table) builds = selection_builds(selection, error);

	if (!builds)
		return NULL;
	if (!builds->rows) {
		fail_no_match(selection, error);
		return NULL;
	}

	size_t newest = newest_build(builds);

	if (newest == SIZE_MAX) {
		g_autofree char *names = list_values(builds, "branch");

		fail(error, ERROR_USAGE, "add branch=NAME to choose among the branches %s", names);
		return NULL;
	}

	Table *build = table_new("build_id branch build position");

	table_copy_row(build, builds, newest);
	return build;
}

static int64_t
count_keys(const GPtrArray *tags)
{
	g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (size_t i = 0; i < tags->len; i++)
		g_hash_table_add(keys, g_strndup(tags->pdata[i], strcspn(tags->pdata[i], "=")));
	return g_hash_table_size(keys);
}

static Table *
runs_among(const Selection *selection, const GArray *setups, const Table *builds, GError **error)
{
	g_autoptr(GArray) build_ids = table_integers(builds, "build_id");
	g_autoptr(GPtrArray) tags =
		selection->tags ? g_ptr_array_ref(selection->tags) : g_ptr_array_new();

	return selection_query(selection, "query/select/selection:runs",
			       BIND({ "run", integer_value(selection->run) },
				    { "setups", integer_list_value(setups) },
				    { "builds", integer_list_value(build_ids) },
				    { "tags", text_list_value(tags) },
				    { "tag_count", integer_value(count_keys(tags)) }),
			       error);
}

Table *
selection_runs(const Selection *selection, GError **error)
{
	g_autoptr(GArray) setups = selection_setups(selection, error);

	if (!setups)
		return NULL;

	g_autoptr(Table) builds = selection_builds(selection, error);

	if (!builds)
		return NULL;

	g_autoptr(Table) runs = runs_among(selection, setups, builds, error);

	if (runs && !runs->rows) {
		fail_no_match(selection, error);
		return NULL;
	}
	return g_steal_pointer(&runs);
}

/* One that counts, and then that of the later build. Of equals, the one stored last. */
static bool
is_preferred(const Table *runs, size_t row, size_t earlier)
{
	if (table_integer(runs, row, "counted") != table_integer(runs, earlier, "counted"))
		return table_integer(runs, row, "counted");
	return table_integer(runs, row, "position") >= table_integer(runs, earlier, "position");
}

bool
selection_one_run(const Selection *selection, int64_t *run, Table *remarks, GError **error)
{
	g_autoptr(Table) runs = selection_runs(selection, error);
	size_t best = 0;

	if (!runs)
		return false;
	for (size_t row = 1; row < runs->rows; row++)
		if (is_preferred(runs, row, best))
			best = row;
	*run = table_integer(runs, best, "id");
	if (runs->rows > 1)
		table_note(remarks, "%zu runs match; this is run %" PRId64 ": %s on %s, build %s",
			   runs->rows, *run, table_text(runs, best, "workload"),
			   table_text(runs, best, "device"), table_text(runs, best, "build"));
	if (!same_text(table_text(runs, best, "status"), "complete"))
		table_warn(remarks, "run %" PRId64 " is marked %s", *run,
			   table_text(runs, best, "status"));
	return true;
}
