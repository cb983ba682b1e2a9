/* What is held in memory while one device's series on one branch are fitted. */
#pragma once

#include "update.h"

#include "framehouse/call_changes.h"

/* A build's "place" is its index among those of its branch that have a position. */
#define NO_PLACE SIZE_MAX

typedef struct {
	int64_t id;
	const char *name; /* interned */
} PlacedBuild;

/* What is the same for all branches, and so is read once. */
typedef struct {
	GHashTable *metrics; /* interned name -> Metric */
	int64_t setups;	     /* how many the warehouse has */
} Catalogue;

Catalogue *catalogue_read(Store *store, GError **error);
void catalogue_free(Catalogue *catalogue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalogue, catalogue_free)

typedef struct {
	Store *store;
	const Table *policy;
	const Catalogue *catalogue;
	const char *name;
	GArray *builds;		  /* PlacedBuild, by place */
	GHashTable *places_by_id; /* each holds the place plus one */
	GHashTable *places_by_name;
} Branch;

Branch *branch_read(Store *store, const Table *policy, const Catalogue *catalogue, const char *name,
		    GError **error);
void branch_free(Branch *branch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Branch, branch_free)

size_t place_of_id(const Branch *branch, int64_t build);
size_t place_of_name(const Branch *branch, const char *build);

/* Adds @others to @places. Both are ascending, and have no repeats. */
void unite_places(GArray *places, const GArray *others);

static inline const PlacedBuild *
build_at(const Branch *branch, size_t place)
{
	return &g_array_index(branch->builds, PlacedBuild, place);
}

typedef struct {
	int64_t id;
	const char *device, *workload; /* interned */
	ModeFlags mode;
	bool has_calls;	   /* or GPU work, which is fitted as calls are */
	bool is_touched;   /* its own runs, policy or order have changed */
	bool is_whole;	   /* all its series are being fitted, and not only its costs */
	GArray *places;	   /* of the builds that it has runs of, ascending */
	GPtrArray *series; /* those that are being fitted */
	GArray *steps;	   /* FoundStep, of all its series */
} Setup;

/* What series_points has of a build beyond its runs. */
typedef struct {
	double mean, deviation, level;
	int level_builds;
	Verdict verdict; /* on its change from the build before, as are the rest */
	double low_pct, high_pct, p_value;
} Point;

typedef struct {
	const Setup *setup;
	const char *metric; /* interned */
	Treatment treatment;
	Criteria criteria;
	Culprit culprit;
	double whole_ns; /* with a culprit: the time of all calls on its clock and in its phase */
	bool leads;	 /* it speaks for its setup in the series of the device */
	GArray *places;	 /* one for each point */
	GArray *values;	 /* of the runs, by point and then ascending */
	GArray *starts;	 /* where each point's are in those, and then their number */
	GArray *shared, *given; /* as in a FitRequest */
	Fit fit;
	Point *points;	 /* if they were made ahead */
	int64_t kept_id; /* of its stored row, if that and its points are still right; else 0 */
} Series;

/* A series of @setup with no values yet. */
Series *series_new(const Setup *setup, const char *metric, Treatment treatment);
void series_free(Series *series);
/* Values must come by ascending place. Once all have, series_sort() puts each point's in order. */
void series_add(Series *series, size_t place, double value);
void series_sort(Series *series);
/* Whether its steps are changes for the worse or the better. */
bool series_is_judged(const Series *series);

static inline size_t
place_of_point(const Series *series, size_t point)
{
	return (size_t)integer_at(series->places, point);
}

size_t runs_of_point(const Series *series, size_t point);
GArray *values_of_point(const Series *series, size_t point);
double median_of_point(const Series *series, size_t point);

/* Of a fitted series. Besides its steps, the places in @restarts, if any, start a new level. */
Point *points_of(const Series *series, const GArray *restarts);

/* The metrics by which a setup that has calls takes part in the fit of its device. */
bool is_cost_metric(const char *metric);
GPtrArray *list_cost_metrics(void);

/* A row of `steps`, with what its series is. */
typedef struct {
	int64_t series;
	Culprit culprit;
	bool exact, leads;
	Direction direction;
	size_t place, previous_place;
	double before, after, clarity, share_pct, p_value;
	int64_t undone_build;
} FoundStep;

/* Where all of a device's workloads moved together. */
typedef struct {
	size_t place, previous_place;
	double size; /* a logarithm, positive for the worse */
} DeviceShift;

/* Gives each of @setups its series of totals, by name, with the values of their runs. */
bool read_series(const Branch *branch, const GPtrArray *setups, GError **error);

/* These take the Setups of one device, in this order. */

/* Fits the totals, and gives an array of DeviceShift. It does not use the store. */
GArray *fit_totals(const GPtrArray *setups);
/* Spares write_series() some work, at the cost of memory. It does not use the store either. */
void make_points_ahead(const GPtrArray *setups);
/* Adds a fitted series for each function or program that has a step. */
bool fit_calls(const Branch *branch, Setup *setup, GError **error);
/* Adds the id of each stored series that is being fitted to @kept, if its points stay, or @stale.
 */
bool sort_out_stored_series(const Branch *branch, const GPtrArray *setups, GArray *kept,
			    GArray *stale, GError **error);
/* Replaces the stored series, and gives each setup the steps of all that it now has. */
bool write_series(const Branch *branch, GPtrArray *setups, GError **error);
/* Stores the steps, each with its event. */
bool write_steps(const Branch *branch, GPtrArray *setups, const GArray *shifts, GError **error);
