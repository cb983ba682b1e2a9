/*
 * Stores steps with their events. An event keeps its id, and so its triage, while its steps move.
 */
#include "event_matching.h"

#include <inttypes.h>

#define EVENT_COLUMNS "id setup_id branch direction build previous_build state device"
#define STEP_COLUMNS                                                                               \
	"series_id build_id previous_build_id base_value value clarity undone_build_id event_id rank share_pct p_value"

/* If its build has gone, an event waits just after the one before. */
static size_t
place_of_stored(const Branch *branch, const Table *rows, size_t row)
{
	size_t place = place_of_name(branch, table_text(rows, row, "build"));
	size_t previous = place_of_name(branch, table_text(rows, row, "previous_build"));

	if (place == NO_PLACE && previous != NO_PLACE)
		return previous + 1;
	return place;
}

/* @rows come by setup, with those of the whole device, whose @setup is ABSENT, first. */
static GArray *
stored_events_of(const Branch *branch, const Table *rows, const GArray *setup_of_row, int64_t setup)
{
	GArray *stored = g_array_new(FALSE, FALSE, sizeof(StoredEvent));

	for (size_t row = integers_count_below(setup_of_row, setup);
	     row < rows->rows && integer_at(setup_of_row, row) == setup; row++) {
		StoredEvent event = {
			.id = table_integer(rows, row, "id"),
			.direction = direction_from_name(table_text(rows, row, "direction")),
			.place = place_of_stored(branch, rows, row),
			.is_triaged = table_integer(rows, row, "triaged"),
		};

		if (event.place != NO_PLACE)
			g_array_append_val(stored, event);
	}
	return stored;
}

static bool
has_moved(const Branch *branch, const Table *rows, size_t row, const Event *event)
{
	return place_of_name(branch, table_text(rows, row, "build")) != event->place ||
	       place_of_name(branch, table_text(rows, row, "previous_build")) !=
		       event->previous_place;
}

static bool
move_event(const Branch *branch, const Event *event, GError **error)
{
	return store_execute(branch->store, "track/events:move",
			     BIND({ "id", integer_value(event->id) },
				  { "build", text_value(build_at(branch, event->place)->name) },
				  { "previous_build",
				    text_value(build_at(branch, event->previous_place)->name) }),
			     error);
}

static bool
add_events(const Branch *branch, const char *device, const GPtrArray *events, GError **error)
{
	g_autoptr(Table) rows = table_new(EVENT_COLUMNS);
	int64_t next_id;

	if (!store_reserve_ids(branch->store, "event", events->len, &next_id, error))
		return false;
	for (size_t i = 0; i < events->len; i++) {
		Event *event = events->pdata[i];

		event->id = next_id++;
		table_add_row(rows, ROW(integer_value(event->id), integer_value(event->setup),
					text_value(branch->name),
					text_value(direction_name(event->direction)),
					text_value(build_at(branch, event->place)->name),
					text_value(build_at(branch, event->previous_place)->name),
					text_value("new"),
					text_value(event->setup == ABSENT ? device : NULL)));
	}
	return store_load_table(branch->store, "events", rows, error);
}

static bool
store_events(const Branch *branch, const char *device, const Table *stored, const GPtrArray *events,
	     GError **error)
{
	g_autoptr(GPtrArray) fresh = g_ptr_array_new();
	g_autoptr(GArray) ids = table_integers(stored, "id");
	g_autoptr(GHashTable) rows = integers_index(ids);

	for (size_t i = 0; i < events->len; i++) {
		Event *event = events->pdata[i];

		if (!event->id)
			g_ptr_array_add(fresh, event);
		else if (has_moved(branch, stored, index_of_integer(rows, event->id), event) &&
			 !move_event(branch, event, error))
			return false;
	}
	return !fresh->len || add_events(branch, device, fresh, error);
}

static bool
store_steps(const Branch *branch, const GPtrArray *events, GError **error)
{
	g_autoptr(Table) rows = table_new(STEP_COLUMNS);

	for (size_t i = 0; i < events->len; i++) {
		const Event *event = events->pdata[i];

		for (guint j = 0; j < event->steps->len; j++) {
			const FoundStep *step = event->steps->pdata[j];

			table_add_row(rows,
				      ROW(integer_value(step->series),
					  integer_value(build_at(branch, step->place)->id),
					  integer_value(build_at(branch, step->previous_place)->id),
					  real_value(step->before), real_value(step->after),
					  real_value(step->clarity),
					  integer_value(step->undone_build),
					  integer_value(event->id), integer_value(j + 1),
					  real_value(step->share_pct), real_value(step->p_value)));
		}
	}
	return store_load_table(branch->store, "steps", rows, error);
}

/* A shift whose steps all have causes of their own is no event. */
static void
settle_device_events(GArray *stored, const GPtrArray *setups, GPtrArray *events)
{
	g_autoptr(GArray) places = integers_new();

	for (guint i = events->len; i-- > 0;) {
		Event *event = events->pdata[i];

		if (event->steps->len)
			rank_device_steps(event);
		else
			g_ptr_array_remove_index(events, i);
	}
	for (size_t i = 0; i < setups->len && events->len; i++)
		unite_places(places, ((const Setup *)setups->pdata[i])->places);
	match_events(events, stored, places);
}

bool
write_steps(const Branch *branch, GPtrArray *setups, const GArray *shifts, GError **error)
{
	const char *device = ((const Setup *)setups->pdata[0])->device;
	g_autoptr(Table) rows = store_query(
		branch->store, "track/events:of_device",
		BIND({ "device", text_value(device) }, { "branch", text_value(branch->name) }),
		error);
	g_autoptr(GPtrArray) events = events_new(), of_device = events_of_shifts(shifts);

	if (!rows)
		return false;

	g_autoptr(GArray) setup_of_row = table_integers(rows, "setup_id");
	g_autoptr(GArray) stored_of_device = stored_events_of(branch, rows, setup_of_row, ABSENT);

	for (size_t i = 0; i < setups->len; i++) {
		Setup *setup = setups->pdata[i];

		if (!setup->steps->len)
			continue;

		g_autoptr(GArray) stored = stored_events_of(branch, rows, setup_of_row, setup->id);
		GPtrArray *of_setup = group_steps(setup);

		match_events(of_setup, stored, setup->places);
		yield_to_device(of_setup, setup, shifts, of_device);
		g_ptr_array_extend_and_steal(events, of_setup);
	}
	settle_device_events(stored_of_device, setups, of_device);
	g_ptr_array_extend_and_steal(events, g_steal_pointer(&of_device));
	return store_events(branch, device, rows, events, error) &&
	       store_steps(branch, events, error);
}

static bool
mark_event(Store *store, int64_t event, const Triage *triage, Table *marked, GError **error)
{
	g_auto(Texts) texts = { 0 };
	g_autoptr(Table) row = store_query(
		store, "track/events:triage",
		BIND({ "id", integer_value(event) }, { "state", text_value(triage->state) },
		     { "note", text_value(texts_keep(&texts, triage->note)) },
		     { "bug", text_value(texts_keep(&texts, triage->bug)) }),
		error);

	if (!row)
		return false;
	if (!row->rows)
		return fail(error, ERROR_USAGE,
			    "there is no event %" PRId64
			    "; 'framehouse regressions --all' lists them",
			    event);
	table_copy_row(marked, row, 0);
	return true;
}

Table *
track_triage(Store *store, const GArray *events, const Triage *triage, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(store, error);
	g_autoptr(Table) marked = table_new("id build direction state note bug");

	if (!transaction)
		return NULL;
	for (size_t i = 0; i < events->len; i++)
		if (!mark_event(store, integer_at(events, i), triage, marked, error))
			return NULL;
	if (!store_execute(store, "track/events:unfit_pictures",
			   BIND({ "events", integer_list_value(events) }), error) ||
	    !transaction_commit(transaction, error))
		return NULL;
	return g_steal_pointer(&marked);
}
