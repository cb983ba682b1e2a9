/* Whether runs have calls, and whether two of them replay the same trace. */
#include "../questions.h"

#include "framehouse/merge.h"
#include "framehouse/track.h"

#include <inttypes.h>

typedef struct {
	bool base_lists_all, lists_all;
	char *mismatch;
} Scan;

static Table *
profile_of(Store *store, int64_t run, GError **error)
{
	return store_query(store, "query/run/same_trace", BIND({ "run", integer_value(run) }),
			   error);
}

bool
require_calls(Store *store, int64_t run, bool each_call, GError **error)
{
	g_autoptr(Table) profile = profile_of(store, run, error);

	if (!profile)
		return false;
	if (!profile->rows)
		return fail(
			error, ERROR_USAGE,
			"run %" PRId64
			" has no calls; ingest the output of 'glretrace --pcpu --pgpu --min-cpu-time=0', or for GPU work see 'framehouse work'",
			run);
	return !each_call || !table_integer(profile, 0, "pruned") ||
	       fail(error, ERROR_USAGE,
		    "run %" PRId64 " was pruned, and has only summaries of its calls", run);
}

static bool
look_for_mismatch(const NamedCall *a, const NamedCall *b, void *data, G_GNUC_UNUSED GError **error)
{
	Scan *scan = data;

	scan->mismatch = describe_mismatch(a, b, scan->base_lists_all, scan->lists_all);
	return !scan->mismatch;
}

static bool
lists_all_calls(const Table *profile)
{
	return mode_lists_all_calls(table_text(profile, 0, "mode")) &&
	       same_text(table_text(profile, 0, "status"), "complete");
}

static void
warn_of_filter(Table *remarks, bool in_base, bool in_other)
{
	const char *which = "both sides were";

	if (in_base != in_other)
		which = in_base ? "the first side was" : "the second side was";
	table_warn(
		remarks,
		"%s filtered: calls under 1 µs are missing, with their GPU times; replay with --min-cpu-time=0",
		which);
}

bool
check_same_trace(Store *base_store, int64_t base_run, Store *store, int64_t run, Table *remarks,
		 GError **error)
{
	g_autoptr(Table) base = profile_of(base_store, base_run, error);
	g_autoptr(Table) other = base ? profile_of(store, run, error) : NULL;

	if (!other || !base->rows || !other->rows)
		return other != NULL;

	bool base_filtered = (mode_flags(table_text(base, 0, "mode")) & MODE_FILTERED),
	     filtered = (mode_flags(table_text(other, 0, "mode")) & MODE_FILTERED);
	Scan scan = { lists_all_calls(base), lists_all_calls(other), NULL };

	if (base_filtered || filtered)
		warn_of_filter(remarks, base_filtered, filtered);
	if (same_text(table_text(base, 0, "sequence_hash"), table_text(other, 0, "sequence_hash")))
		return true;

	const char *base_obstacle, *obstacle;

	if (!store_reach_detail(base_store, base_run, &base_obstacle, error) ||
	    !store_reach_detail(store, run, &obstacle, error))
		return false;
	if (table_integer(base, 0, "pruned") || table_integer(other, 0, "pruned"))
		scan.mismatch = scan.base_lists_all && scan.lists_all
					? g_strdup("they list other calls")
					: NULL;
	else if (base_obstacle || obstacle)
		table_warn(remarks,
			   "the sides list other calls, and may not replay the same trace: %s",
			   base_obstacle ? base_obstacle : obstacle);
	else if (!join_calls((StoredRun){ base_store, base_run }, (StoredRun){ store, run }, 0,
			     INT64_MAX, look_for_mismatch, &scan, error))
		return false;
	if (scan.mismatch)
		table_warn(remarks, "the sides do not replay the same trace: %s", scan.mismatch);
	g_free(scan.mismatch);
	return true;
}
