/* Which steps are one event, and which stored event that is. Nothing here touches the store. */
#pragma once

#include "fitting.h"

typedef struct {
	int64_t id; /* 0 until it is matched or stored */
	int64_t setup;
	Direction direction;
	size_t place, previous_place;
	GPtrArray *steps; /* FoundStep, the leading one first */
} Event;

typedef struct {
	int64_t id;
	Direction direction;
	size_t place; /* where its step was last seen */
	bool is_taken;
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
