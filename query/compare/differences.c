/* What else differs between the sides of a comparison, and could explain its result. */
#include "pairing.h"

/* A scan of two profiles takes seconds, so a comparison of many setups makes only so many. */
#define MOST_SCANS 4

static const Condition conditions[] = {
	{ ".gpu_freq_mhz", "GPU frequency", "MHz", 0, 0.03, 0 },
	{ ".gpu_temp_c", "GPU temperature", "°C", 1, 0, 5 },
	{ ".gpu_power_limit_w", "GPU power limit", "W", 0, 0.01, 0 },
};

const Condition *
condition_of_metric(const char *metric)
{
	for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++)
		if (g_str_has_suffix(metric, conditions[i].suffix))
			return &conditions[i];
	return NULL;
}

bool
condition_differs(const Condition *condition, double base, double other)
{
	return base != other &&
	       fabs(other - base) >= condition->least_amount + condition->least_share * fabs(base);
}

char *
describe_condition(const Condition *condition, double base, double other)
{
	return g_strdup_printf("%.*f %s against %.*f %s", condition->decimals, base,
			       condition->unit, condition->decimals, other, condition->unit);
}

/* Rows of run_id, name and value on both sides, and those of one pair by name. */
typedef struct {
	const Selection *selections[SIDES];
	Table *remarks;
	int scans;
	const Table *tables[SIDES];
	const Pair *pair;
	GHashTable *by_name[SIDES];
} Facts;

typedef bool (*FactsComparer)(Facts *facts, GError **error);

static const GArray *
rows_named(const Facts *facts, Side side, const char *name)
{
	return g_hash_table_lookup(facts->by_name[side], name);
}

/* NULL if the runs disagree, as they do on a job's number. */
static const char *
common_text(const Facts *facts, Side side, const char *name)
{
	const GArray *rows = rows_named(facts, side, name);

	if (!rows)
		return "(none)";

	const char *first = table_text(facts->tables[side], (size_t)integer_at(rows, 0), "value");

	for (size_t i = 1; i < rows->len; i++)
		if (!same_text(
			    table_text(facts->tables[side], (size_t)integer_at(rows, i), "value"),
			    first))
			return NULL;
	return first;
}

static void
warn_of_mixed_drivers(const Facts *facts, Side side, const RunGroup *group)
{
	for (const char *const *tag = driver_tags; *tag; tag++)
		if (!common_text(facts, side, *tag))
			table_warn(facts->remarks,
				   "the runs of " GROUP_FORMAT
				   " in build %s differ in their tag %s",
				   GROUP_NAME(group), group->labels.text[LABEL_BUILD], *tag);
}

static bool
compare_tags(Facts *facts, G_GNUC_UNUSED GError **error)
{
	g_autoptr(GPtrArray) keys = sorted_keys(facts->by_name[SIDE_BASE]);

	g_ptr_array_extend_and_steal(keys, sorted_keys(facts->by_name[SIDE_OTHER]));
	for (size_t i = 0; i < keys->len; i++) {
		const char *key = keys->pdata[i];
		const char *a = common_text(facts, SIDE_BASE, key),
			   *b = common_text(facts, SIDE_OTHER, key);

		if (!same_text(a, b) && !selection_has_tag(facts->selections[SIDE_BASE], key) &&
		    !selection_has_tag(facts->selections[SIDE_OTHER], key))
			table_note(facts->remarks, "the tag %s also differs: %s against %s", key,
				   a ? a : "(several)", b ? b : "(several)");
	}
	warn_of_mixed_drivers(facts, SIDE_BASE, facts->pair->base);
	warn_of_mixed_drivers(facts, SIDE_OTHER, facts->pair->other);
	return true;
}

static double
median_value(const Facts *facts, Side side, const char *name)
{
	const GArray *rows = rows_named(facts, side, name);

	if (!rows)
		return NAN;

	g_autoptr(GArray) values = reals_of_rows(facts->tables[side], rows, "value");

	return median_of(values);
}

static bool
compare_conditions(Facts *facts, G_GNUC_UNUSED GError **error)
{
	g_autoptr(GPtrArray) names = sorted_keys(facts->by_name[SIDE_BASE]);

	for (size_t i = 0; i < names->len; i++) {
		const Condition *condition = condition_of_metric(names->pdata[i]);
		double a = median_value(facts, SIDE_BASE, names->pdata[i]),
		       b = median_value(facts, SIDE_OTHER, names->pdata[i]);

		if (!condition || !condition_differs(condition, a, b))
			continue;

		g_autofree char *values = describe_condition(condition, a, b);

		table_warn(facts->remarks,
			   "the %s differs for " GROUP_FORMAT
			   ", which may explain a difference: %s",
			   condition->title, GROUP_NAME(facts->pair->other), values);
	}
	return true;
}

static bool
is_profiled(const Pair *pair)
{
	return pair->base->has_calls && pair->other->has_calls;
}

static bool
compare_traces(Facts *facts, GError **error)
{
	const RunGroup *base = facts->pair->base, *other = facts->pair->other;
	g_autoptr(GPtrArray) hashes = sorted_keys(facts->by_name[SIDE_BASE]);
	guint other_hashes = g_hash_table_size(facts->by_name[SIDE_OTHER]);
	bool filtered = (base->flags | other->flags) & MODE_FILTERED;

	if (!is_profiled(facts->pair) || !hashes->len || !other_hashes)
		return true;
	if (!filtered && (hashes->len > 1 || other_hashes > 1))
		table_warn(facts->remarks,
			   "the repetitions of " GROUP_FORMAT " do not all replay the same trace",
			   GROUP_NAME(other));
	if (!filtered && rows_named(facts, SIDE_OTHER, hashes->pdata[0]))
		return true;
	if (++facts->scans <= MOST_SCANS)
		return check_same_trace(base->store, integer_at(base->runs, 0), other->store,
					integer_at(other->runs, 0), facts->remarks, error);
	table_warn(facts->remarks,
		   "the sides list other calls for " GROUP_FORMAT
		   "; compare it alone to see if the trace differs",
		   GROUP_NAME(other));
	return true;
}

static bool
has_work(const Pair *pair)
{
	return pair->base->has_work && pair->other->has_work;
}

static bool
compare_work(Facts *facts, G_GNUC_UNUSED GError **error)
{
	double base = median_value(facts, SIDE_BASE, "items"),
	       other = median_value(facts, SIDE_OTHER, "items");

	if (fabs(other - base) > SAME_WORK * base)
		table_warn(
			facts->remarks,
			"the sides have %.0f and %.0f items of GPU work for " GROUP_FORMAT
			"; if one was captured for longer, go by times for a frame or an item, not totals",
			base, other, GROUP_NAME(facts->pair->other));
	return true;
}

static const struct {
	const char *statement;
	FactsComparer compare;
	bool (*concerns)(const Pair *pair); /* NULL for all */
} kinds[] = {
	{ "query/compare/differences:tags", compare_tags },
	{ "query/compare/differences:conditions", compare_conditions },
	{ "query/compare/differences:profiled", compare_traces, is_profiled },
	{ "query/compare/differences:work", compare_work, has_work },
};

#define KINDS G_N_ELEMENTS(kinds)

/* What the statement of one kind gave for each side; NULL if no pair needed it. */
typedef struct {
	Table *tables[SIDES];
	GHashTable *by_run[SIDES];
} Answers;

struct Circumstances {
	Answers answers[KINDS];
};

void
circumstances_free(Circumstances *circumstances)
{
	if (!circumstances)
		return;
	for (size_t kind = 0; kind < KINDS; kind++) {
		Answers *answers = &circumstances->answers[kind];

		for (Side side = 0; side < SIDES; side++) {
			table_free(answers->tables[side]);
			g_clear_pointer(&answers->by_run[side], g_hash_table_unref);
		}
	}
	g_free(circumstances);
}

static bool
read_answers(Answers *answers, const GArray *pairs, const char *statement, GError **error)
{
	for (Side side = 0; side < SIDES && pairs->len; side++) {
		answers->tables[side] = query_side(pairs, side, statement, error);
		if (!answers->tables[side])
			return false;
		answers->by_run[side] = rows_by_run(answers->tables[side]);
	}
	return true;
}

Circumstances *
read_circumstances(const GArray *pairs, GError **error)
{
	g_autoptr(Circumstances) circumstances = g_new0(Circumstances, 1);

	for (size_t kind = 0; kind < KINDS; kind++) {
		g_autoptr(GArray) concerned = g_array_new(FALSE, FALSE, sizeof(Pair));

		for (size_t i = 0; i < pairs->len; i++)
			if (!kinds[kind].concerns || kinds[kind].concerns(pair_at(pairs, i)))
				g_array_append_vals(concerned, pair_at(pairs, i), 1);
		if (!read_answers(&circumstances->answers[kind], concerned, kinds[kind].statement,
				  error))
			return NULL;
	}
	return g_steal_pointer(&circumstances);
}

static bool
compare_facts(Facts *facts, const Answers *answers, const GArray *pairs, FactsComparer compare,
	      GError **error)
{
	const Table *base = answers->tables[SIDE_BASE], *other = answers->tables[SIDE_OTHER];

	if (!base || base->rows + other->rows == 0)
		return true;
	facts->tables[SIDE_BASE] = base;
	facts->tables[SIDE_OTHER] = other;
	for (size_t i = 0; i < pairs->len; i++) {
		const Pair *pair = pair_at(pairs, i);
		g_autoptr(GHashTable) of_base =
			rows_by_text(base, answers->by_run[SIDE_BASE], pair->base->runs, "name");
		g_autoptr(GHashTable) of_other =
			rows_by_text(other, answers->by_run[SIDE_OTHER], pair->other->runs, "name");

		facts->pair = pair;
		facts->by_name[SIDE_BASE] = of_base;
		facts->by_name[SIDE_OTHER] = of_other;
		if (!compare(facts, error))
			return false;
	}
	return true;
}

bool
remark_on_circumstances(const Circumstances *circumstances, const GArray *pairs,
			const Selection *base, const Selection *other, Table *remarks,
			GError **error)
{
	Facts facts = { { base, other }, remarks };

	for (size_t kind = 0; kind < KINDS; kind++)
		if (!compare_facts(&facts, &circumstances->answers[kind], pairs,
				   kinds[kind].compare, error))
			return false;
	for (size_t i = 0; i < pairs->len; i++) {
		const Pair *pair = pair_at(pairs, i);

		if (pair->base->mode != pair->other->mode)
			table_warn(remarks,
				   "the sides were measured in different modes: %s against %s",
				   pair->base->mode, pair->other->mode);
	}
	return true;
}

bool
remark_on_differences(const GArray *pairs, const Selection *base, const Selection *other,
		      Table *remarks, GError **error)
{
	g_autoptr(Circumstances) circumstances = read_circumstances(pairs, error);

	return circumstances &&
	       remark_on_circumstances(circumstances, pairs, base, other, remarks, error);
}
