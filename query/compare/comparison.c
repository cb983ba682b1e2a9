#include "comparison.h"

/* As good as infinitely many. */
#define MANY_RUNS 1000000

static Comparison *
comparison_new(void)
{
	Comparison *comparison = g_new(Comparison, 1);

	*comparison = (Comparison){ g_array_new(FALSE, FALSE, sizeof(Compared)), table_new(NULL) };
	return comparison;
}

void
comparison_free(Comparison *comparison)
{
	if (!comparison)
		return;
	g_array_unref(comparison->rows);
	table_free(comparison->remarks);
	g_free(comparison);
}

bool
comparer_init(Comparer *comparer, Store *store, const char *pattern, GError **error)
{
	comparer->result = comparison_new();
	comparer->pattern = pattern_new(pattern, error);
	if (!comparer->pattern)
		return false;
	comparer->policy = track_policy(store, error);
	return comparer->policy != NULL;
}

void
comparer_release(Comparer *comparer)
{
	comparison_free(comparer->result);
	table_free(comparer->policy);
	g_clear_pointer(&comparer->pattern, g_regex_unref);
}

static bool
is_asked_for(const Comparer *comparer, const char *metric)
{
	return g_regex_match(comparer->pattern, metric, 0, NULL);
}

static Treatment
treatment_of(const Comparer *comparer, const RunGroup *group, const char *name, Metric metric)
{
	return policy_treatment(comparer->policy, group->labels.text[LABEL_DEVICE],
				group->labels.text[LABEL_WORKLOAD], name, metric);
}

static Compared
blank_row(const RunGroup *group, const char *metric)
{
	return (Compared){
		.setup = group->setup,
		.build_id = group->build,
		.labels = group->labels,
		.mode = group->mode,
		.metric = metric,
		.culprit = NO_CULPRIT,
		.first_frame = ABSENT,
		.of_replay = has_profile(group),
		.base_value = NAN,
		.value = NAN,
		.base_runs = ABSENT,
		.runs = ABSENT,
		.difference = plain_difference(NAN, NAN),
		.least_error = NAN,
		.p_value = NAN,
		.detectable_pct = NAN,
	};
}

static Compared
row_of_pair(const Pair *pair, const char *metric)
{
	Compared row = blank_row(pair->other, metric);

	row.base_branch = pair->base->labels.text[LABEL_BRANCH];
	row.base_build = pair->base->labels.text[LABEL_BUILD];
	row.base_build_id = is_one_setup(pair) ? pair->base->build : 0;
	return row;
}

bool
comparer_start_row(const Comparer *comparer, const Pair *pair, const char *name, Compared *row)
{
	Metric metric = metric_from_name(name);

	*row = row_of_pair(pair, intern(name));
	row->unit = metric.unit;
	row->base_runs = pair->base->runs->len;
	row->runs = pair->other->runs->len;
	row->criteria = criteria_for(metric, 0, 0);
	return is_asked_for(comparer, name) &&
	       !treatment_of(comparer, pair->other, name, metric).ignored;
}

/* Without a history, nothing is known of noise that repeating would not remove. */
static double
least_error(Estimate base, Estimate other)
{
	if (isnan(base.history.of_builds) && isnan(other.history.of_builds))
		return 0;
	other.runs = MANY_RUNS;
	other.deviation = NAN;
	return difference_between(&base, &other).error;
}

static void
add_row(Comparer *comparer, const Pair *pair, const Measured *base, const Measured *other,
	const Treatment *treatment)
{
	Compared row = row_of_pair(pair, other->name);
	Estimate a = base->estimate, b = other->estimate;

	/* A branch too young for a history of its own scatters as the one it is compared with. */
	if (is_one_setup(pair) && isnan(a.history.of_builds))
		a.history = b.history;
	if (is_one_setup(pair) && isnan(b.history.of_builds))
		b.history = a.history;
	row.unit = other->metric.unit;
	row.leads = base->leads;
	row.base_value = a.mean;
	row.value = b.mean;
	row.base_runs = a.runs;
	row.runs = b.runs;
	row.criteria = criteria_for(base->metric, pair->base->flags | pair->other->flags,
				    treatment->threshold_pct);
	row.must_be_proven = treatment->names_threshold;
	row.difference = test_difference(&row.criteria, &a, &b);
	row.least_error = comparer->is_gate ? least_error(a, b) : NAN;
	g_array_append_val(comparer->result->rows, row);
}

static const Measured *
find_measured(const GArray *all, const char *name)
{
	for (size_t i = 0; i < all->len; i++)
		if (g_array_index(all, Measured, i).name == name)
			return &g_array_index(all, Measured, i);
	return NULL;
}

void
comparer_add(Comparer *comparer, const Pair *pair, const GArray *base, const GArray *other)
{
	for (size_t i = 0; i < base->len; i++) {
		const Measured *before = &g_array_index(base, Measured, i);
		const Measured *after = find_measured(other, before->name);
		Treatment treatment =
			treatment_of(comparer, pair->other, before->name, before->metric);

		if (!is_asked_for(comparer, before->name))
			continue;
		if (treatment.metric.basis == BASIS_AMBIGUOUS && !treatment.ignored)
			table_warn(
				comparer->result->remarks,
				"%s is not judged, since its name is ambiguous; " HOW_TO_STATE_DIRECTION,
				before->name);
		if (treatment.ignored)
			table_note(comparer->result->remarks,
				   "what the policy ignores is left out");
		else if (after)
			add_row(comparer, pair, before, after, &treatment);
		else if (comparer->is_gate && before->metric.better != BETTER_NEITHER)
			comparer_add_absence(comparer, pair->other, before->name, VERDICT_MISSING);
	}
}

bool
comparer_add_pairs(Comparer *comparer, const GArray *pairs, GError **error)
{
	if (!pairs->len)
		return true;

	g_autoptr(GPtrArray) base = read_measured(pairs, SIDE_BASE, error);

	if (!base)
		return false;

	g_autoptr(GPtrArray) other = read_measured(pairs, SIDE_OTHER, error);

	if (!other)
		return false;
	for (size_t i = 0; i < pairs->len; i++)
		comparer_add(comparer, pair_at(pairs, i), base->pdata[i], other->pdata[i]);
	return true;
}

bool
comparer_finish_pair(Comparer *comparer, const Pair *pair, bool against_level, GError **error)
{
	return comparer_add_picture(comparer, pair, against_level, error) &&
	       comparer_restate_statistics(comparer, pair, error);
}

GArray *
compare_calls_of_pair(const Pair *pair, const Table *policy, bool against_level, GError **error)
{
	CallSides sides = { pair->other->setup, pair->base->build, pair->other->build,
			    pair->base->runs,	pair->other->runs, against_level };

	if (!is_one_setup(pair) || !has_profile(pair->other))
		return g_array_new(FALSE, FALSE, sizeof(CallChange));
	return compare_calls(pair->other->store, policy, &sides, error);
}

bool
comparer_add_calls(Comparer *comparer, const Pair *pair, bool against_level, GError **error)
{
	g_autoptr(GArray) changes =
		compare_calls_of_pair(pair, comparer->policy, against_level, error);

	if (!changes)
		return false;
	for (size_t i = 0; i < changes->len; i++) {
		const CallChange *change = &g_array_index(changes, CallChange, i);
		Compared row = row_of_pair(pair, change->metric);

		if (!is_asked_for(comparer, change->metric))
			continue;
		row.unit = "ns";
		row.culprit = change->culprit;
		row.weight = culprit_weight(&change->culprit, change->share_pct);
		row.event = change->event;
		row.base_value = change->base_ns;
		row.value = change->base_ns + change->difference.amount;
		row.runs = pair->other->runs->len;
		row.criteria = change->criteria;
		row.difference = change->difference;
		row.least_error = change->least_error;
		g_array_append_val(comparer->result->rows, row);
	}
	return true;
}

void
comparer_add_absence(Comparer *comparer, const RunGroup *group, const char *metric, Verdict verdict)
{
	Compared row = blank_row(group, metric);

	row.verdict = verdict;
	if (!treatment_of(comparer, group, metric, (Metric){ 0 }).ignored)
		g_array_append_val(comparer->result->rows, row);
}

size_t
judge_comparison(Comparison *comparison)
{
	g_autoptr(GArray) p_values = reals_new();
	size_t tests = 0;

	for (size_t i = 0; i < comparison->rows->len; i++)
		reals_add(p_values, compared_at(comparison, i)->difference.p_value);
	correct_p_values(p_values, 0);
	for (size_t i = 0; i < comparison->rows->len; i++) {
		Compared *row = compared_at(comparison, i);

		/* A step that was detected has met the fit's own, stricter bar. */
		row->p_value = row->event ? row->difference.p_value : reals_data(p_values)[i];
		if (!isnan(row->p_value))
			tests++;
		if (row->verdict == VERDICT_NONE)
			row->verdict = verdict_of(&row->criteria, &row->difference,
						  row->event ? 0 : row->p_value);
	}
	doubt_gains_of_wrong_pictures(comparison);
	return tests;
}

/* What is in doubt comes after what is worse. */
static double
urgency_of(const Compared *row)
{
	if (row->doubt)
		return VERDICT_WORSE - 0.5;
	return row->verdict;
}

static double
size_of(const Compared *row)
{
	double size = fabs(log(row->value / row->base_value));

	return isfinite(size) ? size : 0;
}

/* Among what changed, a picture says most, and a culprit more than the totals that it moves. */
static int
compare_rows(const void *a, const void *b)
{
	const Compared *x = a, *y = b;
	bool x_blames = x->culprit.function != NULL, y_blames = y->culprit.function != NULL;

	if (urgency_of(x) != urgency_of(y))
		return COMPARE(urgency_of(y), urgency_of(x));
	if ((x->first_frame == ABSENT) != (y->first_frame == ABSENT))
		return x->first_frame == ABSENT ? 1 : -1;
	if (x_blames != y_blames)
		return x_blames == (urgency_of(x) >= VERDICT_BETTER) ? -1 : 1;
	if (!x->event != !y->event)
		return x->event ? -1 : 1;
	if (x_blames)
		return COMPARE(y->weight, x->weight);
	return COMPARE(size_of(y), size_of(x));
}

void
rank_comparison(Comparison *comparison)
{
	g_array_sort(comparison->rows, compare_rows);
	for (size_t i = 0; i < comparison->rows->len; i++) {
		const Compared *row = compared_at(comparison, i);

		if (row->verdict == VERDICT_INCONCLUSIVE && isnan(row->p_value) &&
		    !row->criteria.exact)
			table_note(
				comparison->remarks,
				"one run a side, with no history, shows a difference but not whether it is real");
	}
}

Comparison *
comparer_conclude(Comparer *comparer, const char *pattern)
{
	Comparison *result = comparer->result;

	comparer->result = comparison_new();
	judge_comparison(result);
	rank_comparison(result);
	if (!result->rows->len)
		table_note(result->remarks, "the sides have no %smetric in common",
			   pattern ? "such " : "");
	return result;
}
