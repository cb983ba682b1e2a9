/* The gate: one build against a pinned baseline, or against the level that its series had before.
 */
#include "comparison.h"

typedef struct {
	const Selection *selection; /* with its branch and build named */
	Comparison comparison;
	GPtrArray *groups; /* the build's */
} Check;

static void
check_release(Check *check)
{
	comparison_release(&check->comparison);
	g_clear_pointer(&check->groups, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_release)

/* A failed replay often cannot tell its mode, so it stands for every setup of its device and
 * workload. */
static void
add_absent_setup(Check *check, const RunGroup *expected)
{
	const char *const *labels = expected->labels.text;
	bool failed = false;

	for (size_t i = 0; i < check->groups->len; i++) {
		const RunGroup *group = check->groups->pdata[i];

		failed |= group->unusable &&
			  group->labels.text[LABEL_DEVICE] == labels[LABEL_DEVICE] &&
			  group->labels.text[LABEL_WORKLOAD] == labels[LABEL_WORKLOAD];
	}
	comparison_add_absence(&check->comparison, expected, NULL, failed ? "failed" : "missing");
}

static void
note_unchecked(Check *check, const RunGroup *group)
{
	table_warn(check->comparison.table, "%s (%s) has no baseline, and is not checked",
		   group_name(group), group->mode);
}

static bool
check_against(Check *check, const Selection *baseline, GError **error)
{
	Table *remarks = check->comparison.table;
	Selection narrowed = *baseline;

	for (int label = 0; label <= LABEL_VARIANT; label++)
		narrowed.labels.text[label] = baseline->labels.text[label]
						      ? baseline->labels.text[label]
						      : check->selection->labels.text[label];
	narrowed.mode = baseline->mode ? baseline->mode : check->selection->mode;

	g_autoptr(Pairing) pairing = pairing_new(&narrowed, check->selection, remarks, error);

	if (!pairing)
		return false;
	for (size_t i = 0; i < pairing->pairs->len; i++) {
		const Pair *pair = &g_array_index(pairing->pairs, Pair, i);

		if (pair->base->store == pair->other->store &&
		    integer_at(pair->base->runs, 0) == integer_at(pair->other->runs, 0))
			return fail(error, ERROR_USAGE,
				    "the baseline is the checked build itself; name another");
	}
	for (size_t i = 0; i < pairing->missing->len; i++)
		add_absent_setup(check, pairing->missing->pdata[i]);
	for (size_t i = 0; i < pairing->added->len; i++)
		note_unchecked(check, pairing->added->pdata[i]);
	return comparison_add_pairs(&check->comparison, pairing->pairs, error) &&
	       remark_on_differences(pairing->pairs, &narrowed, check->selection, remarks, error);
}

/* Without enough history to know its noise, the level is just the one build's. */
static GArray *
levels_of_setup(const Table *levels, int64_t setup, size_t *row)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(Measured));

	while (*row < levels->rows && table_integer(levels, *row, "setup_id") < setup)
		++*row;
	for (; *row < levels->rows && table_integer(levels, *row, "setup_id") == setup; ++*row) {
		Measured measured = measured_of_row(levels, *row);
		Estimate *estimate = &measured.estimate;
		bool settled = !isnan(estimate->history.of_builds);

		estimate->mean = table_real(levels, *row, settled ? "level" : "mean");
		estimate->deviation = settled ? NAN : table_real(levels, *row, "deviation");
		estimate->builds = settled ? table_integer(levels, *row, "level_builds") : 1;
		estimate->runs = table_integer(levels, *row, "runs") * estimate->builds;
		g_array_append_val(all, measured);
	}
	return all;
}

static int
compare_pair_setups(const void *a, const void *b)
{
	int64_t x = ((const Pair *)a)->base->setup, y = ((const Pair *)b)->base->setup;

	return COMPARE(x, y);
}

static bool
add_levels(Check *check, GArray *pairs, GError **error)
{
	const RunGroup *base = g_array_index(pairs, Pair, 0).base;
	g_autoptr(GArray) setups = integers_new();

	g_array_sort(pairs, compare_pair_setups);
	for (size_t i = 0; i < pairs->len; i++)
		integers_add(setups, g_array_index(pairs, Pair, i).base->setup);

	g_autoptr(Table) levels =
		store_query(base->store, "query/compare/check:levels",
			    BIND({ "setups", integer_list_value(setups) },
				 { "build", integer_value(base->build) },
				 { "branch", text_value(base->labels.text[LABEL_BRANCH]) }),
			    error);
	g_autoptr(Evidence) evidence = levels ? evidence_read(pairs, false, error) : NULL;

	for (size_t i = 0, row = 0; evidence && i < pairs->len; i++) {
		const Pair *pair = &g_array_index(pairs, Pair, i);
		g_autoptr(GArray) before = levels_of_setup(levels, pair->base->setup, &row),
				  after = evidence_of_group(evidence, pair->other);

		comparison_add(&check->comparison, pair, before, after);
	}
	return evidence && remark_on_differences(pairs, check->selection, check->selection,
						 check->comparison.table, error);
}

/*
 * Checks the groups still @waiting (setup -> RunGroup) that one earlier build has runs for. What
 * the first such build ran, the checked one must have run too.
 */
static bool
check_against_build(Check *check, const Selection *earlier, int64_t build, GHashTable *waiting,
		    bool *first, GError **error)
{
	g_autoptr(GArray) ids = integers_new();
	g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(Pair));

	integers_add(ids, build);

	g_autoptr(Table) runs = selection_runs_of_builds(earlier, ids, error);
	g_autoptr(GPtrArray) groups = runs ? group_runs(earlier, runs) : NULL;
	bool expecting = *first;

	for (size_t i = 0; groups && i < groups->len; i++) {
		Pair pair = { groups->pdata[i], NULL };

		if (!pair.base->runs->len)
			continue;
		*first = false;
		if (g_hash_table_steal_extended(waiting, GSIZE_TO_POINTER(pair.base->setup), NULL,
						(void **)&pair.other))
			g_array_append_val(pairs, pair);
		else if (expecting)
			add_absent_setup(check, pair.base);
	}
	return groups && (!pairs->len || add_levels(check, pairs, error));
}

/* Sets the branch of @earlier to that of the baseline, and @last to the newest position that
 * counts. */
static bool
find_baseline(const Check *check, Selection *earlier, int64_t *last, GError **error)
{
	const RunGroup *any = check->groups->pdata[0];
	g_autoptr(Table) start =
		store_query(any->store, "query/compare/check:start_of_branch",
			    BIND({ "branch", text_value(any->labels.text[LABEL_BRANCH]) }), error);

	if (start && start->rows) {
		earlier->labels.text[LABEL_BRANCH] = intern(table_text(start, 0, "parent_branch"));
		*last = table_integer(start, 0, "position");
		table_note(check->comparison.table,
			   "the baseline is the level of %s at %s, where the branch starts",
			   earlier->labels.text[LABEL_BRANCH],
			   table_text(start, 0, "parent_build"));
	} else if (start) {
		*last = any->position == ABSENT ? 0 : any->position - 1;
		table_note(check->comparison.table,
			   "the baseline is the level of each series before %s",
			   any->labels.text[LABEL_BUILD]);
	}
	return start != NULL;
}

static bool
check_against_series(Check *check, GError **error)
{
	Selection earlier = { .store = check->selection->store,
			      .labels = check->selection->labels,
			      .mode = check->selection->mode };
	bool first = true;
	int64_t last;

	earlier.labels.text[LABEL_BUILD] = NULL;
	if (!find_baseline(check, &earlier, &last, error))
		return false;

	g_autoptr(Table) builds = selection_builds(&earlier, error);
	g_autoptr(GHashTable) waiting = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < check->groups->len; i++)
		if (((const RunGroup *)check->groups->pdata[i])->runs->len)
			g_hash_table_insert(
				waiting,
				GSIZE_TO_POINTER(
					((const RunGroup *)check->groups->pdata[i])->setup),
				check->groups->pdata[i]);
	for (size_t row = builds ? builds->rows : 0;
	     row-- > 0 && (first || g_hash_table_size(waiting));) {
		int64_t position = table_integer(builds, row, "position");

		if (position != ABSENT && position <= last &&
		    !check_against_build(check, &earlier, table_integer(builds, row, "id"), waiting,
					 &first, error))
			return false;
	}
	for (size_t i = 0; i < check->groups->len; i++)
		if (g_hash_table_contains(
			    waiting,
			    GSIZE_TO_POINTER(((const RunGroup *)check->groups->pdata[i])->setup)))
			note_unchecked(check, check->groups->pdata[i]);
	return builds != NULL;
}

static bool
conclude(Table *table, size_t undecided, CheckOutcome *outcome, GError **error)
{
	size_t worse = 0, absent = 0, judged = 0;

	for (size_t row = 0; row < table->rows; row++) {
		const char *verdict = table_text(table, row, "verdict");

		judged += verdict != NULL;
		worse += same_text(verdict, "worse");
		absent += same_text(verdict, "failed") || same_text(verdict, "missing");
	}
	if (!judged)
		return fail(
			error, ERROR_USAGE,
			"nothing to check: no metric of that build has a baseline; give --baseline, or say where its branch starts with 'framehouse builds --branch NAME --from BUILD'");
	*outcome = worse       ? CHECK_REGRESSED
		   : absent    ? CHECK_INCOMPLETE
		   : undecided ? CHECK_UNDECIDED
			       : CHECK_PASSED;
	if (worse || absent)
		table_note(
			table,
			"failed: %zu of %zu comparisons are worse, and %zu failed or are missing",
			worse, judged, absent);
	else if (undecided)
		table_note(
			table,
			"undecided: nothing is surely worse, but %zu of %zu comparisons need more repetitions",
			undecided, judged);
	else
		table_note(table, "passed: none of %zu comparisons is worse", judged);
	return true;
}

Table *
query_check(const Selection *selection, const Selection *baseline, const char *pattern,
	    CheckOutcome *outcome, GError **error)
{
	Selection named = *selection;
	g_auto(Check) check = { .selection = &named, .comparison.lists_absences = true };
	size_t chosen = 0;

	if (selection->run || !selection->labels.text[LABEL_BUILD]) {
		fail(error, ERROR_USAGE, "name the build to check, as in build=b08");
		return NULL;
	}

	g_autoptr(Table) builds = selection_branch_builds(selection, &chosen, error);

	if (!builds || !comparison_init(&check.comparison, selection->store, pattern, error))
		return NULL;
	named.labels.text[LABEL_BRANCH] = intern(table_text(builds, chosen, "branch"));

	g_autoptr(Table) runs = selection_runs(&named, error);

	if (!runs)
		return NULL;
	check.groups = group_runs(&named, runs);
	for (size_t i = 0; i < check.groups->len; i++)
		if (((const RunGroup *)check.groups->pdata[i])->unusable)
			table_warn(check.comparison.table, "%s has failed or incomplete runs",
				   group_name(check.groups->pdata[i]));
	if (!(baseline ? check_against(&check, baseline, error)
		       : check_against_series(&check, error)))
		return NULL;

	g_autoptr(Table) table = comparison_finish(&check.comparison);

	table_hide(table, "difference base_runs");
	return conclude(table, check.comparison.undecided, outcome, error) ? g_steal_pointer(&table)
									   : NULL;
}
