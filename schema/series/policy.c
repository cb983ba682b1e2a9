/* The rules by which series are judged. */
#include "series.h"

#include "framehouse/history.h"

Table *
store_policy(Store *store, GError **error)
{
	return store_query(store, "schema/series/policy:rules", NULL, error);
}

static bool
matches(const Table *policy, size_t rule, const char *column, const char *name)
{
	const char *pattern = table_text(policy, rule, column);

	return !pattern || (name && g_pattern_match_simple(pattern, name));
}

Treatment
policy_treatment(const Table *policy, const char *device, const char *workload, const char *name,
		 Metric metric)
{
	Treatment treatment = { metric, DEFAULT_THRESHOLD_PCT, false, ABSENT };

	for (size_t rule = 0; rule < policy->rows; rule++) {
		if (!matches(policy, rule, "device", device) ||
		    !matches(policy, rule, "workload", workload) ||
		    !matches(policy, rule, "metric", name))
			continue;
		if (!table_cell(policy, rule, "threshold_pct")->null)
			treatment.threshold_pct = table_real(policy, rule, "threshold_pct");
		if (!table_cell(policy, rule, "ignored")->null)
			treatment.ignored = table_integer(policy, rule, "ignored");
		if (!table_cell(policy, rule, "warmup_frames")->null)
			treatment.warmup_frames = table_integer(policy, rule, "warmup_frames");
		if (!table_cell(policy, rule, "better")->null)
			treatment.metric.better = table_text(policy, rule, "better");
		if (!table_cell(policy, rule, "unit")->null)
			treatment.metric.unit = table_text(policy, rule, "unit");
		if (!table_cell(policy, rule, "exact")->null)
			treatment.metric.exact = table_integer(policy, rule, "exact");
	}
	return treatment;
}
