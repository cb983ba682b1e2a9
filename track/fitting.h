/* What is held in memory while one device's series on one branch are fitted. */
#pragma once

#include "update.h"

#include "framehouse/verdict.h"

/* A build's "place" is its index among those of its branch that have a position. */
#define NO_PLACE SIZE_MAX

typedef struct {
	int64_t id;
	const char *name; /* interned */
} PlacedBuild;

typedef struct {
	Store *store;
	const Table *policy;
	const char *name;
	GArray *builds;		  /* PlacedBuild, by place */
	GHashTable *places_by_id; /* each holds the place plus one */
	GHashTable *places_by_name;
	GHashTable *metrics; /* interned name -> Metric */
} Branch;

Branch *branch_read(Store *store, const Table *policy, const char *name, GError **error);
void branch_free(Branch *branch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Branch, branch_free)

size_t place_of_id(const Branch *branch, int64_t build);
size_t place_of_name(const Branch *branch, const char *build);

static inline const PlacedBuild *
build_at(const Branch *branch, size_t place)
{
	return &g_array_index(branch->builds, PlacedBuild, place);
}

typedef struct {
	int64_t id;
	const char *device, *workload; /* interned */
	ModeFlags mode;
	bool is_unfitted;
	GArray *places;	   /* of the builds that it has runs of, ascending */
	GPtrArray *series; /* those that are being fitted */
	GArray *steps;	   /* FoundStep, of all its series */
} Setup;

typedef struct {
	const Setup *setup;
	const char *metric; /* interned */
	Treatment treatment;
	Criteria criteria;
	GArray *places;
	GPtrArray *builds; /* for each place, an array of its runs' values, sorted */
	Fit fit;
} Series;

/* A series of @setup with no values yet. */
Series *series_new(const Branch *branch, const Setup *setup, const char *metric);
void series_free(Series *series);
/* Values come by ascending place, and within one by ascending value. */
void series_add(Series *series, size_t place, double value);
/* Whether its steps are changes for the worse or the better. */
bool series_is_judged(const Series *series);

static inline size_t
place_of_point(const Series *series, size_t point)
{
	return (size_t)integer_at(series->places, point);
}

/* A row of `steps`. */
typedef struct {
	int64_t series;
	Direction direction;
	size_t place, previous_place;
	double before, after, clarity;
	int64_t undone_build;
	int64_t event, rank;
} FoundStep;

/* Gives @setups (Setup, by ascending id) their series, with the values of their runs. */
bool read_series(const Branch *branch, GPtrArray *setups, GError **error);
/* Replaces the stored series with those of @setups, and gives each setup its steps. */
bool write_series(const Branch *branch, GPtrArray *setups, GError **error);
/* Gives each step its event, and stores both. */
bool write_steps(const Branch *branch, GPtrArray *setups, GError **error);
