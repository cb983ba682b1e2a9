/* A run's requests and GPU frequency, as timeline_model.js reads them. */
#include "report.h"

#include "framehouse/render.h"
#include "framehouse/request_phases.h"

#include <inttypes.h>

/* Enough for about 300,000 requests. A browser could draw more, but would take seconds to load. */
#define MOST_PHASES 1000000

typedef struct {
	Table *owners;	    /* engine, virtual_engine, process and context */
	GHashTable *places; /* those four as JSON -> their row */
	GString *key;
	int64_t count;
	int64_t origin_ns, latest_start_ns;
} Timeline;

static size_t
owner_of(Timeline *timeline, const Value *phase)
{
	void *place;

	g_string_truncate(timeline->key, 0);
	for (int column = PHASE_ENGINE; column <= PHASE_CONTEXT; column++)
		append_json(timeline->key, &phase[column]);
	if (g_hash_table_lookup_extended(timeline->places, timeline->key->str, NULL, &place))
		return GPOINTER_TO_SIZE(place);
	g_hash_table_insert(timeline->places, g_strdup(timeline->key->str),
			    GSIZE_TO_POINTER(timeline->owners->rows));
	table_add_row(timeline->owners, phase);
	return timeline->owners->rows - 1;
}

static void
add_phase(GString *html, Timeline *timeline, const Value *phase)
{
	int64_t start_ns = value_integer(&phase[PHASE_START]);

	if (timeline->count++ == 0) {
		timeline->origin_ns = timeline->latest_start_ns = start_ns;
		g_string_append(html, ",\"phases\":[");
	}
	g_string_append_printf(html, "%s%zu,%" PRId64 ",%" PRIu64 ",%" PRId64 ",",
			       timeline->count > 1 ? "," : "", owner_of(timeline, phase),
			       phase[PHASE_KIND].integer,
			       (uint64_t)start_ns - (uint64_t)timeline->latest_start_ns,
			       value_integer(&phase[PHASE_DURATION]));
	append_json(html, &phase[PHASE_SEQNO]);
	timeline->latest_start_ns = start_ns;
}

static bool
add_phases(GString *html, Timeline *timeline, Store *store, int64_t run, GError **error)
{
	g_autoptr(Cursor) cursor = stream_request_phases(store, run, -INT64_MAX, INT64_MAX, error);

	while (cursor && cursor_next(cursor)) {
		if (timeline->count == MOST_PHASES) {
			table_warn(
				timeline->owners,
				"the timeline stops after %d phases of requests; 'framehouse export trace' has them all",
				MOST_PHASES);
			break;
		}
		add_phase(html, timeline, cursor->row);
	}
	g_string_append(html, timeline->count ? "]" : "");
	return cursor && cursor_finish(cursor, error);
}

static Table *
frequencies(const Timeline *timeline, Store *store, int64_t run, GError **error)
{
	Table *samples = store_query(store, "present/report/report:frequencies",
				     BIND({ "run", integer_value(run) }), error);

	if (!samples)
		return NULL;
	for (size_t row = 0; row < samples->rows; row++)
		table_set(samples, row, "time_ns",
			  real_value(table_real(samples, row, "time_ns") -
				     (double)timeline->origin_ns));
	return samples;
}

bool
add_timeline(GString *html, Store *store, int64_t run, GError **error)
{
	g_autoptr(Table) owners = table_new("engine virtual_engine process context");
	g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GString) key = g_string_new(NULL);
	Timeline timeline = { owners, places, key };

	if (!add_phases(html, &timeline, store, run, error))
		return false;
	if (!timeline.count)
		return true;

	g_autoptr(Table) window = store_query(store, "present/report/report:window",
					      BIND({ "run", integer_value(run) }), error);

	if (!window)
		return false;
	part_add_name(html, "trusted_from");
	append_json(html,
		    ROW(real_value(fmax(
			    table_real(window, 0, "start_ns") - (double)timeline.origin_ns, 0))));
	table_note(owners, "times count from %.6f s on the run's clock",
		   (double)timeline.origin_ns / NS_PER_SECOND);
	part_add_table(html, "owners", owners);
	return part_take_table(html, "frequencies", frequencies(&timeline, store, run, error));
}
