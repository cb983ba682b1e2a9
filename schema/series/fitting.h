/* What refit.c shares with events.c. */
#pragma once

#include "series.h"

#include "framehouse/inference.h"

typedef struct {
	int64_t id;
	const char *name; /* interned */
} PlacedBuild;

typedef struct {
	int64_t series;
	Step step;
	size_t place, previous_place; /* of its builds among the branch's */
	int64_t undone_build;
	const char *direction;
	int64_t event;
} FoundStep;

typedef struct {
	int64_t setup;
	GArray *places; /* of the builds that it has runs of, ascending */
	GArray *steps;	/* FoundStep */
} SetupSteps;

/* Gives each step of @setups (SetupSteps) its event: the stored one nearest to it, or a new one. */
bool assign_events(Store *store, const char *branch, const GArray *builds, GArray *setups,
		   GError **error);
