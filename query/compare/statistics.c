#include "statistics.h"

#include "comparison.h"

#include "framehouse/shader_set.h"

#include <inttypes.h>

#define MOST_NAMED 3

/* One statistic that both sides have. */
typedef struct {
	const char *name;
	size_t slots[SIDES];
	Better better;
} Shared;

typedef struct {
	ShaderSet *sets[SIDES];
	GArray *shared;
	size_t next[SIDES]; /* where the walk through both stands */
} Sides;

/* One shader, as each side has it; NULL on the side that lacks it. */
typedef struct {
	const CompiledShader *on[SIDES];
} Match;

static void
sides_release(Sides *sides)
{
	for (Side side = 0; side < SIDES; side++)
		shader_set_free(sides->sets[side]);
	g_clear_pointer(&sides->shared, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sides, sides_release)

static const char *
total_of(const char *statistic)
{
	return intern_printf(STATISTIC_PREFIX "%s", statistic);
}

static bool
read_sides(Sides *sides, const Pair *pair, const int64_t *runs, const char *shader, GError **error)
{
	g_autoptr(Table) policy = track_policy(pair->other->store, error);

	for (Side side = 0; side < SIDES; side++)
		if (!policy || !(sides->sets[side] = store_read_shader_set(
					 side_of(pair, side)->store, runs[side], shader, error)))
			return false;
	sides->shared = g_array_new(FALSE, FALSE, sizeof(Shared));
	for (size_t slot = 0; slot < sides->sets[SIDE_BASE]->metrics->len; slot++) {
		const char *name = sides->sets[SIDE_BASE]->metrics->pdata[slot];
		int other = shader_set_slot(sides->sets[SIDE_OTHER], name);
		Treatment treatment =
			policy_treatment(policy, pair->other->labels.text[LABEL_DEVICE],
					 pair->other->labels.text[LABEL_WORKLOAD], total_of(name),
					 metric_from_name(total_of(name)));

		if (other >= 0 && !treatment.ignored)
			g_array_append_vals(
				sides->shared,
				&(Shared){ name, { slot, (size_t)other }, treatment.metric.better },
				1);
	}
	return true;
}

/* They are exact, so each side's newest run speaks for it. */
static bool
read_pair(Sides *sides, const Pair *pair, Table *remarks, GError **error)
{
	int64_t runs[SIDES];

	for (Side side = 0; side < SIDES; side++) {
		const GArray *all = side_of(pair, side)->runs;

		runs[side] = integer_at(all, all->len - 1);
		if (all->len > 1)
			table_warn(
				remarks,
				GROUP_FORMAT
				" has several files of statistics for one build, and only the "
				"newest is compared; give each collection of shaders a workload of its own",
				GROUP_NAME(side_of(pair, side)));
	}
	return read_sides(sides, pair, runs, NULL, error);
}

static bool
next_match(Sides *sides, Match *match)
{
	for (Side side = 0; side < SIDES; side++)
		match->on[side] = sides->next[side] < sides->sets[side]->shaders->len
					  ? shader_set_at(sides->sets[side], sides->next[side])
					  : NULL;
	if (match->on[SIDE_BASE] && match->on[SIDE_OTHER]) {
		int order = compare_compiled_shaders(match->on[SIDE_BASE], match->on[SIDE_OTHER]);

		if (order)
			match->on[order < 0 ? SIDE_OTHER : SIDE_BASE] = NULL;
	}
	for (Side side = 0; side < SIDES; side++)
		sides->next[side] += match->on[side] != NULL;
	return match->on[SIDE_BASE] || match->on[SIDE_OTHER];
}

/* Returns false unless both sides have the value. */
static bool
values_of(const Sides *sides, const Match *match, const Shared *shared, double *values)
{
	for (Side side = 0; side < SIDES; side++) {
		values[side] = match->on[side]
				       ? shader_set_value(sides->sets[side], match->on[side],
							  shared->slots[side])
				       : NAN;
		if (isnan(values[side]))
			return false;
	}
	return true;
}

static bool
is_hurt(const Shared *shared, const double *values)
{
	return direction_of(values[SIDE_OTHER] - values[SIDE_BASE], shared->better) ==
	       DIRECTION_WORSE;
}

static bool
begins_to_spill(const Shared *shared, const double *values)
{
	return values[SIDE_BASE] == 0 && values[SIDE_OTHER] > 0 && same_text(shared->name, SPILLS);
}

/* What rises from 0 has changed most. */
static double
size_of_change(const double *values)
{
	return fabs(values[SIDE_OTHER] - values[SIDE_BASE]) / fabs(values[SIDE_BASE]);
}

typedef struct {
	int64_t count;
	const CompiledShader *first[MOST_NAMED];
} Roll;

static void
roll_add(Roll *roll, const CompiledShader *shader)
{
	if (roll->count < MOST_NAMED)
		roll->first[roll->count] = shader;
	roll->count++;
}

/* NULL if it is empty. */
static char *
describe_roll(const Roll *roll, const RunGroup *group, const char *what)
{
	if (!roll->count)
		return NULL;

	GString *text = g_string_new(NULL);

	g_string_printf(text, GROUP_FORMAT ": %" PRId64 " shader%s %s:", GROUP_NAME(group),
			roll->count, plural(roll->count), what);
	for (int64_t i = 0; i < MIN(roll->count, MOST_NAMED); i++)
		g_string_append_printf(text, "%s %s %s", i ? "," : "", roll->first[i]->shader,
				       roll->first[i]->stage);
	if (roll->count > MOST_NAMED)
		g_string_append(text, ", ...");
	return g_string_free(text, FALSE);
}

typedef struct {
	double totals[SIDES];
	Affected affected;
	const CompiledShader *most_hurt;
	double hurt_values[SIDES];
} Tally;

typedef struct {
	Tally *tallies; /* one for each shared statistic */
	int64_t on_both;
	Roll lost, gained, spilling;
} Summary;

static void
add_values(Tally *tally, const Shared *shared, const CompiledShader *shader, const double *values)
{
	tally->totals[SIDE_BASE] += values[SIDE_BASE];
	tally->totals[SIDE_OTHER] += values[SIDE_OTHER];
	if (values[SIDE_BASE] == values[SIDE_OTHER])
		return;
	tally->affected.base_value += values[SIDE_BASE];
	tally->affected.value += values[SIDE_OTHER];
	if (!is_hurt(shared, values)) {
		tally->affected.helped++;
		return;
	}
	tally->affected.hurt++;
	if (!tally->most_hurt || size_of_change(values) > size_of_change(tally->hurt_values)) {
		tally->most_hurt = shader;
		memcpy(tally->hurt_values, values, sizeof(tally->hurt_values));
	}
}

static void
sum_up(Sides *sides, Summary *summary)
{
	Match match;
	double values[SIDES];

	while (next_match(sides, &match)) {
		if (!match.on[SIDE_OTHER])
			roll_add(&summary->lost, match.on[SIDE_BASE]);
		else if (!match.on[SIDE_BASE])
			roll_add(&summary->gained, match.on[SIDE_OTHER]);
		else
			summary->on_both++;
		for (size_t i = 0; i < sides->shared->len; i++) {
			const Shared *shared = &g_array_index(sides->shared, Shared, i);

			if (!values_of(sides, &match, shared, values))
				continue;
			add_values(&summary->tallies[i], shared, match.on[SIDE_OTHER], values);
			if (begins_to_spill(shared, values))
				roll_add(&summary->spilling, match.on[SIDE_OTHER]);
		}
	}
}

static void
remark_on_summary(Table *remarks, const RunGroup *group, const Summary *summary)
{
	g_autofree char *lost = describe_roll(&summary->lost, group, "lost");
	g_autofree char *gained = describe_roll(&summary->gained, group, "gained");
	g_autofree char *spilling = describe_roll(&summary->spilling, group, "began to spill");

	table_note(remarks,
		   GROUP_FORMAT ": the totals are of the %" PRId64
				" shader%s on both sides; 'compare --by "
				"shader' lists those that changed",
		   GROUP_NAME(group), summary->on_both, plural(summary->on_both));
	if (gained)
		table_note(remarks, "%s", gained);
	if (lost)
		table_warn(remarks, "%s", lost);
	if (spilling)
		table_warn(remarks, "%s", spilling);
}

static void
restate_row(Comparer *comparer, const Pair *pair, Compared *row, const Tally *tally,
	    bool shares_any)
{
	row->base_value = tally->totals[SIDE_BASE];
	row->value = tally->totals[SIDE_OTHER];
	row->difference = plain_difference(row->base_value, row->value);
	row->affected = tally->affected;
	row->affected.is_known = true;
	if (!shares_any)
		row->verdict = comparer->is_gate ? VERDICT_MISSING : VERDICT_INCONCLUSIVE;
	if (tally->most_hurt && row->criteria.better != BETTER_NEITHER)
		table_note(comparer->result->remarks,
			   GROUP_FORMAT ": most hurt in %s: %s %s, %.10g to %.10g",
			   GROUP_NAME(pair->other), row->metric + strlen(STATISTIC_PREFIX),
			   tally->most_hurt->shader, tally->most_hurt->stage,
			   tally->hurt_values[SIDE_BASE], tally->hurt_values[SIDE_OTHER]);
}

/* A shader that only one side has would count as a change of all its statistics. */
bool
comparer_restate_statistics(Comparer *comparer, const Pair *pair, GError **error)
{
	g_auto(Sides) sides = { 0 };

	if (!is_of_statistics(pair))
		return true;
	if (!read_pair(&sides, pair, comparer->result->remarks, error))
		return false;

	g_autofree Tally *tallies = g_new0(Tally, sides.shared->len);
	Summary summary = { tallies };

	sum_up(&sides, &summary);
	remark_on_summary(comparer->result->remarks, pair->other, &summary);
	for (size_t i = 0; i < sides.shared->len; i++) {
		const char *total = total_of(g_array_index(sides.shared, Shared, i).name);

		for (size_t j = 0; j < comparer->result->rows->len; j++) {
			Compared *row = compared_at(comparer->result, j);

			if (row->setup == pair->other->setup && row->metric == total &&
			    !row->affected.is_known)
				restate_row(comparer, pair, row, &tallies[i], summary.on_both > 0);
		}
	}
	return true;
}

static size_t
add_shader_row(Table *table, const Pair *pair, const CompiledShader *shader, const char *change)
{
	size_t row = add_setup_row(table, pair->other);

	table_set(table, row, "shader", text_value(shader->shader));
	table_set(table, row, "stage", text_value(shader->stage));
	table_set(table, row, "origin", text_value(*shader->origin ? shader->origin : NULL));
	table_set(table, row, "change", text_value(change));
	return row;
}

static void
add_changes(Table *table, const Pair *pair, const Sides *sides, const Match *match,
	    const GRegex *pattern)
{
	double values[SIDES];

	for (size_t i = 0; i < sides->shared->len; i++) {
		const Shared *shared = &g_array_index(sides->shared, Shared, i);

		if (!values_of(sides, match, shared, values) ||
		    values[SIDE_BASE] == values[SIDE_OTHER] ||
		    !g_regex_match(pattern, shared->name, 0, NULL))
			continue;

		size_t row = add_shader_row(table, pair, match->on[SIDE_OTHER],
					    is_hurt(shared, values) ? "hurt" : "helped");
		Difference difference = plain_difference(values[SIDE_BASE], values[SIDE_OTHER]);

		table_set(table, row, "metric", text_value(shared->name));
		table_set(table, row, "base_value", real_value(values[SIDE_BASE]));
		table_set(table, row, "value", real_value(values[SIDE_OTHER]));
		table_set(table, row, "difference", real_value(difference.amount));
		table_set(table, row, "percent", real_value(difference.percent));
	}
}

bool
add_changed_statistics(Table *table, const Pair *pair, const GRegex *pattern, GError **error)
{
	g_auto(Sides) sides = { 0 };
	Match match;

	if (!read_pair(&sides, pair, table, error))
		return false;
	while (next_match(&sides, &match)) {
		if (!match.on[SIDE_OTHER])
			add_shader_row(table, pair, match.on[SIDE_BASE], "lost");
		else if (!match.on[SIDE_BASE])
			add_shader_row(table, pair, match.on[SIDE_OTHER], "gained");
		else
			add_changes(table, pair, &sides, &match, pattern);
	}
	return true;
}

/* The lost and the gained come between the hurt and the helped. */
void
rank_changed_statistics(Table *table)
{
	g_autofree double *keys = g_new0(double, table->rows);

	for (size_t row = 0; row < table->rows; row++) {
		const double values[] = { table_real(table, row, "base_value"),
					  table_real(table, row, "value") };

		if (!isnan(values[SIDE_BASE]))
			keys[row] = size_of_change(values) *
				    (same_text(table_text(table, row, "change"), "hurt") ? 1 : -1);
	}
	table_rank(table, keys);
}

/* Another device's statistics will do only if no third has any, since they may be another GPU's. */
static bool
find_run_with(const RunGroup *group, const char *shader, int64_t *run, GError **error)
{
	const char *device = group->labels.text[LABEL_DEVICE];
	g_autoptr(Table) runs = store_query(group->store, "query/compare/statistics:of_shader",
					    BIND({ "build", integer_value(group->build) },
						 { "mode", text_value(STATISTICS_MODE) },
						 { "shader", text_value(shader) },
						 { "device", text_value(device) }),
					    error);

	*run = 0;
	if (runs && runs->rows &&
	    (same_text(table_text(runs, 0, "device"), device) ||
	     table_end_of_group(runs, 0, "device") == runs->rows))
		*run = table_integer(runs, 0, "id");
	return runs != NULL;
}

static void
append_changes(GString *text, const Sides *sides, const Match *match, bool *now_spills)
{
	const char *stage =
		(match->on[SIDE_OTHER] ? match->on[SIDE_OTHER] : match->on[SIDE_BASE])->stage;
	g_autoptr(GString) changes = g_string_new(NULL);
	double values[SIDES];

	if (!match->on[SIDE_BASE] || !match->on[SIDE_OTHER])
		g_string_append(changes, match->on[SIDE_BASE] ? "lost" : "gained");
	for (size_t i = 0; i < sides->shared->len; i++) {
		const Shared *shared = &g_array_index(sides->shared, Shared, i);

		if (!values_of(sides, match, shared, values) ||
		    values[SIDE_BASE] == values[SIDE_OTHER])
			continue;
		g_string_append_printf(changes, "%s%s %.10g to %.10g", changes->len ? ", " : "",
				       shared->name, values[SIDE_BASE], values[SIDE_OTHER]);
		*now_spills |= begins_to_spill(shared, values);
	}
	if (changes->len)
		g_string_append_printf(text, "%s%s: %s", text->len ? "; " : "", stage,
				       changes->str);
}

bool
describe_statistics(const Pair *pair, const char *shader, char **text, bool *now_spills,
		    GError **error)
{
	g_auto(Sides) sides = { 0 };
	int64_t runs[SIDES];
	Match match;

	*text = NULL;
	*now_spills = false;
	for (Side side = 0; side < SIDES; side++) {
		if (!find_run_with(side_of(pair, side), shader, &runs[side], error))
			return false;
		if (!runs[side])
			return true;
	}
	if (!read_sides(&sides, pair, runs, shader, error))
		return false;

	GString *changes = g_string_new(NULL);

	while (next_match(&sides, &match))
		append_changes(changes, &sides, &match, now_spills);
	*text = g_string_free(changes->len ? changes : g_string_append(changes, "unchanged"),
			      FALSE);
	return true;
}
