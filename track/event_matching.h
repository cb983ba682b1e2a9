/* Which steps are one event, and which stored event that is. Nothing here touches the store. */
#pragma once

#include "fitting.h"

typedef struct {
	int64_t id;    /* 0 until it is matched or stored */
	int64_t setup; /* ABSENT for a whole device */
	bool is_triaged;
	Direction direction;
	size_t place, previous_place;
	GPtrArray *steps; /* FoundStep, the leading one first */
} Event;

typedef struct {
	int64_t id;
	size_t place; /* where its step was last seen */
	Direction direction;
	bool is_triaged, is_taken;
} StoredEvent;

/* An array that owns the events in it. */
GPtrArray *events_new(void);

/* The events of a setup, by place. Sorts its steps, to which they point. */
GPtrArray *group_steps(Setup *setup);

/*
 * Gives each of @events the id of the nearest of @stored (StoredEvent, the preferred ones first)
 * that has its direction and is near enough. Distances count the builds in @places.
 */
void match_events(GPtrArray *events, GArray *stored, const GArray *places);

/*
 * Takes from @events (of one setup) those that a shift of the device explains, and gives their
 * steps to @of_device, which has an event for each of @shifts. One that users have marked stays.
 */
void yield_to_device(GPtrArray *events, const Setup *setup, const GArray *shifts,
		     GPtrArray *of_device);
/* An event for each of @shifts, with no steps yet. */
GPtrArray *events_of_shifts(const GArray *shifts);
/* Puts first the step that speaks for a device's event: that of the median workload. */
void rank_device_steps(Event *event);
