/* A metric's name says what its unit is and which direction is better. */
#include "framehouse/metric.h"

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

static const char *const better_names[] = {
	[BETTER_LOWER] = "lower",
	[BETTER_HIGHER] = "higher",
	[BETTER_NEITHER] = "neither",
};

const char *
better_name(Better better)
{
	return better_names[better];
}

bool
better_from_name(const char *name, Better *better)
{
	for (Better each = BETTER_LOWER; each <= BETTER_NEITHER; each++) {
		if (same_text(name, better_names[each])) {
			*better = each;
			return true;
		}
	}
	return false;
}

Metric
metric_from_name(const char *name)
{
	Metric metric = { .unit = meaning_of(units, name) };

	better_from_name(meaning_of(directions, name), &metric.better);
	metric.exact = same_text(metric.unit, "count");
	return metric;
}

Metric
metric_of_row(const Table *table, size_t row)
{
	Metric metric = { .unit = intern(table_text(table, row, "unit")),
			  .exact = table_integer(table, row, "exact") };

	better_from_name(table_text(table, row, "better"), &metric.better);
	return metric;
}
