/*
 * A metric's name says what its unit is and which direction is better. The rules see the name as
 * lower-case words with a space between them: "avgFps" is "avg fps", and "ops/s" is "ops per s".
 */
#include "framehouse/metric.h"

#define TIME_UNIT "([num]?(s|secs?)|(nano|micro|milli)?seconds?|minutes?)"
#define ENERGY_UNIT "(m?[wj]|watts?|joules?)"
#define SIZE_UNIT "(bytes|[kmgt]i?b)"
#define OPERATIONS "([kmgt]?(fl|i)?ops)"
#define RATE_UNIT "(fps|hz|" OPERATIONS "|[kmg]i?bps|[qrt]ps|ipc)"
#define PER_EFFORT "per (" TIME_UNIT "|min|" ENERGY_UNIT "|cycle|clock)"
/* As in "mb_s", where the last word is not the unit. */
#define EACH_SECOND "((" SIZE_UNIT "|" OPERATIONS "|[kmg](pixel|texel|tri)s?) s)"
/* What may follow a unit and leave it the unit. */
#define STATISTICS "( (avg|average|mean|median|min|max|peak|total|p[0-9]+))*"

/* Things that are counted because they are bad. */
#define MISHAP                                                                                     \
	"((error|fault|hang|retry|spill|stall|stutter|timeout|eviction|failure)s?|drop(s|ped)?|"   \
	"(miss|hitch|crash)(es|ed)?|fail(s|ed)?|jank[sy]?|loss|lost|retries)"
#define SLOWNESS "((frame|run)?times?|latency|duration|delay|elapsed|lag|cost|overhead)"
#define RESOURCE "(calls|draws|cycles|instructions|memory|size|power|energy|busy|wait)"
#define GAIN                                                                                       \
	"(score|throughput|bandwidth|speed(up)?|efficiency|accuracy|psnr|ssim|hit (pct|ratio)|"    \
	"(frame|fill|pixel|texel|triangle|vertex|hit|pass|success|transfer) ?rate|" RATE_UNIT      \
	"|" PER_EFFORT ")"
#define COMPILED "^shader stats\\."
#define WORD(pattern) "\\b" pattern "\\b"

/* In each list the first rule that matches decides. */
static const struct {
	const char *pattern, *unit;
} units[] = {
	{ "^(calls|draws|frames|picture\\.changed frames)$", "count" },
	{ COMPILED ".* bytes$", "bytes" },
	{ COMPILED, "count" },
	{ "\\bfps$", "fps" },
	{ "( per s| hz|\\b" EACH_SECOND ")$", "/s" },
	{ " per \\w+$", "" },
	{ " ns$", "ns" },
	{ " us$", "us" },
	{ " ms$", "ms" },
	{ " s$", "s" },
	{ " pct$", "%" },
	{ " mhz$", "MHz" },
	{ " w$", "W" },
	{ " j$", "J" },
	{ " c$", "°C" },
	{ " bytes$", "bytes" },
	{ "", "" },
};

static const struct {
	const char *pattern;
	Better better;
	Basis basis;
} directions[] = {
	/* A monitor reads the conditions of a run, of which only power is also a cost. */
	{ "^monitor\\..*power w$", BETTER_LOWER },
	{ "^(monitor\\.|frames$)", BETTER_NEITHER },

	/* All that a compiler counts is a cost, but for how much can run at once. */
	{ COMPILED "shaders$", BETTER_NEITHER },
	{ COMPILED ".*" WORD("(waves|threads|subgroups per simd|occupancy)"), BETTER_HIGHER },
	{ COMPILED, BETTER_LOWER },

	/* Scatter is bad, whatever scatters. */
	{ WORD("(std ?dev|stdev)"), BETTER_LOWER },
	{ "\\b(std|sd|cv|iqr|var(iance)?|deviation|jitter|spread)( (pct|fps))?$", BETTER_LOWER },

	/* A unit outranks the words before it, which may only name the test. */
	{ "\\b(" TIME_UNIT "|" ENERGY_UNIT ") per ", BETTER_LOWER },
	{ "\\b" MISHAP "( \\w+)? (rate|per " TIME_UNIT ")( pct)?" STATISTICS "$", BETTER_LOWER },
	{ "\\b" MISHAP " " RATE_UNIT STATISTICS "$", BETTER_NEITHER, BASIS_AMBIGUOUS },
	{ "\\b(" RATE_UNIT "|" PER_EFFORT "|" EACH_SECOND ")" STATISTICS "$", BETTER_HIGHER },
	{ "\\b(" TIME_UNIT "|" ENERGY_UNIT "|" SIZE_UNIT ")" STATISTICS "$", BETTER_LOWER },
	{ "\\b[kmg]hz" STATISTICS "$", BETTER_NEITHER, BASIS_AMBIGUOUS },

	/* Then the words, unless they disagree. */
	{ "^(?=.*" WORD(GAIN) ").*" WORD("(" SLOWNESS "|" MISHAP ")"), BETTER_NEITHER,
	  BASIS_AMBIGUOUS },
	{ WORD(GAIN), BETTER_HIGHER },
	{ WORD("(" SLOWNESS "|" MISHAP ")"), BETTER_LOWER },
	{ WORD("(rate|ratio|occupancy|utili[sz]ation)"), BETTER_NEITHER, BASIS_AMBIGUOUS },
	{ WORD(RESOURCE) "|^counter\\.|^picture\\.changed frames$", BETTER_LOWER },
	{ "", BETTER_LOWER, BASIS_DEFAULT },
};

static void
replace_all(char **text, const char *pattern, const char *replacement)
{
	g_autofree char *before = *text;

	*text = g_regex_replace_literal(fixed_regex(pattern), before, -1, 0, replacement, 0, NULL);
}

static char *
words_of(const char *name)
{
	g_autofree char *words = g_strdup(name);

	/* Capitals start a word in "avgFPS" and "GPUTime", but not in "mW", "kHz" or "MiB". */
	replace_all(&words, "(?<=[a-z0-9]{2})(?=[A-Z][A-Za-z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ");
	replace_all(&words, "/", " per ");
	replace_all(&words, "%", " pct ");
	replace_all(&words, "[^A-Za-z0-9.]+", " ");
	return g_ascii_strdown(g_strstrip(words), -1);
}

static bool
matches(const char *pattern, const char *words)
{
	return g_regex_match(fixed_regex(pattern), words, 0, NULL);
}

Metric
metric_from_name(const char *name)
{
	g_autofree char *words = words_of(name);
	size_t unit = 0, direction = 0;

	while (!matches(units[unit].pattern, words))
		unit++;
	while (!matches(directions[direction].pattern, words))
		direction++;
	return (Metric){ .unit = units[unit].unit,
			 .better = directions[direction].better,
			 .basis = directions[direction].basis,
			 .exact =
				 same_text(units[unit].unit, "count") || matches(COMPILED, words) };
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

static const char *const basis_names[] = {
	[BASIS_NAME] = "name",	     [BASIS_DEFAULT] = "default", [BASIS_AMBIGUOUS] = "ambiguous",
	[BASIS_RESULTS] = "results", [BASIS_POLICY] = "policy",
};

const char *
basis_name(Basis basis)
{
	return basis_names[basis];
}

Metric
metric_of_row(const Table *table, size_t row)
{
	Metric metric = { .unit = intern(table_text(table, row, "unit")),
			  .exact = table_integer(table, row, "exact") };

	better_from_name(table_text(table, row, "better"), &metric.better);
	for (Basis each = BASIS_NAME; each <= BASIS_POLICY; each++)
		if (same_text(table_text(table, row, "basis"), basis_names[each]))
			metric.basis = each;
	return metric;
}
