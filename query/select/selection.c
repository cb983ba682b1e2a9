#include "selecting.h"

#include <inttypes.h>

#define MOST_LISTED 12

Selection *
selection_new(Store *store)
{
	Selection *selection = g_new0(Selection, 1);

	selection->store = store;
	return selection;
}

void
selection_free(Selection *selection)
{
	if (selection)
		g_clear_pointer(&selection->tags, g_array_unref);
	g_free(selection);
}

bool
is_selector(const char *text)
{
	return g_regex_match_simple("^(\\d+$|[\\w.-]+=)", text, G_REGEX_RAW, 0);
}

void
selection_require(Selection *selection, const char *key, const char *value)
{
	int label = label_from_name(key);

	if (label >= 0)
		selection->labels.text[label] = intern(value);
	else if (same_text(key, "mode"))
		selection->mode = intern(value);
	else if (same_text(key, "status"))
		selection->status = intern(value);
	else
		tags_set(&selection->tags, key, value);
}

bool
selection_parse(Selection *selection, const char *text, GError **error)
{
	/* A comma starts a new term only before "key=", so a value may hold one. */
	g_auto(GStrv) terms = g_regex_split_simple(",(?=[\\w.-]+=)", text, G_REGEX_RAW, 0);

	selection->text = intern(text);
	if (parse_integer(text, &selection->run))
		return selection->run > 0 || fail(error, ERROR_USAGE, "there is no run %s", text);
	if (!is_selector(text) || !strchr(text, '='))
		return fail(error, ERROR_USAGE,
			    "'%s' is not a run's id, a selector such as build=b07, or a file",
			    text);
	for (char **term = terms; *term; term++) {
		char *value = strchr(*term, '=');

		*value++ = '\0';
		if (!*value)
			return fail(error, ERROR_USAGE, "'%s=' needs a value", *term);
		selection_require(selection, *term, value);
	}
	return true;
}

static GArray *
terms_of(const Selection *selection)
{
	GArray *terms = tags_new();

	for (int label = 0; label < LABEL_COUNT; label++)
		tags_set(&terms, label_names[label], selection->labels.text[label]);
	tags_set(&terms, "mode", selection->mode);
	tags_set(&terms, "status", selection->status);
	tags_set_all(&terms, selection->tags);
	return terms;
}

static GPtrArray *
as_texts(const GArray *terms)
{
	GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; terms && i < terms->len; i++)
		g_ptr_array_add(texts, g_strconcat(g_array_index(terms, Tag, i).key, "=",
						   g_array_index(terms, Tag, i).value, NULL));
	return texts;
}

char *
selection_describe(const Selection *selection)
{
	g_autoptr(GArray) terms = terms_of(selection);
	g_autoptr(GPtrArray) texts = as_texts(terms);

	if (selection->run)
		return g_strdup(selection->text);
	g_ptr_array_add(texts, NULL);
	return terms->len ? g_strjoinv(",", (char **)texts->pdata) : g_strdup("the warehouse");
}

static int
compare_names(const void *a, const void *b)
{
	return compare_versions(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *
distinct_values(const Table *table, const char *column)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *values = g_ptr_array_new();

	for (size_t row = 0; row < table->rows; row++)
		if (g_hash_table_add(seen, (char *)table_text(table, row, column)))
			g_ptr_array_add(values, (char *)table_text(table, row, column));
	g_ptr_array_sort(values, compare_names);
	return values;
}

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

/* Returns false with an error if no run at all has this term. */
static bool
check_term(Store *store, const Tag *term, GError **error)
{
	g_autoptr(Table) values = store_query(store, "query/select/selection:known_values",
					      BIND({ "key", text_value(term->key) }), error);
	g_autoptr(Table) keys =
		values && !values->rows
			? store_query(store, "query/select/selection:tag_keys", NULL, error)
			: NULL;

	if (!values || (!values->rows && !keys))
		return false;
	for (size_t row = 0; row < values->rows; row++)
		if (same_text(table_text(values, row, "value"), term->value))
			return true;

	g_autofree char *known = list_values(keys ? keys : values, "value");

	if (keys)
		return fail(error, ERROR_USAGE, "no run has a label or tag '%s'; the tags are: %s",
			    term->key, *known ? known : "none");
	return fail(error, ERROR_USAGE, "no run has %s=%s; there is: %s", term->key, term->value,
		    known);
}

bool
fail_no_match(const Selection *selection, GError **error)
{
	g_autoptr(Table) ids =
		store_query(selection->store, "query/select/selection:id_range", NULL, error);
	g_autoptr(GArray) terms = terms_of(selection);
	g_autofree char *description = selection_describe(selection);

	if (!ids)
		return false;
	if (table_cell(ids, 0, "first")->null)
		return fail(error, ERROR_USAGE,
			    "the warehouse is empty; 'framehouse ingest PATH' stores captures");
	for (size_t i = 0; i < terms->len; i++)
		if (!check_term(selection->store, &g_array_index(terms, Tag, i), error))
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

static Table *
query_labels(const Selection *selection, const char *statement, GError **error)
{
	Parameter names[LABEL_COUNT + 2] = { [LABEL_COUNT] = { "mode",
							       text_value(selection->mode) } };

	for (int label = 0; label < LABEL_COUNT; label++)
		names[label] = (Parameter){ label_names[label],
					    text_value(selection->labels.text[label]) };
	return store_query(selection->store, statement, names, error);
}

GArray *
selection_setups(const Selection *selection, GError **error)
{
	g_autoptr(Table) setups = query_labels(selection, "query/select/selection:setups", error);

	return setups ? table_integers(setups, "id") : NULL;
}

Table *
selection_builds(const Selection *selection, GError **error)
{
	return query_labels(selection, "query/select/selection:builds", error);
}

GArray *
selection_setups_alone(const Selection *selection, GError **error)
{
	if (selection->run || selection->tags || selection->status) {
		fail(error, ERROR_USAGE,
		     "a series is chosen by device, workload, workload_version, variant, mode and branch, not by a run, status or tag");
		return NULL;
	}

	g_autoptr(GArray) setups = selection_setups(selection, error);
	g_autoptr(Table) builds = setups ? selection_builds(selection, error) : NULL;

	return builds && ((setups->len && builds->rows) || fail_no_match(selection, error))
		       ? g_steal_pointer(&setups)
		       : NULL;
}

Table *
selection_branch_builds(const Selection *selection, size_t *chosen, GError **error)
{
	g_autoptr(Table) matching = selection_builds(selection, error);
	Selection branch = { .store = selection->store };
	size_t newest = 0;

	if (!matching || (!matching->rows && !fail_no_match(selection, error)))
		return NULL;
	for (size_t row = 1; row < matching->rows; row++)
		if (same_text(table_text(matching, row, "branch"), DEFAULT_BRANCH) ||
		    !same_text(table_text(matching, newest, "branch"), DEFAULT_BRANCH))
			newest = row;
	branch.labels.text[LABEL_BRANCH] = intern(table_text(matching, newest, "branch"));
	if (!same_text(branch.labels.text[LABEL_BRANCH], DEFAULT_BRANCH) &&
	    !same_text(branch.labels.text[LABEL_BRANCH], table_text(matching, 0, "branch"))) {
		g_autofree char *names = list_values(matching, "branch");

		fail(error, ERROR_USAGE, "add branch=NAME to choose among the branches %s", names);
		return NULL;
	}

	Table *builds = selection_builds(&branch, error);

	for (size_t row = 0; builds && row < builds->rows; row++)
		if (table_integer(builds, row, "id") == table_integer(matching, newest, "id"))
			*chosen = row;
	return builds;
}

Table *
selection_runs_of_builds(const Selection *selection, const GArray *builds, GError **error)
{
	g_autoptr(GArray) setups = selection_setups(selection, error);
	g_autoptr(GPtrArray) tags = as_texts(selection->tags);

	return setups ? store_query(selection->store, "query/select/selection:runs",
				    BIND({ "run", integer_value(selection->run) },
					 { "setups", integer_list_value(setups) },
					 { "builds", integer_list_value(builds) },
					 { "status", text_value(selection->status) },
					 { "tags", text_list_value(tags) },
					 { "tag_count", integer_value(tags->len) }),
				    error)
		      : NULL;
}

Table *
selection_runs(const Selection *selection, GError **error)
{
	g_autoptr(Table) builds = selection_builds(selection, error);
	g_autoptr(GArray) ids = builds ? table_integers(builds, "id") : NULL;
	g_autoptr(Table) runs = ids ? selection_runs_of_builds(selection, ids, error) : NULL;

	return runs && (runs->rows || fail_no_match(selection, error)) ? g_steal_pointer(&runs)
								       : NULL;
}

bool
run_counts(const Table *runs, size_t row)
{
	return same_text(table_text(runs, row, "status"), "complete") &&
	       !table_integer(runs, row, "excluded");
}

bool
selection_one_run(const Selection *selection, int64_t *run, Table *remarks, GError **error)
{
	g_autoptr(Table) runs = selection_runs(selection, error);
	size_t best = 0;

	if (!runs)
		return false;
	for (size_t row = 1; row < runs->rows; row++)
		if (run_counts(runs, row) > run_counts(runs, best) ||
		    (run_counts(runs, row) == run_counts(runs, best) &&
		     table_integer(runs, row, "position") >= table_integer(runs, best, "position")))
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

bool
frame_range_parse(const char *text, FrameRange *range, GError **error)
{
	g_auto(GStrv) ends = g_strsplit(text, "-", 2);

	range->last = INT64_MAX;
	if (ends[0] && parse_integer(ends[0], &range->first) &&
	    (ends[1] ? !*ends[1] || parse_integer(ends[1], &range->last)
		     : parse_integer(ends[0], &range->last)) &&
	    range->first <= range->last)
		return true;
	return fail(error, ERROR_USAGE,
		    "'%s' is not a frame or a range of frames, such as 7, 10-20 or 10-", text);
}
