/* The rules by which series are judged. */
#include "update.h"

Table *
track_policy(Store *store, GError **error)
{
	return store_query(store, "track/policy:rules", NULL, error);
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
	Treatment treatment = { .metric = metric,
				.threshold_pct = DEFAULT_THRESHOLD_PCT,
				.warmup_frames = ABSENT };

	for (size_t rule = 0; rule < policy->rows; rule++) {
		if (!matches(policy, rule, "device", device) ||
		    !matches(policy, rule, "workload", workload) ||
		    !matches(policy, rule, "metric", name))
			continue;
		if (!table_cell(policy, rule, "threshold_pct")->null) {
			treatment.threshold_pct = table_real(policy, rule, "threshold_pct");
			treatment.names_threshold = true;
		}
		if (!table_cell(policy, rule, "ignored")->null)
			treatment.ignored = table_integer(policy, rule, "ignored");
		if (!table_cell(policy, rule, "warmup_frames")->null)
			treatment.warmup_frames = table_integer(policy, rule, "warmup_frames");
		if (better_from_name(table_text(policy, rule, "better"), &treatment.metric.better))
			treatment.metric.basis = BASIS_POLICY;
		if (!table_cell(policy, rule, "unit")->null)
			treatment.metric.unit = intern(table_text(policy, rule, "unit"));
		if (!table_cell(policy, rule, "exact")->null)
			treatment.metric.exact = table_integer(policy, rule, "exact");
	}
	return treatment;
}

static bool
write_rules(Store *store, const Table *policy, GError **error)
{
	g_autoptr(Table) rules = table_with_columns(policy->columns);

	for (size_t row = 0; row < policy->rows; row++)
		table_add_row(rules, table_row(policy, row));
	table_add_column(rules, "position");
	for (size_t row = 0; row < rules->rows; row++)
		table_set(rules, row, "position", integer_value((int64_t)row + 1));
	return store_execute(store, "track/policy:clear", NULL, error) &&
	       store_load_table(store, "policy_rules", rules, error);
}

static Metric
metric_without_policy(const Table *metrics, size_t row)
{
	Metric metric = metric_from_name(table_text(metrics, row, "name"));

	if (better_from_name(table_text(metrics, row, "stated_better"), &metric.better))
		metric.basis = BASIS_RESULTS;
	return metric;
}

/* With @afresh, what an earlier policy or release said of a metric is forgotten first. */
static bool
describe_metrics(Store *store, const Table *policy, bool afresh, GError **error)
{
	g_autoptr(Table) metrics = store_query(store, "track/policy:metrics", NULL, error);

	if (!metrics)
		return false;
	for (size_t row = 0; row < metrics->rows; row++) {
		const char *name = table_text(metrics, row, "name");
		Metric stored = metric_of_row(metrics, row);
		Metric plain = afresh ? metric_without_policy(metrics, row) : stored;
		Metric wanted = policy_treatment(policy, NULL, NULL, name, plain).metric;

		if (same_text(wanted.unit, stored.unit) && wanted.better == stored.better &&
		    wanted.basis == stored.basis && wanted.exact == stored.exact)
			continue;
		if (!store_execute(store, "track/policy:set_metric",
				   BIND({ "name", text_value(name) },
					{ "unit", text_value(wanted.unit) },
					{ "better", text_value(better_name(wanted.better)) },
					{ "basis", text_value(basis_name(wanted.basis)) },
					{ "exact", integer_value(wanted.exact) }),
				   error))
			return false;
	}
	return true;
}

bool
apply_policy_to_metrics(Store *store, const Table *policy, GError **error)
{
	return !policy->rows || describe_metrics(store, policy, false, error);
}

bool
describe_metrics_afresh(Store *store, GError **error)
{
	g_autoptr(Table) policy = track_policy(store, error);

	return policy && describe_metrics(store, policy, true, error);
}

Table *
track_doubtful_metrics(Store *store, GHashTable *names, GError **error)
{
	g_autoptr(Table) policy = track_policy(store, error);

	if (!policy)
		return NULL;

	g_autoptr(GPtrArray) list = sorted_keys(names);
	g_autoptr(Table) stored = store_query(store, "track/policy:doubtful_metrics",
					      BIND({ "names", text_list_value(list) }), error);

	if (!stored)
		return NULL;

	Table *doubtful = table_new("name basis");

	/* The policy reaches a new metric's row only when its series is fitted. */
	for (size_t row = 0; row < stored->rows; row++) {
		const char *name = table_text(stored, row, "name");
		Treatment treatment =
			policy_treatment(policy, NULL, NULL, name, metric_of_row(stored, row));

		if (treatment.metric.basis != BASIS_POLICY && !treatment.ignored)
			table_add_row(doubtful,
				      ROW(text_value(name), *table_cell(stored, row, "basis")));
	}
	return doubtful;
}

bool
write_policy(Store *store, const Table *policy, GError **error)
{
	return write_rules(store, policy, error) && describe_metrics(store, policy, true, error) &&
	       unfit_all_branches(store, error);
}

bool
track_set_policy(Store *store, const Table *policy, GError **error)
{
	g_autoptr(Transaction) transaction = store_begin_write(store, error);

	return transaction && write_policy(store, policy, error) && track_update(store, error) &&
	       transaction_commit(transaction, error);
}
