/*
 * The gate: one build against a pinned baseline, or against the level that its series had before.
 */
#include "gate.h"

#include "framehouse/pictures.h"

typedef struct {
	Selection *selection; /* with its branch and build named */
	Comparer comparer;
	GPtrArray *groups; /* of the build's runs */
	Table *status;	   /* from setup_status */
} Check;

static void
check_release(Check *check)
{
	selection_free(check->selection);
	comparer_release(&check->comparer);
	g_clear_pointer(&check->groups, g_ptr_array_unref);
	table_free(check->status);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_release)

static Table *
remarks_of(const Check *check)
{
	return check->comparer.result->remarks;
}

static bool
has_state(const Table *status, size_t row, const char *state)
{
	return same_text(table_text(status, row, "state"), state);
}

/* A failed replay often cannot tell its mode, so its setup may be another of the same workload. */
static void
add_absent_setup(Check *check, const RunGroup *expected)
{
	const Table *status = check->status;
	Verdict verdict = VERDICT_MISSING;

	for (size_t row = 0; row < status->rows && verdict == VERDICT_MISSING; row++)
		if (has_state(status, row, "failed") &&
		    same_text(table_text(status, row, "device"),
			      expected->labels.text[LABEL_DEVICE]) &&
		    same_text(table_text(status, row, "workload"),
			      expected->labels.text[LABEL_WORKLOAD]))
			verdict = VERDICT_FAILED;
	const RunGroup *present = check->groups->pdata[0];
	RunGroup absent = *expected;

	absent.build = present->build;
	absent.labels.text[LABEL_BUILD] = present->labels.text[LABEL_BUILD];
	comparer_add_absence(&check->comparer, &absent, NULL, verdict);
}

static void
warn_unchecked(const Check *check, const RunGroup *group)
{
	table_warn(remarks_of(check), GROUP_FORMAT " (%s) has no baseline, and is not checked",
		   GROUP_NAME(group), group->mode);
}

static bool
finish_pairs(Check *check, const GArray *pairs, const Selection *baseline, bool against_level,
	     GError **error)
{
	for (size_t i = 0; i < pairs->len; i++)
		if (!comparer_add_calls(&check->comparer, pair_at(pairs, i), against_level,
					error) ||
		    !comparer_finish_pair(&check->comparer, pair_at(pairs, i), against_level,
					  error))
			return false;
	return remark_on_differences(pairs, baseline, check->selection, remarks_of(check), error) &&
	       judge_check(check->comparer.result, pairs, against_level, error);
}

/* What the baseline leaves open of the setup is as in the checked selection. */
static Selection *
narrowed_baseline(const Check *check, const Selection *baseline)
{
	Selection *narrowed = selection_copy(baseline);

	for (int key = 0; key <= KEY_MODE; key++)
		if (is_setup_key(key) && !baseline->values[key])
			selection_take_key(narrowed, check->selection, key);
	return narrowed;
}

static bool
check_against_baseline(Check *check, const Selection *baseline, GError **error)
{
	g_autoptr(Selection) narrowed = narrowed_baseline(check, baseline);
	g_autoptr(Pairing) pairing =
		pairing_new(narrowed, check->selection, remarks_of(check), error);

	if (!pairing)
		return false;
	for (size_t i = 0; i < pairing->pairs->len; i++) {
		const Pair *pair = pair_at(pairing->pairs, i);

		if (is_one_setup(pair) &&
		    integer_at(pair->base->runs, 0) == integer_at(pair->other->runs, 0))
			return fail(error, ERROR_USAGE,
				    "the baseline is the checked build itself; name another");
	}
	for (size_t i = 0; i < pairing->missing->len; i++)
		add_absent_setup(check, pairing->missing->pdata[i]);
	for (size_t i = 0; i < pairing->added->len; i++)
		warn_unchecked(check, pairing->added->pdata[i]);
	return comparer_add_pairs(&check->comparer, pairing->pairs, error) &&
	       finish_pairs(check, pairing->pairs, narrowed, false, error);
}

/*
 * If the level has more builds than @most_builds, or its noise is unknown, the last build stands
 * alone.
 */
static Measured
level_of_row(const Table *levels, size_t row, int64_t most_builds)
{
	Measured measured = measured_of_row(levels, row);
	Estimate *estimate = &measured.estimate;

	if (isnan(estimate->history.of_builds) ||
	    table_integer(levels, row, "level_builds") > most_builds) {
		estimate->mean = table_real(levels, row, "mean");
		estimate->deviation = table_real(levels, row, "deviation");
		estimate->builds = 1;
	} else {
		estimate->mean = table_real(levels, row, "level");
		estimate->deviation = NAN;
		estimate->builds = table_integer(levels, row, "level_builds");
	}
	estimate->runs = table_integer(levels, row, "runs") * estimate->builds;
	return measured;
}

/*
 * Where the lead has stepped, the others may have moved unnoticed, so no level reaches past that.
 */
static GArray *
levels_of_setup(const Table *levels, size_t first, size_t end)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(Measured));
	int64_t most_builds = INT64_MAX;

	for (size_t row = first; row < end; row++)
		if (table_integer(levels, row, "leads"))
			most_builds = table_integer(levels, row, "level_builds");
	for (size_t row = first; row < end; row++) {
		Measured level = level_of_row(levels, row, most_builds);

		g_array_append_val(all, level);
	}
	return all;
}

/* @pairs share their base build, and come by ascending setup. */
static bool
compare_with_levels(Check *check, const GArray *pairs, const GArray *setups, GError **error)
{
	const RunGroup *base = pair_at(pairs, 0)->base;
	g_autoptr(Table) levels =
		store_query(base->store, "query/compare/check:levels",
			    BIND({ "setups", integer_list_value(setups) },
				 { "build", integer_value(base->build) },
				 { "branch", text_value(base->labels.text[LABEL_BRANCH]) },
				 { "pictures", text_value(PICTURE_METRIC) }),
			    error);

	if (!levels)
		return false;

	g_autoptr(GPtrArray) measured = read_measured(pairs, SIDE_OTHER, error);

	if (!measured)
		return false;
	for (size_t i = 0, first = 0; i < pairs->len && first < levels->rows; i++) {
		if (table_integer(levels, first, "setup_id") != pair_at(pairs, i)->base->setup)
			continue;

		size_t end = table_end_of_group(levels, first, "setup_id");
		g_autoptr(GArray) before = levels_of_setup(levels, first, end);

		first = end;
		comparer_add(&check->comparer, pair_at(pairs, i), before, measured->pdata[i]);
	}
	return true;
}

/* The checked runs of each setup, and what they are set against. */
typedef struct {
	GHashTable *checked; /* a setup's id -> its RunGroup, if any of its runs count */
	GPtrArray *earlier;  /* owns the groups of the base builds */
	GArray *pairs;
} Baselines;

static void
baselines_release(Baselines *baselines)
{
	g_hash_table_unref(baselines->checked);
	g_ptr_array_unref(baselines->earlier);
	g_array_unref(baselines->pairs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Baselines, baselines_release)

static const RunGroup *
checked_group(const Baselines *baselines, int64_t setup)
{
	return g_hash_table_lookup(baselines->checked, GSIZE_TO_POINTER(setup));
}

static int
compare_setups(const void *a, const void *b)
{
	return COMPARE((*(RunGroup *const *)a)->setup, (*(RunGroup *const *)b)->setup);
}

/* Checks the setups whose last complete runs are of @base_build. */
static bool
check_against_build(Check *check, Baselines *baselines, int64_t base_build, GError **error)
{
	g_autoptr(GArray) setups = integers_new(), pairs = g_array_new(FALSE, FALSE, sizeof(Pair));

	for (size_t row = 0; row < check->status->rows; row++)
		if (table_integer(check->status, row, "base_build_id") == base_build &&
		    checked_group(baselines, table_integer(check->status, row, "setup_id")))
			integers_add(setups, table_integer(check->status, row, "setup_id"));

	/* Given one build and no list, SQLite would visit that build's runs on every device. */
	g_autoptr(GArray) builds = integers_of_one(base_build);
	g_autoptr(Table) runs = store_query(check->selection->store, "query/compare/check:runs",
					    BIND({ "setups", integer_list_value(setups) },
						 { "builds", integer_list_value(builds) }),
					    error);

	if (!runs)
		return false;

	GPtrArray *groups = group_runs(check->selection, runs);

	g_ptr_array_add(baselines->earlier, groups);
	g_ptr_array_sort(groups, compare_setups);
	for (size_t i = 0; i < groups->len; i++) {
		const RunGroup *base = groups->pdata[i];
		Pair pair = { base, checked_group(baselines, base->setup) };

		g_array_append_val(pairs, pair);
		g_array_append_val(baselines->pairs, pair);
	}
	return compare_with_levels(check, pairs, setups, error);
}

/* The rows of one workload come together, the expected ones first. One says that it failed. */
static void
add_absences(Check *check, const Baselines *baselines)
{
	const Table *status = check->status;

	for (size_t first = 0, end; first < status->rows; first = end) {
		end = table_end_of_group(status, first, "device workload");
		/* It failed the first build that it left out, and may well have left the farm. */
		if (table_integer(status, first, "device_away")) {
			table_warn(
				remarks_of(check),
				"%s ran nothing in this build or the one before, and is not checked",
				table_text(status, first, "device"));
			continue;
		}

		for (size_t row = first; row < end; row++) {
			RunGroup group = { .setup = table_integer(status, row, "setup_id") };
			bool failed = has_state(status, row, "failed");

			if (checked_group(baselines, group.setup) ||
			    !(table_integer(status, row, "expected") || (failed && row == first)))
				continue;
			group.build = table_integer(status, row, "build_id");
			group.labels = labels_of_row(status, row);
			group.mode = intern(table_text(status, row, "mode"));
			comparer_add_absence(&check->comparer, &group, NULL,
					     failed ? VERDICT_FAILED : VERDICT_MISSING);
		}
	}
}

static bool
note_baseline(const Check *check, GError **error)
{
	g_autoptr(Table) start = store_query(
		check->selection->store, "query/compare/check:start_of_branch",
		BIND({ "branch", text_value(selection_value(check->selection, LABEL_BRANCH)) }),
		error);

	if (!start)
		return false;
	if (start->rows)
		table_note(remarks_of(check),
			   "the baseline is the level of %s at %s, where the branch starts",
			   table_text(start, 0, "parent_branch"),
			   table_text(start, 0, "parent_build"));
	else
		table_note(remarks_of(check), "the baseline is the level of each series before %s",
			   selection_value(check->selection, LABEL_BUILD));
	return true;
}

static GArray *
base_builds_of(const Check *check, const Baselines *baselines)
{
	GArray *builds = integers_new();

	for (size_t row = 0; row < check->status->rows; row++) {
		const RunGroup *group =
			checked_group(baselines, table_integer(check->status, row, "setup_id"));
		int64_t build = table_integer(check->status, row, "base_build_id");

		if (group && build != ABSENT)
			integers_add(builds, build);
		else if (group)
			warn_unchecked(check, group);
	}
	integers_make_set(builds);
	return builds;
}

static bool
check_against_series(Check *check, GError **error)
{
	g_auto(Baselines) baselines = { g_hash_table_new(NULL, NULL),
					g_ptr_array_new_with_free_func(
						(GDestroyNotify)g_ptr_array_unref),
					g_array_new(FALSE, FALSE, sizeof(Pair)) };

	for (size_t i = 0; i < check->groups->len; i++) {
		RunGroup *group = check->groups->pdata[i];

		if (group->runs->len)
			g_hash_table_insert(baselines.checked, GSIZE_TO_POINTER(group->setup),
					    group);
	}
	if (!note_baseline(check, error))
		return false;
	add_absences(check, &baselines);

	g_autoptr(GArray) builds = base_builds_of(check, &baselines);

	for (size_t i = 0; i < builds->len; i++)
		if (!check_against_build(check, &baselines, integer_at(builds, i), error))
			return false;
	return finish_pairs(check, baselines.pairs, check->selection, true, error);
}

static bool
read_build(Check *check, const Selection *selection, GError **error)
{
	g_autoptr(Table) build = selection_one_build(selection, error);

	if (!build)
		return false;
	check->selection = selection_copy(selection);
	selection_set(check->selection, LABEL_BRANCH, table_text(build, 0, "branch"));

	g_autoptr(Table) runs = selection_runs(check->selection, error);

	if (!runs)
		return false;
	check->groups = group_runs(check->selection, runs);
	for (size_t i = 0; i < check->groups->len; i++) {
		const RunGroup *group = check->groups->pdata[i];

		if (group->unusable)
			table_warn(remarks_of(check), GROUP_FORMAT " has failed or incomplete runs",
				   GROUP_NAME(group));
	}

	g_autoptr(GArray) setups = selection_setups(selection, error);

	if (!setups)
		return false;
	check->status = store_query(selection->store, "query/compare/check:status",
				    BIND({ "build", *table_cell(build, 0, "build_id") },
					 { "setups", integer_list_value(setups) }),
				    error);
	return check->status != NULL;
}

static bool
judges_anything(const Comparison *comparison)
{
	for (size_t i = 0; i < comparison->rows->len; i++)
		if (compared_at(comparison, i)->verdict != VERDICT_NONE ||
		    compared_at(comparison, i)->first_frame != ABSENT)
			return true;
	return false;
}

Comparison *
query_check(const Selection *selection, const Selection *baseline, const char *pattern,
	    GError **error)
{
	g_auto(Check) check = { .comparer.is_gate = true };

	if (selection->run || !selection->values[LABEL_BUILD]) {
		fail(error, ERROR_USAGE, "name the build to check, as in build=b08");
		return NULL;
	}
	if (!comparer_init(&check.comparer, selection->store, pattern, error) ||
	    !read_build(&check, selection, error))
		return NULL;
	if (baseline && !check_against_baseline(&check, baseline, error))
		return NULL;
	if (!baseline && !check_against_series(&check, error))
		return NULL;
	if (!check.comparer.result->rows->len) {
		fail(error, ERROR_USAGE,
		     "nothing to check: no metric of that build has a baseline; give --baseline, or say where its branch starts with 'framehouse builds --branch NAME --from BUILD'");
		return NULL;
	}
	if (!judges_anything(check.comparer.result)) {
		fail(error, ERROR_USAGE,
		     "nothing to check: no metric of that build, such as '%s', has a direction; " HOW_TO_STATE_DIRECTION,
		     compared_at(check.comparer.result, 0)->metric);
		return NULL;
	}
	return g_steal_pointer(&check.comparer.result);
}
