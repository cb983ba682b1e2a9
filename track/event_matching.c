#include "event_matching.h"

#include "framehouse/siblings.h"

/* Metrics may disagree by one build on where a step is. */
#define SAME_EVENT_DISTANCE 1
/* An event follows its step so far when more runs move it. */
#define FURTHEST_MOVE 2

static void
event_free(void *event)
{
	g_ptr_array_unref(((Event *)event)->steps);
	g_free(event);
}

GPtrArray *
events_new(void)
{
	return g_ptr_array_new_with_free_func(event_free);
}

/*
 * Finds, among many things that each have a place, those near to another. Builds that are not in
 * @places do not count, so a bisection does not split an event.
 */
typedef struct {
	const GArray *places;
	GHashTable *by_build; /* for each index in those, the indexes of its things */
} PlaceIndex;

static PlaceIndex
place_index_new(const GArray *places)
{
	return (PlaceIndex){ places, g_hash_table_new_full(NULL, NULL, NULL,
							   (GDestroyNotify)g_array_unref) };
}

static void
place_index_release(PlaceIndex *index)
{
	g_hash_table_unref(index->by_build);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PlaceIndex, place_index_release)

static void
place_index_add(PlaceIndex *index, size_t place, size_t thing)
{
	void *build = GSIZE_TO_POINTER(integers_count_below(index->places, (int64_t)place));

	if (!g_hash_table_contains(index->by_build, build))
		g_hash_table_insert(index->by_build, build, integers_new());
	integers_add(g_hash_table_lookup(index->by_build, build), (int64_t)thing);
}

/* The things that are from @least to @most builds apart from @place, ascending. */
static GArray *
things_near(const PlaceIndex *index, size_t place, size_t least, size_t most)
{
	size_t own = integers_count_below(index->places, (int64_t)place);
	GArray *near = integers_new();

	for (size_t build = own - MIN(own, most); build <= own + most; build++) {
		const GArray *things =
			g_hash_table_lookup(index->by_build, GSIZE_TO_POINTER(build));

		if (things && MAX(build, own) - MIN(build, own) >= least)
			g_array_append_vals(near, things->data, things->len);
	}
	integers_make_set(near);
	return near;
}

/* The step that should lead comes first: the weightiest in calls, or else the clearest. */
static int
compare_steps(const void *a, const void *b)
{
	const FoundStep *x = a, *y = b;

	if (x->culprit.function && y->culprit.function)
		return COMPARE(culprit_weight(&y->culprit, y->share_pct),
			       culprit_weight(&x->culprit, x->share_pct));
	if (x->culprit.function || y->culprit.function)
		return x->culprit.function ? -1 : 1;
	return COMPARE(y->clarity, x->clarity);
}

static int
compare_events(const void *a, const void *b)
{
	return COMPARE((*(Event *const *)a)->place, (*(Event *const *)b)->place);
}

static bool
can_join(const Event *event, const FoundStep *step, size_t distance)
{
	for (size_t i = 0; i < event->steps->len; i++)
		if (((const FoundStep *)event->steps->pdata[i])->series == step->series)
			return false;
	/* Steps in calls are placed well, so another function a build later is another cause. */
	if (distance > 0 && step->culprit.function && step->culprit.clock == CALL_CLOCK_CPU &&
	    step->culprit.function != ((const FoundStep *)event->steps->pdata[0])->culprit.function)
		return false;
	return step->direction == event->direction;
}

/* Takes @leader and the steps near it that are not @grouped yet, the nearest of each series. */
static Event *
gather_event(Setup *setup, const PlaceIndex *index, size_t leader, bool *grouped)
{
	FoundStep *steps = &g_array_index(setup->steps, FoundStep, 0);
	Event *event = g_new(Event, 1);

	*event = (Event){ .setup = setup->id,
			  .direction = steps[leader].direction,
			  .place = steps[leader].place,
			  .previous_place = steps[leader].previous_place,
			  .steps = g_ptr_array_new() };
	for (size_t distance = 0; distance <= SAME_EVENT_DISTANCE; distance++) {
		g_autoptr(GArray) near = things_near(index, event->place, distance, distance);

		for (size_t j = 0; j < near->len; j++) {
			size_t i = (size_t)integer_at(near, j);

			if (grouped[i] || !can_join(event, &steps[i], distance))
				continue;
			g_ptr_array_add(event->steps, &steps[i]);
			grouped[i] = true;
		}
	}
	return event;
}

GPtrArray *
group_steps(Setup *setup)
{
	g_autofree bool *grouped = g_new0(bool, setup->steps->len);
	g_auto(PlaceIndex) index = place_index_new(setup->places);
	GPtrArray *events = events_new();

	g_array_sort(setup->steps, compare_steps);
	for (size_t i = 0; i < setup->steps->len; i++)
		place_index_add(&index, g_array_index(setup->steps, FoundStep, i).place, i);
	for (size_t i = 0; i < setup->steps->len; i++)
		if (!grouped[i])
			g_ptr_array_add(events, gather_event(setup, &index, i, grouped));
	g_ptr_array_sort(events, compare_events);
	return events;
}

static void
take_stored(Event *event, GArray *stored, const PlaceIndex *index, size_t distance)
{
	g_autoptr(GArray) near = things_near(index, event->place, distance, distance);

	for (size_t i = 0; i < near->len && !event->id; i++) {
		StoredEvent *candidate = &g_array_index(stored, StoredEvent, integer_at(near, i));

		if (candidate->is_taken || candidate->direction != event->direction)
			continue;
		candidate->is_taken = true;
		event->id = candidate->id;
		event->is_triaged = candidate->is_triaged;
	}
}

void
match_events(GPtrArray *events, GArray *stored, const GArray *places)
{
	g_auto(PlaceIndex) index = place_index_new(places);

	for (size_t i = 0; i < stored->len; i++)
		place_index_add(&index, g_array_index(stored, StoredEvent, i).place, i);
	for (size_t distance = 0; distance <= FURTHEST_MOVE; distance++)
		for (size_t i = 0; i < events->len; i++)
			take_stored(events->pdata[i], stored, &index, distance);
}

GPtrArray *
events_of_shifts(const GArray *shifts)
{
	GPtrArray *events = events_new();

	for (size_t i = 0; i < shifts->len; i++) {
		const DeviceShift *shift = &g_array_index(shifts, DeviceShift, i);
		Event event = { .setup = ABSENT,
				.direction = direction_of(shift->size, BETTER_LOWER),
				.place = shift->place,
				.previous_place = shift->previous_place,
				.steps = g_ptr_array_new() };

		g_ptr_array_add(events, g_memdup2(&event, sizeof(event)));
	}
	return events;
}

static double
size_of(const FoundStep *step)
{
	return fabs(log(step->after / step->before));
}

/* A slower machine does not change a count, or one function alone. */
static bool
is_explained_by(const Event *event, const DeviceShift *shift)
{
	if (event->direction != direction_of(shift->size, BETTER_LOWER))
		return false;
	for (size_t i = 0; i < event->steps->len; i++) {
		const FoundStep *step = event->steps->pdata[i];

		if (step->exact || step->culprit.function)
			return false;
		if (step->leads &&
		    !is_within_shift(size_of(step), size_of(step) / step->clarity, shift->size))
			return false;
	}
	return true;
}

void
yield_to_device(GPtrArray *events, const Setup *setup, const GArray *shifts, GPtrArray *of_device)
{
	g_auto(PlaceIndex) index = place_index_new(setup->places);

	for (size_t i = 0; i < shifts->len; i++)
		place_index_add(&index, g_array_index(shifts, DeviceShift, i).place, i);
	for (guint i = events->len; i-- > 0;) {
		const Event *event = events->pdata[i];
		g_autoptr(GArray) near = things_near(&index, event->place, 0, SAME_EVENT_DISTANCE);

		for (size_t j = 0; j < near->len && !event->is_triaged; j++) {
			size_t shift = (size_t)integer_at(near, j);

			if (!is_explained_by(event, &g_array_index(shifts, DeviceShift, shift)))
				continue;
			g_ptr_array_extend(((Event *)of_device->pdata[shift])->steps, event->steps,
					   NULL, NULL);
			g_ptr_array_remove_index(events, i);
			break;
		}
	}
}

/* The leads come first, by size. */
static int
compare_device_steps(const void *a, const void *b)
{
	const FoundStep *x = *(FoundStep *const *)a, *y = *(FoundStep *const *)b;

	if (x->leads != y->leads)
		return x->leads ? -1 : 1;
	return x->leads ? COMPARE(size_of(x), size_of(y)) : COMPARE(y->clarity, x->clarity);
}

void
rank_device_steps(Event *event)
{
	guint leads = 0;

	g_ptr_array_sort(event->steps, compare_device_steps);
	while (leads < event->steps->len && ((const FoundStep *)event->steps->pdata[leads])->leads)
		leads++;
	g_ptr_array_insert(event->steps, 0, g_ptr_array_steal_index(event->steps, leads / 2));
}
