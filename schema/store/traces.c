/* Storing, reading back and removing what traces say. */
#include "traces.h"

#include "revision.h"

static Table *
stored_trace(Store *store, const Labels *labels, GError **error)
{
	return store_query(store, "schema/store/traces:of_workload",
			   BIND({ "workload", text_value(labels->text[LABEL_WORKLOAD]) },
				{ "version", text_value(labels->text[LABEL_WORKLOAD_VERSION]) }),
			   error);
}

bool
store_has_trace(Store *store, const Labels *labels, bool *has, GError **error)
{
	g_autoptr(Table) stored = stored_trace(store, labels, error);

	*has = stored && stored->rows;
	return stored != NULL;
}

bool
store_match_trace(Store *store, const Labels *labels, const ApiTrace *trace, TraceNews *news,
		  GError **error)
{
	g_autoptr(Table) stored = stored_trace(store, labels, error);

	if (!stored)
		return false;
	if (!stored->rows)
		*news = TRACE_NEW;
	else if (same_text(table_text(stored, 0, "digest"), api_trace_digest(trace).digits))
		*news = TRACE_PRESENT;
	else
		*news = TRACE_REPLACES;
	return true;
}

static bool
execute_all(Store *store, const char *const *statements, const Parameter *parameters,
	    GError **error)
{
	for (; *statements; statements++) {
		g_autofree char *statement = g_strconcat("schema/store/traces:", *statements, NULL);

		if (!store_execute(store, statement, parameters, error))
			return false;
	}
	return true;
}

/* A source goes with the last trace that uses it. */
static bool
forget_traces(Store *store, const GArray *traces, GError **error)
{
	static const char *const statements[] = { "forget_calls",	   "forget_bindings",
						  "forget_traces",	   "forget_unused_programs",
						  "forget_unused_shaders", NULL };

	return !traces->len || execute_all(store, statements,
					   BIND({ "traces", integer_list_value(traces) }), error);
}

bool
store_forget_shaders_of_runs(Store *store, const GArray *runs, GError **error)
{
	static const char *const statements[] = { "forget_matches", "forget_summaries",
						  "forget_features", "forget_checksums", NULL };

	return execute_all(store, statements, BIND({ "runs", integer_list_value(runs) }), error);
}

static GArray *
ids_for_traces(Store *store, const char *statement, const GArray *traces, GError **error)
{
	g_autoptr(Table) rows = store_query(store, statement,
					    BIND({ "traces", integer_list_value(traces) }), error);

	return rows ? table_integers(rows, "id") : NULL;
}

bool
store_forget_traces_without_runs(Store *store, const GArray *traces, GError **error)
{
	g_autoptr(GArray) unused =
		ids_for_traces(store, "schema/store/traces:without_runs", traces, error);

	return unused && forget_traces(store, unused, error);
}

bool
store_delete_traces(Store *store, const GArray *traces, GError **error)
{
	g_autoptr(Revision) revision = revision_begin(store, TRANSACTION_WRITE, error);
	g_autoptr(GArray) runs =
		revision ? ids_for_traces(store, "schema/store/traces:runs", traces, error) : NULL;

	return runs && revision_touch_runs(revision, runs, error) &&
	       store_forget_shaders_of_runs(store, runs, error) &&
	       forget_traces(store, traces, error) && revision_commit(revision, error);
}

/* Appends to @name those of @rows whose first cell is no hash that @known gives. */
static bool
load_unknown(Store *store, const char *name, const char *columns, const Table *rows,
	     const char *known, GError **error)
{
	g_autoptr(GPtrArray) hashes = distinct_values(rows, rows->columns->pdata[0]);
	g_autoptr(Table) stored =
		store_query(store, known, BIND({ "hashes", text_list_value(hashes) }), error);
	g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
	Loader *loader = stored ? store_load(store, name, columns, error) : NULL;

	if (!loader)
		return false;
	for (size_t row = 0; row < stored->rows; row++)
		g_hash_table_add(present, (char *)table_row(stored, row)->text);
	for (size_t row = 0; row < rows->rows; row++)
		if (!g_hash_table_contains(present, table_row(rows, row)->text))
			loader_add(loader, table_row(rows, row));
	return loader_finish(loader, error);
}

static bool
load_bindings(Store *store, int64_t id, const Table *bindings, GError **error)
{
	Loader *loader = store_load(store, "binding_records",
				    "trace_id, program, from_call_no, hash, is_link", error);

	for (size_t row = 0; loader && row < bindings->rows; row++) {
		const Value *cells = table_row(bindings, row);

		loader_add(loader, ROW(integer_value(id), cells[0], cells[1], cells[2], cells[3]));
	}
	return loader && loader_finish(loader, error);
}

typedef struct {
	Loader *loader;
	int64_t trace;
} CallLoading;

static void
load_call(int64_t call_no, const char *function, const char *arguments, void *data)
{
	const CallLoading *loading = data;

	loader_add(loading->loader, ROW(integer_value(loading->trace), integer_value(call_no),
					text_value(function), text_value(arguments)));
}

static bool
load_calls(Store *store, int64_t id, const ApiTrace *trace, GError **error)
{
	CallLoading loading = { store_load(store, "trace_calls",
					   "trace_id, call_no, function, arguments", error),
				id };

	if (!loading.loader)
		return false;

	bool was_read = api_trace_each_call(trace, load_call, &loading, error);

	return loader_finish(loading.loader, was_read ? error : NULL) && was_read;
}

static bool
write_trace(Store *store, const Labels *labels, const char *name, const ApiTrace *trace,
	    int64_t *id, GError **error)
{
	g_auto(Texts) texts = { 0 };
	Hash digest = api_trace_digest(trace);

	return store_query_integer(
		       store, "schema/store/traces:add",
		       BIND({ "workload", text_value(labels->text[LABEL_WORKLOAD]) },
			    { "version", text_value(labels->text[LABEL_WORKLOAD_VERSION]) },
			    { "name", text_value(texts_keep(&texts, name)) },
			    { "digest", text_value(digest.digits) },
			    { "draws", integer_value(trace->draws) }),
		       id, error) &&
	       load_unknown(store, "shaders", "hash, stage, source", trace->shaders,
			    "schema/store/traces:known_shaders", error) &&
	       load_unknown(store, "program_shaders", "program_hash, shader_hash", trace->members,
			    "schema/store/traces:known_programs", error) &&
	       load_bindings(store, *id, trace->bindings, error) &&
	       load_calls(store, *id, trace, error);
}

bool
store_add_trace(Store *store, const Labels *labels, const char *name, const ApiTrace *trace,
		GError **error)
{
	g_autoptr(Revision) revision = revision_begin(store, TRANSACTION_WRITE, error);
	g_autoptr(Table) stored = revision ? stored_trace(store, labels, error) : NULL;
	g_autoptr(GArray) replaced = stored ? table_integers(stored, "id") : NULL;
	int64_t id;

	if (!replaced || !forget_traces(store, replaced, error) ||
	    !write_trace(store, labels, name, trace, &id, error))
		return false;

	g_autoptr(GArray) added = integers_of_one(id);
	g_autoptr(GArray) runs = ids_for_traces(store, "schema/store/traces:runs", added, error);

	return runs && revision_touch_runs(revision, runs, error) &&
	       revision_commit(revision, error);
}

Table *
store_traces_of_runs(Store *store, const GArray *runs, GError **error)
{
	g_autoptr(GArray) none = integers_new();

	return store_query(store, "schema/store/traces:of_runs",
			   BIND({ "all", integer_value(!runs) },
				{ "runs", integer_list_value(runs ? runs : none) }),
			   error);
}

static bool
read_table(Store *store, const char *statement, const Parameter *which, Table **table,
	   GError **error)
{
	table_free(*table);
	*table = store_query(store, statement, which, error);
	return *table != NULL;
}

static bool
read_calls(Store *store, const Parameter *which, ApiTrace *trace, GError **error)
{
	g_autoptr(Cursor) calls = store_stream(store, "schema/store/traces:calls", which, error);

	while (calls && cursor_next(calls))
		api_trace_add_call(trace, calls->row[0].integer, calls->row[1].text,
				   calls->row[2].text);
	return calls && cursor_finish(calls, error);
}

ApiTrace *
store_read_trace(Store *store, const Table *traces, size_t row, GError **error)
{
	const Parameter *which = BIND({ "trace", *table_cell(traces, row, "id") });
	g_autoptr(Transaction) snapshot = store_begin_read(store, error);
	g_autoptr(ApiTrace) trace = api_trace_new();

	if (!snapshot ||
	    !read_table(store, "schema/store/traces:shaders", which, &trace->shaders, error) ||
	    !read_table(store, "schema/store/traces:members", which, &trace->members, error) ||
	    !read_table(store, "schema/store/traces:bindings", which, &trace->bindings, error) ||
	    !read_calls(store, which, trace, error))
		return NULL;
	if (same_text(api_trace_digest(trace).digits, table_text(traces, row, "digest")))
		return g_steal_pointer(&trace);
	fail(error, ERROR_STORE,
	     "the trace of %s is damaged; delete it with --traces, and ingest %s again",
	     table_text(traces, row, "workload"), table_text(traces, row, "name"));
	return NULL;
}

bool
store_copy_traces(Store *from, Store *to, const GArray *runs, GError **error)
{
	g_autoptr(Table) traces = store_traces_of_runs(from, runs, error);

	for (size_t row = 0; traces && row < traces->rows; row++) {
		Labels labels = { { [LABEL_WORKLOAD] = table_text(traces, row, "workload"),
				    [LABEL_WORKLOAD_VERSION] =
					    table_text(traces, row, "workload_version") } };
		bool has;

		if (!store_has_trace(to, &labels, &has, error))
			return false;
		if (has)
			continue;

		g_autoptr(ApiTrace) trace = store_read_trace(from, traces, row, error);

		if (!trace ||
		    !store_add_trace(to, &labels, table_text(traces, row, "name"), trace, error))
			return false;
	}
	return traces != NULL;
}
