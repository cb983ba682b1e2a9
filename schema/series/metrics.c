/* A metric's name says what its unit is and which direction is better. */
#include "series.h"

#include "framehouse/history.h"

typedef struct {
	const char *pattern; /* a regular expression for the name, in any letter case */
	const char *meaning;
} NameRule;

/* In each list the first rule that matches decides. */
static const NameRule units[] = {
	{ "^(calls|draws|frames)$", "count" },
	{ "(^|[_.])fps$", "fps" },
	{ "_ns$", "ns" },
	{ "_us$", "us" },
	{ "_ms$", "ms" },
	{ "(_per_s|_hz)$", "/s" },
	{ "_s$", "s" },
	{ "_pct$", "%" },
	{ "_mhz$", "MHz" },
	{ "_w$", "W" },
	{ "_j$", "J" },
	{ "_c$", "°C" },
	{ "_bytes$", "bytes" },
	{ "", "" },
};

static const NameRule directions[] = {
	{ "^monitor\\..*power_w$", "lower" },
	{ "^monitor\\.", "neither" },
	{ "^frames$", "neither" },
	{ "(^|[^a-z])(fps|score|throughput|bandwidth|rate|hz|[kmgt]?flops|[kmgt]?ops|[kmg]bps|qps|tps)($|[^a-z])",
	  "higher" },
	{ "(per[_ ]|/)(s|sec|second|ms|min|minute)($|[^a-z])|framerate", "higher" },
	{ "", "lower" },
};

static const char *
meaning_of(const NameRule *rule, const char *name)
{
	while (!g_regex_match_simple(rule->pattern, name, G_REGEX_CASELESS, 0))
		rule++;
	return rule->meaning;
}

Metric
metric_from_name(const char *name)
{
	const char *unit = meaning_of(units, name);

	return (Metric){ .unit = unit,
			 .better = meaning_of(directions, name),
			 .exact = same_text(unit, "count") };
}

Metric
metric_of_row(const Table *table, size_t row)
{
	return (Metric){ intern(table_text(table, row, "unit")),
			 intern(table_text(table, row, "better")),
			 table_integer(table, row, "exact") };
}

bool
describe_metrics(Store *store, GHashTable *names, GError **error)
{
	g_autoptr(Table) known = store_query(store, "schema/series/policy:metrics", NULL, error);
	g_autoptr(Table) policy = known ? store_policy(store, error) : NULL;
	g_autoptr(Table) fresh = table_new("name unit better exact");
	GHashTableIter each;
	const char *name;

	if (!policy)
		return false;
	for (size_t row = 0; row < known->rows; row++)
		g_hash_table_remove(names, intern(table_text(known, row, "name")));
	g_hash_table_iter_init(&each, names);
	while (g_hash_table_iter_next(&each, (void **)&name, NULL)) {
		Metric metric =
			policy_treatment(policy, NULL, NULL, name, metric_from_name(name)).metric;

		table_add_row(fresh, ROW(text_value(name), text_value(metric.unit),
					 text_value(metric.better), integer_value(metric.exact)));
	}
	return store_load_table(store, "metrics", fresh, error);
}
