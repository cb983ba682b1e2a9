/* Which runs of one selection are to be compared with which of another. */
#pragma once

#include "../questions.h"

#include "framehouse/comparison.h"

/* The runs of one setup and build. */
typedef struct {
	Store *store;
	int64_t setup, build, position;
	Labels labels;
	const char *mode;
	ModeFlags flags;
	bool has_calls, has_work;
	GArray *runs;	  /* the ids of those that count */
	int64_t unusable; /* how many more failed or were cut off */
} RunGroup;

/* Captures whose numbers of requests or work items differ by more than this share hold other work.
 */
#define SAME_WORK 0.05

/* Whether its time can be split by function and shader. */
static inline bool
has_profile(const RunGroup *group)
{
	return group->has_calls || group->has_work;
}

typedef struct {
	const RunGroup *base, *other;
} Pair;

typedef enum {
	SIDE_BASE,
	SIDE_OTHER,
	SIDES,
} Side;

static inline const Pair *
pair_at(const GArray *pairs, size_t index)
{
	return &g_array_index(pairs, Pair, index);
}

static inline const RunGroup *
side_of(const Pair *pair, Side side)
{
	return side == SIDE_BASE ? pair->base : pair->other;
}

static inline bool
is_one_setup(const Pair *pair)
{
	return pair->base->store == pair->other->store && pair->base->setup == pair->other->setup;
}

typedef struct {
	GArray *pairs;	    /* Pair */
	GPtrArray *missing; /* groups of the base with runs that count, and no such counterpart */
	GPtrArray *added;   /* the same of the other side */
	GPtrArray *base_groups, *other_groups;
} Pairing;

/* The groups in a table of selection_runs(), in the order of their setups' names. */
GPtrArray *group_runs(const Selection *selection, const Table *runs);

/*
 * Pairs setups on the parts that the selections leave open, and notes on @remarks the builds it
 * chose.
 */
Pairing *pairing_new(const Selection *base, const Selection *other, Table *remarks, GError **error);
void pairing_free(Pairing *pairing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pairing, pairing_free)

/* The same, refusing sides with nothing in common, and remarking on all else that differs. */
Pairing *pairing_for_comparison(const Selection *base, const Selection *other, Table *remarks,
				GError **error);

/* Warns of those of a side's @groups that have runs that failed or were cut off. */
void remark_on_unusable(Table *remarks, const Selection *side, const GPtrArray *groups);

/* The tags, clocks, temperatures and traces of the runs of some pairs. */
typedef struct Circumstances Circumstances;

Circumstances *read_circumstances(const GArray *pairs, GError **error);
void circumstances_free(Circumstances *circumstances);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Circumstances, circumstances_free)

/* Remarks on those that differ. @pairs are among those that they were read for. */
bool remark_on_circumstances(const Circumstances *circumstances, const GArray *pairs,
			     const Selection *base, const Selection *other, Table *remarks,
			     GError **error);
/* Reads them, and does that. */
bool remark_on_differences(const GArray *pairs, const Selection *base, const Selection *other,
			   Table *remarks, GError **error);

/* Something besides the build that could make the sides differ. */
typedef struct {
	const char *suffix; /* of its metric */
	const char *title, *unit;
	int decimals;
	double least_share, least_amount; /* of a difference */
} Condition;

/* NULL if the metric is none. */
const Condition *condition_of_metric(const char *metric);
bool condition_differs(const Condition *condition, double base, double other);
/* "1490 MHz against 900 MHz". */
char *describe_condition(const Condition *condition, double base, double other);

/* In a message, "portal on eve". */
#define GROUP_FORMAT "%s on %s"
#define GROUP_NAME(group) (group)->labels.text[LABEL_WORKLOAD], (group)->labels.text[LABEL_DEVICE]

/* Adds a row with SETUP_COLUMNS filled in, and returns its number. */
size_t add_setup_row(Table *table, const RunGroup *group);

/* Runs a statement with :runs, those of one side of all @pairs. */
Table *query_side(const GArray *pairs, Side side, const char *statement, GError **error);
/* Maps each value of a table's run_id to the numbers of its rows, an array of integers. */
GHashTable *rows_by_run(const Table *table);
/* The same for each text of a column, among the rows that @by_run has for @runs. */
GHashTable *rows_by_text(const Table *table, GHashTable *by_run, const GArray *runs,
			 const char *column);
