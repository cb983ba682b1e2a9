/* All that is known of one shader or program. */
#include "../questions.h"

#include "framehouse/stats.h"

#define COLUMNS                                                                                    \
	"section shader stage device workload workload_version variant mode branch build program " \
	"call_no first_frame last_frame runs calls cpu_ns gpu_ns metric value source"
#define MOST_NAMED 5
/* Sorts after whatever follows a prefix. */
#define LAST_CHARACTER "\xf4\x8f\xbf\xbf"

static Table *
starting_with(Store *store, const char *statement, const char *prefix, GError **error)
{
	g_autofree char *last = g_strconcat(prefix, LAST_CHARACTER, NULL);

	return store_query(store, statement,
			   BIND({ "prefix", text_value(prefix) }, { "last", text_value(last) },
				{ "mode", text_value(STATISTICS_MODE) },
				{ "most", integer_value(MOST_NAMED) }),
			   error);
}

/* Such lists are sorted, so a name comes before all that it is the start of. */
static bool
has_exactly(const Table *found, const char *name)
{
	return found->rows && same_text(table_text(found, 0, "hash"), name);
}

/*
 * A shader that no stored trace has may still have statistics or GPU work, under a hash or a file's
 * name. A whole name counts for more than the start of a hash, and that for more than the start of
 * a name.
 */
static char *
find_shader(Store *store, const char *text, GError **error)
{
	g_autofree char *prefix = g_utf8_make_valid(text, -1), *lower = g_ascii_strdown(prefix, -1);
	g_autoptr(Table) hashes = starting_with(store, "query/run/shader:hashes", lower, error);

	if (!hashes)
		return NULL;
	if (has_exactly(hashes, lower))
		return g_steal_pointer(&lower);

	g_autoptr(Table) names =
		starting_with(store, "query/run/shader:reported_names", prefix, error);

	if (!names)
		return NULL;
	if (has_exactly(names, prefix))
		return g_steal_pointer(&prefix);

	const Table *found = hashes->rows ? hashes : names;
	g_autoptr(GString) list = g_string_new(NULL);

	if (found->rows == 1)
		return g_strdup(table_text(found, 0, "hash"));
	for (size_t row = 0; row < found->rows; row++)
		g_string_append_printf(list, " %s", table_text(found, row, "hash"));
	if (found->rows)
		fail(error, ERROR_USAGE, "several shaders start with '%s':%s%s", prefix, list->str,
		     found->rows == MOST_NAMED ? " ..." : "");
	else
		fail(error, ERROR_USAGE,
		     "no shader starts with '%s'; 'framehouse calls RUN --by shader' lists those of a run",
		     prefix);
	return NULL;
}

/* Takes @rows. Returns false for NULL. */
static bool
add_section(Table *table, const char *section, Table *rows)
{
	if (!rows)
		return false;
	for (size_t row = 0; row < rows->rows; row++)
		table_set(table, table_copy_row(table, rows, row), "section", text_value(section));
	table_free(rows);
	return true;
}

/* Takes the rows of runs, and gives one for each build, with their medians. */
static Table *
by_build(Table *runs)
{
	static const char *const figures[] = { "calls", "cpu_ns", "gpu_ns" };
	Table *builds = runs ? table_new(COLUMNS) : NULL;

	for (size_t first = 0, end; runs && first < runs->rows; first = end) {
		size_t row = table_copy_row(builds, runs, first);
		g_autoptr(GArray) rows = integers_new();

		end = table_end_of_group(
			runs, first, "device workload workload_version variant mode branch build");
		for (size_t each = first; each < end; each++)
			integers_add(rows, (int64_t)each);
		table_set(builds, row, "runs", integer_value(rows->len));
		for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
			g_autoptr(GArray) values = reals_of_rows(runs, rows, figures[i]);

			table_set(builds, row, figures[i], real_value(median_of(values)));
		}
	}
	table_free(runs);
	return builds;
}

Table *
query_shader(const Selection *selection, const char *prefix, GError **error)
{
	Store *store = selection->store;
	g_autofree char *hash = find_shader(store, prefix, error);
	g_autoptr(Table) programs = hash ? store_query(store, "query/run/shader:programs",
						       BIND({ "hash", text_value(hash) }), error)
					 : NULL;

	if (!programs)
		return NULL;

	g_autoptr(GPtrArray) hashes = distinct_values(programs, "hash");
	const Parameter *which =
		BIND({ "hash", text_value(hash) }, { "programs", text_list_value(hashes) },
		     { "statistics_mode", text_value(STATISTICS_MODE) });
	g_autoptr(Table) table = table_new(COLUMNS);

	if (!add_section(table, "source",
			 store_query(store, "query/run/shader:source", which, error)) ||
	    !add_section(table, "use", store_query(store, "query/run/shader:use", which, error)) ||
	    !add_section(
		    table, "cost",
		    by_build(selection_query(selection, "query/run/shader:cost", which, error))) ||
	    !add_section(table, "statistics",
			 selection_query(selection, "query/run/shader:statistics", which, error)))
		return NULL;
	for (size_t row = 0; row < table->rows; row++)
		if (!table_text(table, row, "shader"))
			table_set(table, row, "shader", text_value(hash));
	return g_steal_pointer(&table);
}

GArray *
query_traces(const Selection *selection, GError **error)
{
	g_autoptr(Table) traces =
		selection_query(selection, "query/run/shader:traces", NULL, error);

	return traces ? table_integers(traces, "id") : NULL;
}
