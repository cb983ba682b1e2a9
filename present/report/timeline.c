/* A run's requests, GPU work and GPU frequency, as web/timeline_model.js reads them. */
#include "report.h"

#include "framehouse/render.h"
#include "framehouse/request_phases.h"
#include "framehouse/work_stream.h"

#include <inttypes.h>

/* Enough for about 300,000 requests. A browser could draw more, but would take seconds to load. */
#define MOST_PHASES 1000000
#define MOST_WORK_ITEMS 300000
/* The timeline draws a preempted request as a phase of its own. */
#define DRAWN_PREEMPTED (PHASE_WAITED_FOR + 1)

/* The phases of requests, or the items of work. What many of them share is written once. */
typedef struct {
	Table *shared;	    /* the first columns of their rows */
	GHashTable *places; /* those as JSON -> their row */
	GString *key;
	int64_t count, latest_start_ns;
} Spans;

typedef struct {
	Spans phases, work;
	int64_t origin_ns; /* the earliest start; ABSENT until one is known */
} Timeline;

static Spans
spans_new(const char *shared_columns)
{
	return (Spans){ table_new(shared_columns),
			g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
			g_string_new(NULL) };
}

static void
spans_release(Spans *spans)
{
	table_free(spans->shared);
	g_hash_table_unref(spans->places);
	g_string_free(spans->key, TRUE);
}

static void
timeline_release(Timeline *timeline)
{
	spans_release(&timeline->phases);
	spans_release(&timeline->work);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timeline, timeline_release)

static size_t
shared_row(Spans *spans, const Value *row)
{
	void *place;

	g_string_truncate(spans->key, 0);
	for (size_t column = 0; column < spans->shared->columns->len; column++)
		append_json(spans->key, &row[column]);
	if (g_hash_table_lookup_extended(spans->places, spans->key->str, NULL, &place))
		return GPOINTER_TO_SIZE(place);
	g_hash_table_insert(spans->places, g_strdup(spans->key->str),
			    GSIZE_TO_POINTER(spans->shared->rows));
	table_add_row(spans->shared, row);
	return spans->shared->rows - 1;
}

/* Writes its shared row, its start less the last one's, and then @figures, which are three. */
static void
add_span(GString *json, Spans *spans, const Value *row, int64_t start_ns, const Value figures[3])
{
	g_string_append_printf(json, "%s%zu,%" PRIu64, spans->count++ ? "," : "",
			       shared_row(spans, row),
			       (uint64_t)start_ns - (uint64_t)spans->latest_start_ns);
	for (size_t i = 0; i < 3; i++)
		append_json(g_string_append_c(json, ','), &figures[i]);
	spans->latest_start_ns = start_ns;
}

static bool
has_room(const Spans *spans, int64_t most, const char *what)
{
	if (spans->count == most)
		table_warn(spans->shared,
			   "the timeline stops after %" PRId64
			   " %s; 'framehouse export trace' has them all",
			   most, what);
	return spans->count < most;
}

static bool
add_phases(GString *json, Timeline *timeline, Store *store, int64_t run, GError **error)
{
	g_autoptr(Cursor) cursor = stream_request_phases(store, run, -INT64_MAX, INT64_MAX, error);
	Spans *phases = &timeline->phases;

	g_string_append(json, ",\"phases\":[");
	while (cursor && cursor_next(cursor) &&
	       has_room(phases, MOST_PHASES, "phases of requests")) {
		const Value *phase = cursor->row;
		int64_t start_ns = value_integer(&phase[PHASE_START]);
		Value kind = phase[PHASE_KIND];

		if (value_integer(&phase[PHASE_IS_PREEMPTED]))
			kind = integer_value(DRAWN_PREEMPTED);
		if (timeline->origin_ns == ABSENT || start_ns < timeline->origin_ns)
			timeline->origin_ns = start_ns;
		if (!phases->count)
			phases->latest_start_ns = timeline->origin_ns;
		add_span(json, phases, phase, start_ns,
			 ROW(phase[PHASE_DURATION], kind, phase[PHASE_SEQNO]));
	}
	g_string_append_c(json, ']');
	return cursor && cursor_finish(cursor, error);
}

static bool
add_work(GString *json, Timeline *timeline, Store *store, int64_t run, GError **error)
{
	g_autoptr(Cursor) cursor = stream_work(store, run, ALL_FRAMES, error);
	Spans *work = &timeline->work;

	work->latest_start_ns = timeline->origin_ns;
	g_string_append(json, ",\"items\":[");
	while (cursor && cursor_next(cursor) &&
	       has_room(work, MOST_WORK_ITEMS, "items of GPU work")) {
		const Value *item = cursor->row;

		add_span(json, work, item, item[WORK_START].integer,
			 ROW(item[WORK_DURATION], item[WORK_SELF], item[WORK_FRAME]));
	}
	g_string_append_c(json, ']');
	return cursor && cursor_finish(cursor, error);
}

static Table *
frequencies(const Timeline *timeline, Store *store, int64_t run, GError **error)
{
	Table *samples = store_query(store, "present/report/timeline:frequencies",
				     BIND({ "run", integer_value(run) }), error);

	if (!samples)
		return NULL;
	for (size_t row = 0; row < samples->rows; row++)
		table_set(samples, row, "time_ns",
			  real_value(table_real(samples, row, "time_ns") -
				     (double)timeline->origin_ns));
	return samples;
}

static bool
add_trusted_from(Parts *parts, const Timeline *timeline, Store *store, int64_t run, GError **error)
{
	g_autoptr(Table) window = store_query(store, "present/report/timeline:window",
					      BIND({ "run", integer_value(run) }), error);

	if (!window)
		return false;

	double start_ns = table_real(window, 0, "start_ns") - (double)timeline->origin_ns;

	part_add_value(parts, "trusted_from", real_value(fmax(start_ns, 0)));
	return true;
}

bool
add_timeline(Parts *parts, Store *store, int64_t run, GError **error)
{
	g_auto(Timeline) timeline = { spans_new("engine virtual_engine process context"),
				      spans_new("queue depth kind label shader") };

	if (!store_query_integer(store, "present/report/timeline:first_work",
				 BIND({ "run", integer_value(run) }), &timeline.origin_ns, error) ||
	    !add_phases(parts->json, &timeline, store, run, error) ||
	    !add_work(parts->json, &timeline, store, run, error))
		return false;
	if (timeline.origin_ns == ABSENT)
		return true;
	table_note(timeline.phases.shared, "times count from %.6f s on the run's clock",
		   (double)timeline.origin_ns / NS_PER_SECOND);
	part_add_table(parts, "owners", timeline.phases.shared);
	part_add_table(parts, "sites", timeline.work.shared);
	return add_trusted_from(parts, &timeline, store, run, error) &&
	       part_take_table(parts, "frequencies", frequencies(&timeline, store, run, error));
}
