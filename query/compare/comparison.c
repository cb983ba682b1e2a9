#include "comparison.h"

#include "framehouse/track.h"

struct Evidence {
	Table *table;
	GHashTable *rows;
};

typedef struct {
	const char *better;
	double threshold_pct;
	bool exact;
	bool may_rise, may_fall; /* by the threshold or more, for all that its interval says */
} Rule;

Evidence *
evidence_read(const GArray *pairs, bool base, GError **error)
{
	const Pair *first = &g_array_index(pairs, Pair, 0);
	g_autoptr(GArray) runs = runs_of_side(pairs, base);
	Table *table = store_query((base ? first->base : first->other)->store,
				   "query/compare/comparison:measurements",
				   BIND({ "runs", integer_list_value(runs) }), error);

	return table ? g_memdup2(&(Evidence){ table, rows_by_run(table) }, sizeof(Evidence)) : NULL;
}

void
evidence_free(Evidence *evidence)
{
	if (!evidence)
		return;
	table_free(evidence->table);
	g_hash_table_unref(evidence->rows);
	g_free(evidence);
}

Measured
measured_of_row(const Table *table, size_t row)
{
	return (Measured){
		.name = intern(table_text(table, row, "metric")),
		.metric = metric_of_row(table, row),
		.estimate.history = { table_real(table, row, "run_noise"),
				      table_real(table, row, "build_noise"),
				      table_real(table, row, "freedom") },
	};
}

static const Measured *
find_measured(const GArray *all, const char *name)
{
	for (size_t i = 0; i < all->len; i++)
		if (same_text(g_array_index(all, Measured, i).name, name))
			return &g_array_index(all, Measured, i);
	return NULL;
}

static int
compare_measured(const void *a, const void *b)
{
	return strcmp(((const Measured *)a)->name, ((const Measured *)b)->name);
}

GArray *
evidence_of_group(const Evidence *evidence, const RunGroup *group)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(Measured));
	g_autoptr(GHashTable) values =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);

	for (size_t i = 0; i < group->runs->len; i++) {
		const GArray *rows = g_hash_table_lookup(
			evidence->rows, GSIZE_TO_POINTER(integer_at(group->runs, i)));

		for (size_t j = 0; rows && j < rows->len; j++) {
			size_t row = (size_t)integer_at(rows, j);
			const char *name = table_text(evidence->table, row, "metric");

			if (!g_hash_table_contains(values, name)) {
				Measured measured = measured_of_row(evidence->table, row);

				g_array_append_val(all, measured);
				g_hash_table_insert(values, (char *)name, reals_new());
			}
			reals_add(g_hash_table_lookup(values, name),
				  table_real(evidence->table, row, "value"));
		}
	}
	for (size_t i = 0; i < all->len; i++) {
		Measured *measured = &g_array_index(all, Measured, i);

		measured->estimate = estimate_of(g_hash_table_lookup(values, measured->name),
						 measured->estimate.history);
	}
	g_array_sort(all, compare_measured);
	return all;
}

bool
comparison_init(Comparison *comparison, Store *store, const char *pattern, GError **error)
{
	comparison->table = table_new(
		SETUP_COLUMNS
		" metric unit base_build build base_value value ratio ratio_low ratio_high "
		"difference percent base_runs runs p_value noise verdict");
	comparison->rules = g_array_new(FALSE, FALSE, sizeof(Rule));
	comparison->pattern = pattern_new(pattern, error);
	comparison->policy = comparison->pattern ? track_policy(store, error) : NULL;
	return comparison->policy != NULL;
}

void
comparison_release(Comparison *comparison)
{
	table_free(comparison->table);
	table_free(comparison->policy);
	g_clear_pointer(&comparison->pattern, g_regex_unref);
	g_clear_pointer(&comparison->rules, g_array_unref);
}

static void
add_row(Comparison *comparison, const Pair *pair, const Measured *base, const Measured *other,
	Rule rule)
{
	Estimate a = base->estimate, b = other->estimate;

	/* A branch too young for a history of its own scatters as the one it is compared with. */
	if (pair->base->setup == pair->other->setup && pair->base->store == pair->other->store) {
		a.history = isnan(a.history.of_builds) ? b.history : a.history;
		b.history = isnan(b.history.of_builds) ? a.history : b.history;
	}

	Difference difference = difference_between(&a, &b);
	bool tested = !rule.exact && !isnan(difference.p_value);
	const Parameter cells[] = {
		{ "metric", text_value(other->name) },
		{ "unit", text_value(other->metric.unit) },
		{ "base_build", text_value(pair->base->labels.text[LABEL_BUILD]) },
		{ "build", text_value(pair->other->labels.text[LABEL_BUILD]) },
		{ "base_value", real_value(a.mean) },
		{ "value", real_value(b.mean) },
		{ "ratio", real_value(a.mean > 0 ? b.mean / a.mean : NAN) },
		{ "ratio_low",
		  real_value(tested && a.mean >= 0 ? 1 + difference.low_pct / 100 : NAN) },
		{ "ratio_high",
		  real_value(tested && a.mean >= 0 ? 1 + difference.high_pct / 100 : NAN) },
		{ "difference", real_value(b.mean - a.mean) },
		{ "percent", real_value(difference.percent) },
		{ "base_runs", integer_value(a.runs) },
		{ "runs", integer_value(b.runs) },
		{ "p_value",
		  real_value(tested && !same_text(rule.better, "neither") ? difference.p_value
									  : NAN) },
		{ "noise", text_value(rule.exact	    ? "exact"
				      : !tested		    ? NULL
				      : difference.borrowed ? "history"
							    : "runs") },
	};
	size_t row = add_setup_row(comparison->table, pair->other);

	for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
		table_set(comparison->table, row, cells[i].name, cells[i].value);
	rule.may_rise = !(difference.high_pct < rule.threshold_pct);
	rule.may_fall = !(difference.low_pct > -rule.threshold_pct);
	g_array_append_val(comparison->rules, rule);
}

static Treatment
treatment_of(const Comparison *comparison, const RunGroup *group, const char *name, Metric metric)
{
	return policy_treatment(comparison->policy, group->labels.text[LABEL_DEVICE],
				group->labels.text[LABEL_WORKLOAD], name, metric);
}

void
comparison_add(Comparison *comparison, const Pair *pair, const GArray *base, const GArray *other)
{
	for (size_t i = 0; i < base->len; i++) {
		const Measured *before = &g_array_index(base, Measured, i),
			       *after = find_measured(other, before->name);
		Treatment treatment =
			treatment_of(comparison, pair->other, before->name, before->metric);
		bool exact = before->metric.exact &&
			     !(mode_flags(pair->base->mode) & MODE_FILTERED) &&
			     !(mode_flags(pair->other->mode) & MODE_FILTERED);

		if (!g_regex_match(comparison->pattern, before->name, 0, NULL))
			continue;
		if (treatment.ignored)
			table_note(comparison->table, "what the policy ignores is left out");
		else if (after)
			add_row(comparison, pair, before, after,
				(Rule){ better_name(before->metric.better), treatment.threshold_pct,
					exact });
		else if (comparison->lists_absences && before->metric.better != BETTER_NEITHER)
			comparison_add_absence(comparison, pair->other, before->name, "missing");
	}
}

bool
comparison_add_pairs(Comparison *comparison, const GArray *pairs, GError **error)
{
	g_autoptr(Evidence) base = pairs->len ? evidence_read(pairs, true, error) : NULL;
	g_autoptr(Evidence) other = base ? evidence_read(pairs, false, error) : NULL;

	for (size_t i = 0; other && i < pairs->len; i++) {
		const Pair *pair = &g_array_index(pairs, Pair, i);
		g_autoptr(GArray) before = evidence_of_group(base, pair->base),
				  after = evidence_of_group(other, pair->other);

		comparison_add(comparison, pair, before, after);
	}
	return other || !pairs->len;
}

void
comparison_add_absence(Comparison *comparison, const RunGroup *group, const char *metric,
		       const char *verdict)
{
	if (treatment_of(comparison, group, metric, (Metric){ 0 }).ignored)
		return;

	size_t row = add_setup_row(comparison->table, group);

	table_set(comparison->table, row, "metric", text_value(metric));
	table_set(comparison->table, row, "verdict", text_value(verdict));
	g_array_append_vals(comparison->rules, &(Rule){ 0 }, 1);
}

/* The view build_comparison decides in the same way. */
static const char *
old_verdict_of(const Table *table, size_t row, const Rule *rule)
{
	double difference = table_real(table, row, "difference");

	if (same_text(rule->better, "neither"))
		return NULL;
	if (rule->exact && difference == 0)
		return "unchanged";
	if (rule->exact || (table_real(table, row, "p_value") < SIGNIFICANCE &&
			    !(fabs(table_real(table, row, "percent")) < rule->threshold_pct)))
		return (difference > 0) == same_text(rule->better, "lower") ? "worse" : "better";
	return rule->may_rise || rule->may_fall ? "inconclusive" : "unchanged";
}

/* By verdict, and then by the size of the change. */
static double
rank_of(const Table *table, size_t row)
{
	static const char *const verdicts[] = { NULL,	 "unchanged", "inconclusive", "better",
						"worse", "missing",   "failed" };
	double size = fabs(log(table_real(table, row, "ratio")));
	size_t place = 0;

	while (!same_text(verdicts[place], table_text(table, row, "verdict")))
		place++;
	return (double)place + (isfinite(size) ? size / (1 + size) : 0);
}

static void
note_noise(Table *table)
{
	for (size_t row = 0; row < table->rows; row++) {
		if (same_text(table_text(table, row, "noise"), "history"))
			table_note(
				table,
				"where noise says history, it is borrowed from the other builds of the series");
		else if (!table_text(table, row, "noise") &&
			 same_text(table_text(table, row, "verdict"), "inconclusive"))
			table_note(
				table,
				"one run a side, with no history, shows a difference but not whether it is real");
	}
}

Table *
comparison_finish(Comparison *comparison)
{
	Table *table = g_steal_pointer(&comparison->table);
	g_autoptr(GArray) p_values = reals_new(), ranks = reals_new();

	for (size_t row = 0; row < table->rows; row++)
		reals_add(p_values, table_real(table, row, "p_value"));
	correct_p_values(p_values, 0);
	for (size_t row = 0; row < table->rows; row++) {
		const Rule *rule = &g_array_index(comparison->rules, Rule, row);

		table_set(table, row, "p_value", real_value(reals_data(p_values)[row]));
		if (rule->better)
			table_set(table, row, "verdict",
				  text_value(old_verdict_of(table, row, rule)));
		if (same_text(table_text(table, row, "verdict"), "inconclusive"))
			comparison->undecided +=
				same_text(rule->better, "lower") ? rule->may_rise : rule->may_fall;
		reals_add(ranks, rank_of(table, row));
	}
	table_rank(table, reals_data(ranks));
	note_noise(table);
	table_hide(table, "unit percent");
	table_hide_constant(table, SETUP_COLUMNS " base_build build");
	table_hide_empty(table);
	return table;
}
