/* Which runs of one selection are to be compared with which of another. */
#pragma once

#include "../questions.h"

#define SETUP_COLUMNS "device workload workload_version variant mode"

/* The runs of one setup and build. */
typedef struct {
	Store *store;
	int64_t setup, build, position;
	Labels labels;
	const char *mode;
	GArray *runs;	  /* the ids of those that count */
	int64_t unusable; /* how many more failed or were cut off */
} RunGroup;

typedef struct {
	const RunGroup *base, *other;
} Pair;

typedef struct {
	GArray *pairs;	    /* Pair */
	GPtrArray *missing; /* groups of the base with runs that count, and no such counterpart */
	GPtrArray *added;   /* the same of the other side */
	GPtrArray *base_groups, *other_groups;
} Pairing;

/* The groups in a table of selection_runs(), in the order of their setups' names. */
GPtrArray *group_runs(const Selection *selection, const Table *runs);

/* Pairs setups on the parts that the selections leave open, and notes on @remarks the builds it
 * chose. */
Pairing *pairing_new(const Selection *base, const Selection *other, Table *remarks, GError **error);
void pairing_free(Pairing *pairing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pairing, pairing_free)

/* The same, refusing sides with nothing in common, and remarking on all else that differs. */
Pairing *pairing_for_comparison(const Selection *base, const Selection *other, Table *remarks,
				GError **error);

/* Remarks on tags, clocks and temperatures that differ, and on traces that do. */
bool remark_on_differences(const GArray *pairs, const Selection *base, const Selection *other,
			   Table *remarks, GError **error);

/* "portal on eve"; interned. */
const char *group_name(const RunGroup *group);

/* Adds a row with SETUP_COLUMNS filled in, and returns its number. */
size_t add_setup_row(Table *table, const RunGroup *group);

/* The runs of one side of all pairs. */
GArray *runs_of_side(const GArray *pairs, bool base);

/* Maps each value of a table's run_id to the numbers of its rows, an array of integers. */
GHashTable *rows_by_run(const Table *table);
