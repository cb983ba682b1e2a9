/* What the forms of `explain`, and the culprits of `regressions`, share. */
#pragma once

#include "pairing.h"

/* One part of a run's time on both sides: some calls, or one process's requests on one engine. */
typedef struct {
	Culprit culprit;
	const char *engine, *process; /* interned; for requests */
	/* Each is the median over a side's runs. */
	double cost_ns[SIDES], calls[SIDES], median_ns[SIDES];
	double effect_ns; /* the difference, less the runs' common slowness where that is known */
	double percent;	  /* the same, as a share of the base's time */
	double share_pct; /* of the effects in its direction, on its clock and in its phase */
	double weight;	  /* see culprit_weight() */
	bool matters;
	double p_value;	    /* corrected; NAN if the noise is unknown */
	size_t call_change; /* the rank of the sure CallChange that covers it, or 0 */
} Part;

/* An array of Part, the best explanation first. */
GArray *rank_parts(const Pair *pair, Clock clock, Table *remarks, GError **error);

static inline Part *
part_at(const GArray *parts, size_t index)
{
	return &g_array_index(parts, Part, index);
}

bool part_is_sure(const Part *part);
/* "slower calls", "more requests", "new" and so on. */
const char *cause_of_part(const Part *part);

#define FRAME_EXPLANATION_COLUMNS                                                                  \
	SETUP_COLUMNS " clock frame share_pct difference_ns base_ns new_ns"
#define CALL_EXPLANATION_COLUMNS                                                                   \
	SETUP_COLUMNS                                                                              \
	" clock frame call_no function program share_pct difference_ns base_ns new_ns"             \
	" shader arguments label ordinal"

/* The single calls of @top, or of all that match @pattern, on its clock. @top may be NULL. */
Table *explain_calls(const Pair *pair, const Part *top, const GRegex *pattern, GError **error);
/* The same for the items of GPU work. @top is a part of that. */
Table *explain_work(const Pair *pair, const Part *top, const GRegex *pattern, GError **error);
/* Fills in the arguments of those rows, which is best left until they are few. */
bool add_arguments(const Pair *pair, Table *calls, GError **error);
/* The frames, on @clock or else on that of @top. */
Table *explain_frames(const Pair *pair, const Part *top, Clock clock, GError **error);

typedef bool (*RunGatherer)(Store *store, int64_t run, Side side, void *data, GError **error);

/* Goes through the few runs of each side whose detail is read. */
bool visit_latest_runs(const Pair *pair, RunGatherer gather, void *data, GError **error);
/* A time that is NAN on one side counts as none there. */
void set_detail_times(Table *table, size_t row, const char *clock, double base_ns, double ns);
/* Gives each row its share of the differences in its direction. The net direction comes first. */
void rank_by_share(Table *rows);

/* The rows of query_breakdown() for one pair's frames, in order. */
Table *frames_side_by_side(const Pair *pair, GError **error);
Clock first_clock_with_times(const Table *breakdown);
double breakdown_time(const Table *breakdown, size_t row, Clock clock, Side side);
