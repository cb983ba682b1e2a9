/*
 * How a kernel trace's engines were used: from its stored summaries if they answer the question,
 * and otherwise by summing up its requests again. The statements give each record's columns in the
 * order of its RecordType. All times are on the run's clock.
 */
#include "framehouse/kernel_query.h"

#include <inttypes.h>

typedef struct {
	Store *store;
	const EngineQuestion *question;
	int64_t run, capture;
	TimeRange window;
	GArray *windows;     /* those of the traces so far */
	GHashTable *engines; /* the names that were met */
} Enquiry;

static void
fill_record(void *record, const RecordType *type, const Value *row)
{
	for (const Column *column = type->columns; column->name; column++, row++) {
		void *member = (char *)record + column->offset;

		if (column->type == COLUMN_INTEGER)
			*(int64_t *)member = value_integer(row);
		else if (column->type == COLUMN_REAL)
			*(double *)member = value_real(row);
		else
			*(const char **)member = intern(value_text(row));
	}
}

static Cursor *
stream_records(const Enquiry *enquiry, const char *statement, GError **error)
{
	return store_stream(enquiry->store, statement,
			    BIND({ "run", integer_value(enquiry->run) },
				 { "capture", integer_value(enquiry->capture) }),
			    error);
}

static GArray *
stored_summaries(const Enquiry *enquiry, GError **error)
{
	g_autoptr(GArray) summaries = g_array_new(FALSE, FALSE, sizeof(EngineSummary));
	g_autoptr(Cursor) cursor = stream_records(enquiry, "query/run/engines:summaries", error);
	EngineSummary summary;

	while (cursor && cursor_next(cursor)) {
		fill_record(&summary, &engine_summary_records, cursor->row);
		g_array_append_val(summaries, summary);
	}
	return cursor && cursor_finish(cursor, error) ? g_steal_pointer(&summaries) : NULL;
}

static bool
is_ignored(const Enquiry *enquiry, const char *engine)
{
	if (!engine || !*enquiry->question->ignored)
		return false;
	g_hash_table_add(enquiry->engines, (char *)engine);
	return g_strv_contains(enquiry->question->ignored, engine);
}

/* Both names are looked at, so that check_ignored() knows that they exist. */
static bool
is_wanted(const Enquiry *enquiry, const char *engine, const char *virtual_engine)
{
	bool ignored = is_ignored(enquiry, engine);

	return !is_ignored(enquiry, virtual_engine) && !ignored;
}

static bool
add_requests(const Enquiry *enquiry, EngineUsage *usage, GError **error)
{
	g_autoptr(Cursor) cursor = stream_records(enquiry, "query/run/engines:requests", error);
	Request request = { 0 };

	while (cursor && cursor_next(cursor)) {
		fill_record(&request, &request_records, cursor->row);
		if (is_wanted(enquiry, request.engine, request.virtual_engine))
			engine_usage_add_request(usage, &request);
	}
	return cursor && cursor_finish(cursor, error);
}

static bool
add_intervals(const Enquiry *enquiry, EngineUsage *usage, GError **error)
{
	g_autoptr(Cursor) cursor = stream_records(enquiry, "query/run/engines:intervals", error);
	RequestInterval interval = { 0 };

	while (cursor && cursor_next(cursor)) {
		fill_record(&interval, &request_interval_records, cursor->row);
		if (is_wanted(enquiry, interval.engine, interval.virtual_engine))
			engine_usage_add_interval(usage, &interval);
	}
	return cursor && cursor_finish(cursor, error);
}

static GArray *
fresh_summaries(const Enquiry *enquiry, GError **error)
{
	g_autoptr(EngineUsage) usage =
		engine_usage_new(enquiry->window, enquiry->question->grouping);

	if (!add_requests(enquiry, usage, error) || !add_intervals(enquiry, usage, error))
		return NULL;
	return engine_usage_summarise(usage);
}

static bool
needs_requests(const EngineQuestion *question)
{
	return question->grouping == GROUP_BY_CONTEXT || question->from.ns != ABSENT ||
	       question->to.ns != ABSENT || *question->ignored;
}

static int64_t
place_edge(const Enquiry *enquiry, WindowEdge edge, int64_t otherwise)
{
	int64_t time_ns;

	if (edge.ns == ABSENT)
		return otherwise;
	if (edge.absolute)
		return edge.ns;
	if (__builtin_add_overflow(enquiry->window.start_ns, edge.ns, &time_ns))
		return INT64_MAX;
	return time_ns;
}

/* Narrows the stored window as the question asks. */
static bool
choose_window(Enquiry *enquiry, int64_t first_event_ns, GError **error)
{
	const EngineQuestion *question = enquiry->question;
	TimeRange stored = enquiry->window;
	TimeRange window = {
		MAX(place_edge(enquiry, question->from, stored.start_ns), first_event_ns),
		MIN(place_edge(enquiry, question->to, stored.end_ns), stored.end_ns),
	};

	if (window.start_ns >= window.end_ns &&
	    (question->from.ns != ABSENT || question->to.ns != ABSENT))
		return fail(error, ERROR_USAGE,
			    "nothing is left of the window, which lasts %.6f s from @%.6f",
			    (double)(stored.end_ns - stored.start_ns) / NS_PER_SECOND,
			    (double)stored.start_ns / NS_PER_SECOND);
	enquiry->window = window;
	return true;
}

static Value
member_value(const void *record, const Column *column)
{
	const void *member = (const char *)record + column->offset;

	if (column->type == COLUMN_INTEGER)
		return integer_value(*(const int64_t *)member);
	if (column->type == COLUMN_REAL)
		return real_value(*(const double *)member);
	return text_value(*(const char *const *)member);
}

static bool
is_asked_for(const EngineSummary *summary, UsageGrouping grouping)
{
	bool is_part = same_text(summary->scope, "process") || same_text(summary->scope, "context");

	return is_part == (grouping != GROUP_BY_ENGINE);
}

static void
add_row(Table *result, const Enquiry *enquiry, const EngineSummary *summary)
{
	size_t row = table_add_empty_row(result);

	for (const Column *column = engine_summary_records.columns; column->name; column++)
		table_set(result, row, column->name, member_value(summary, column));
	if (!summary->engine)
		table_set(result, row, "engine", text_value("GPU"));
	table_set(result, row, "window_start_ns", integer_value(enquiry->window.start_ns));
	table_set(result, row, "window_ns",
		  integer_value(enquiry->window.end_ns - enquiry->window.start_ns));
	table_set(result, row, "capture", integer_value(enquiry->capture));
}

static bool
add_doubts(const Enquiry *enquiry, Table *result, GError **error)
{
	g_autoptr(Cursor) cursor = stream_records(enquiry, "query/run/engines:doubts", error);

	while (cursor && cursor_next(cursor))
		table_warn(result, "%s", value_text(&cursor->row[0]));
	return cursor && cursor_finish(cursor, error);
}

static bool
add_trace(Enquiry *enquiry, const Table *traces, size_t row, Table *result, GError **error)
{
	bool afresh = needs_requests(enquiry->question);

	enquiry->capture = table_integer(traces, row, "capture_id");
	enquiry->window = (TimeRange){ table_integer(traces, row, "start_ns"),
				       table_integer(traces, row, "end_ns") };
	if (afresh && table_integer(traces, row, "pruned"))
		return fail(error, ERROR_USAGE,
			    "run %" PRId64 " was pruned, and has only its figures by engine and by "
			    "process over the whole window",
			    enquiry->run);
	if (!choose_window(enquiry, table_integer(traces, row, "first_event_ns"), error))
		return false;
	g_array_append_val(enquiry->windows, enquiry->window);

	g_autoptr(GArray) summaries =
		afresh ? fresh_summaries(enquiry, error) : stored_summaries(enquiry, error);

	if (!summaries)
		return false;
	for (guint i = 0; i < summaries->len; i++)
		if (is_asked_for(&g_array_index(summaries, EngineSummary, i),
				 enquiry->question->grouping))
			add_row(result, enquiry, &g_array_index(summaries, EngineSummary, i));
	return add_doubts(enquiry, result, error);
}

static bool
check_ignored(const Enquiry *enquiry, GError **error)
{
	for (const char *const *name = enquiry->question->ignored; *name; name++)
		if (!g_hash_table_contains(enquiry->engines, *name))
			return fail(error, ERROR_USAGE,
				    "run %" PRId64 " has no engine '%s' to ignore", enquiry->run,
				    *name);
	return true;
}

Table *
query_engines(const Selection *selection, const EngineQuestion *question, GArray *windows,
	      GError **error)
{
	g_autoptr(Table) result = table_new(
		"capture engine context process requests batches batch_ns busy_pct idle_pct "
		"runnable_pct queued_pct wait_pct submit_ns execute_ns save_ns queue_latency_ns "
		"queue_p50_ns queue_p90_ns queue_p99_ns latency_p50_ns latency_p90_ns latency_p99_ns "
		"preemptions busy_ns wait_ns scope window_start_ns window_ns");
	g_autoptr(GHashTable) engines = g_hash_table_new(g_str_hash, g_str_equal);
	Enquiry enquiry = { selection->store, question, .windows = windows, .engines = engines };

	if (!selection_one_run(selection, &enquiry.run, result, error))
		return NULL;

	g_autoptr(Table) traces = store_query(selection->store, "query/run/engines:windows",
					      BIND({ "run", integer_value(enquiry.run) }), error);

	if (!traces)
		return NULL;
	if (!traces->rows) {
		fail(error, ERROR_USAGE,
		     "run %" PRId64 " has no kernel trace; ingest a trace.dat, or the text of "
		     "trace-cmd report, tracefs or perf script",
		     enquiry.run);
		return NULL;
	}
	for (size_t row = 0; row < traces->rows; row++)
		if (!add_trace(&enquiry, traces, row, result, error))
			return NULL;
	if (!check_ignored(&enquiry, error))
		return NULL;
	return g_steal_pointer(&result);
}
