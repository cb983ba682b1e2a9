#include "event_matching.h"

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

/* Builds that are not in @places do not count, so a bisection does not split an event. */
static size_t
builds_apart(const GArray *places, size_t one, size_t other)
{
	size_t a = integers_count_below(places, (int64_t)one),
	       b = integers_count_below(places, (int64_t)other);

	return a > b ? a - b : b - a;
}

/* The step that should lead comes first. */
static int
compare_steps(const void *a, const void *b)
{
	const FoundStep *x = a, *y = b;

	return COMPARE(y->clarity, x->clarity);
}

static int
compare_events(const void *a, const void *b)
{
	return COMPARE((*(Event *const *)a)->place, (*(Event *const *)b)->place);
}

static bool
can_join(const Event *event, const FoundStep *step)
{
	for (size_t i = 0; i < event->steps->len; i++)
		if (((const FoundStep *)event->steps->pdata[i])->series == step->series)
			return false;
	return step->direction == event->direction;
}

/* Takes the steps from @leader on that are not @grouped yet, the nearest of each series. */
static Event *
gather_event(Setup *setup, size_t leader, bool *grouped)
{
	FoundStep *steps = &g_array_index(setup->steps, FoundStep, 0);
	Event *event = g_new(Event, 1);

	*event = (Event){ .setup = setup->id,
			  .direction = steps[leader].direction,
			  .place = steps[leader].place,
			  .previous_place = steps[leader].previous_place,
			  .steps = g_ptr_array_new() };
	for (size_t distance = 0; distance <= SAME_EVENT_DISTANCE; distance++) {
		for (size_t i = leader; i < setup->steps->len; i++) {
			if (grouped[i] ||
			    builds_apart(setup->places, steps[i].place, event->place) != distance ||
			    !can_join(event, &steps[i]))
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
	GPtrArray *events = events_new();

	g_array_sort(setup->steps, compare_steps);
	for (size_t i = 0; i < setup->steps->len; i++)
		if (!grouped[i])
			g_ptr_array_add(events, gather_event(setup, i, grouped));
	g_ptr_array_sort(events, compare_events);
	return events;
}

static void
take_stored(Event *event, GArray *stored, const GArray *places, size_t distance)
{
	for (size_t i = 0; i < stored->len && !event->id; i++) {
		StoredEvent *candidate = &g_array_index(stored, StoredEvent, i);

		if (candidate->is_taken || candidate->direction != event->direction ||
		    builds_apart(places, candidate->place, event->place) != distance)
			continue;
		candidate->is_taken = true;
		event->id = candidate->id;
	}
}

void
match_events(GPtrArray *events, GArray *stored, const GArray *places)
{
	for (size_t distance = 0; distance <= FURTHEST_MOVE; distance++)
		for (size_t i = 0; i < events->len; i++)
			take_stored(events->pdata[i], stored, places, distance);
}
