#include "pairing.h"

#include <inttypes.h>

#define MOST_NAMED 5

static void
group_free(void *data)
{
	g_array_unref(((RunGroup *)data)->runs);
	g_free(data);
}

/* By setup, and within one the newest build last; the default branch counts as newest. */
static int
compare_groups(const void *a, const void *b)
{
	const RunGroup *x = *(RunGroup *const *)a, *y = *(RunGroup *const *)b;

	for (int label = 0; x->setup != y->setup && label <= LABEL_VARIANT; label++)
		if (x->labels.text[label] != y->labels.text[label])
			return compare_versions(x->labels.text[label], y->labels.text[label]);
	if (x->setup != y->setup)
		return strcmp(x->mode, y->mode);

	int branches = same_text(x->labels.text[LABEL_BRANCH], DEFAULT_BRANCH) -
		       same_text(y->labels.text[LABEL_BRANCH], DEFAULT_BRANCH);

	if (branches)
		return branches;
	if (x->position != y->position)
		return COMPARE(x->position, y->position);
	return COMPARE(x->build, y->build);
}

GPtrArray *
group_runs(const Selection *selection, const Table *runs)
{
	GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
	g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (size_t row = 0; row < runs->rows; row++) {
		int64_t setup = table_integer(runs, row, "setup_id"),
			build = table_integer(runs, row, "build_id");
		g_autofree char *key = g_strdup_printf("%" PRId64 " %" PRId64, setup, build);
		RunGroup *group = g_hash_table_lookup(index, key);

		if (!group) {
			group = g_new(RunGroup, 1);
			*group = (RunGroup){
				.store = selection->store,
				.setup = setup,
				.build = build,
				.position = table_integer(runs, row, "position"),
				.labels = labels_of_row(runs, row),
				.mode = intern(table_text(runs, row, "mode")),
				.flags = mode_flags(table_text(runs, row, "mode")),
				.runs = integers_new(),
			};
			g_ptr_array_add(groups, group);
			g_hash_table_insert(index, g_steal_pointer(&key), group);
		}
		group->has_calls |= table_integer(runs, row, "has_calls") != 0;
		group->has_work |= table_integer(runs, row, "has_work") != 0;
		/* A run that is asked for by itself counts whatever its state. */
		if (selection->run || table_integer(runs, row, "counted"))
			integers_add(group->runs, table_integer(runs, row, "id"));
		else
			group->unusable += !table_integer(runs, row, "excluded");
	}
	g_ptr_array_sort(groups, compare_groups);
	return groups;
}

size_t
add_setup_row(Table *table, const RunGroup *group)
{
	size_t row = table_add_empty_row(table);

	for (int label = 0; label <= LABEL_VARIANT; label++)
		table_set(table, row, label_names[label], text_value(group->labels.text[label]));
	table_set(table, row, "mode", text_value(group->mode));
	return row;
}

Table *
query_side(const GArray *pairs, Side side, const char *statement, GError **error)
{
	g_autoptr(GArray) runs = integers_new();

	for (size_t i = 0; i < pairs->len; i++) {
		const RunGroup *group = side_of(pair_at(pairs, i), side);

		g_array_append_vals(runs, group->runs->data, group->runs->len);
	}
	return store_query(side_of(pair_at(pairs, 0), side)->store, statement,
			   BIND({ "runs", integer_list_value(runs) }), error);
}

GHashTable *
rows_by_run(const Table *table)
{
	GHashTable *index = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);

	for (size_t row = 0; row < table->rows; row++) {
		void *run = GSIZE_TO_POINTER(table_integer(table, row, "run_id"));

		if (!g_hash_table_contains(index, run))
			g_hash_table_insert(index, run, integers_new());
		integers_add(g_hash_table_lookup(index, run), (int64_t)row);
	}
	return index;
}

GHashTable *
rows_by_text(const Table *table, GHashTable *by_run, const GArray *runs, const char *column)
{
	GHashTable *index =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);

	for (size_t i = 0; i < runs->len; i++) {
		const GArray *rows =
			g_hash_table_lookup(by_run, GSIZE_TO_POINTER(integer_at(runs, i)));

		for (size_t j = 0; rows && j < rows->len; j++) {
			char *text = (char *)table_text(table, (size_t)integer_at(rows, j), column);

			if (!g_hash_table_contains(index, text))
				g_hash_table_insert(index, text, integers_new());
			integers_add(g_hash_table_lookup(index, text), integer_at(rows, j));
		}
	}
	return index;
}

/* The parts of a group's setup that its counterpart must share: those that neither side names. */
static char *
pairing_key(const RunGroup *group, const Selection *base, const Selection *other)
{
	GString *key = g_string_new(NULL);

	for (int part = 0; part <= KEY_MODE && !(base->run && other->run); part++)
		if (is_setup_key(part) && !selection_value(base, part) &&
		    !selection_value(other, part))
			g_string_append_printf(key, "%s\n",
					       part == KEY_MODE ? group->mode
								: group->labels.text[part]);
	return g_string_free(key, FALSE);
}

/* For each setup, an array of its groups that have runs that count, newest last. */
static GPtrArray *
by_setup(const GPtrArray *groups)
{
	GPtrArray *setups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	int64_t setup = 0;

	for (size_t i = 0; i < groups->len; i++) {
		RunGroup *group = groups->pdata[i];

		if (!group->runs->len)
			continue;
		if (group->setup != setup)
			g_ptr_array_add(setups, g_ptr_array_new());
		g_ptr_array_add(setups->pdata[setups->len - 1], group);
		setup = group->setup;
	}
	return setups;
}

static RunGroup *
newest(const GPtrArray *builds)
{
	return builds->pdata[builds->len - 1];
}

static Pair
choose_builds(const GPtrArray *base, const GPtrArray *other)
{
	for (size_t i = base->len; i-- > 0;)
		for (size_t j = other->len; j-- > 0;)
			if (((RunGroup *)base->pdata[i])->labels.text[LABEL_BUILD] ==
			    ((RunGroup *)other->pdata[j])->labels.text[LABEL_BUILD])
				return (Pair){ base->pdata[i], other->pdata[j] };
	return (Pair){ newest(base), newest(other) };
}

static void
pair_setups(Pairing *pairing, const Selection *base, const Selection *other)
{
	g_autoptr(GPtrArray) base_setups = by_setup(pairing->base_groups),
			     other_setups = by_setup(pairing->other_groups);
	g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							     (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < base_setups->len; i++) {
		g_autofree char *key = pairing_key(newest(base_setups->pdata[i]), base, other);

		if (!g_hash_table_contains(by_key, key))
			g_hash_table_insert(by_key, g_strdup(key), g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(by_key, key), base_setups->pdata[i]);
	}
	for (size_t i = 0; i < other_setups->len; i++) {
		const GPtrArray *builds = other_setups->pdata[i];
		g_autofree char *key = pairing_key(newest(builds), base, other);
		const GPtrArray *counterparts = g_hash_table_lookup(by_key, key);

		if (!counterparts)
			g_ptr_array_add(pairing->added, newest(builds));
		for (size_t j = 0; counterparts && j < counterparts->len; j++) {
			Pair pair = choose_builds(counterparts->pdata[j], builds);

			g_array_append_val(pairing->pairs, pair);
			g_hash_table_add(paired, counterparts->pdata[j]);
		}
	}
	for (size_t i = 0; i < base_setups->len; i++)
		if (!g_hash_table_contains(paired, base_setups->pdata[i]))
			g_ptr_array_add(pairing->missing, newest(base_setups->pdata[i]));
}

static GPtrArray *
groups_of(const Selection *selection, Table *remarks, GError **error)
{
	if (!require_one_build(selection, error))
		return NULL;

	g_autoptr(Table) runs = selection_runs(selection, error);

	if (!runs)
		return NULL;
	if (selection->run && !same_text(table_text(runs, 0, "status"), "complete"))
		table_warn(remarks,
			   "%s is marked %s, so its totals are not those of a whole replay",
			   selection->text, table_text(runs, 0, "status"));
	return group_runs(selection, runs);
}

Pairing *
pairing_new(const Selection *base, const Selection *other, Table *remarks, GError **error)
{
	g_autoptr(Pairing) pairing = g_new0(Pairing, 1);

	pairing->pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
	pairing->missing = g_ptr_array_new();
	pairing->added = g_ptr_array_new();
	pairing->base_groups = groups_of(base, remarks, error);
	if (!pairing->base_groups)
		return NULL;
	pairing->other_groups = groups_of(other, remarks, error);
	if (!pairing->other_groups)
		return NULL;
	pair_setups(pairing, base, other);
	if ((base->run || base->values[LABEL_BUILD]) && (other->run || other->values[LABEL_BUILD]))
		return g_steal_pointer(&pairing);
	for (size_t i = 0; i < pairing->pairs->len; i++) {
		const Pair *pair = pair_at(pairing->pairs, i);
		const char *a = pair->base->labels.text[LABEL_BUILD],
			   *b = pair->other->labels.text[LABEL_BUILD];

		if (a == b)
			table_note(remarks,
				   "comparing at build %s, the newest that the sides share", a);
		else
			table_note(remarks,
				   "comparing build %s with build %s, the newest of each side", a,
				   b);
	}
	return g_steal_pointer(&pairing);
}

void
pairing_free(Pairing *pairing)
{
	if (!pairing)
		return;
	g_array_unref(pairing->pairs);
	g_ptr_array_unref(pairing->missing);
	g_ptr_array_unref(pairing->added);
	g_clear_pointer(&pairing->base_groups, g_ptr_array_unref);
	g_clear_pointer(&pairing->other_groups, g_ptr_array_unref);
	g_free(pairing);
}

static char *
name_some(const GPtrArray *groups)
{
	GString *names = g_string_new(NULL);

	for (size_t i = 0; i < MIN(groups->len, MOST_NAMED); i++) {
		const RunGroup *group = groups->pdata[i];

		g_string_append_printf(names, "%s" GROUP_FORMAT " (%s)", i ? ", " : "",
				       GROUP_NAME(group), group->mode);
	}
	if (groups->len > MOST_NAMED)
		g_string_append_printf(names, " and %u more", groups->len - MOST_NAMED);
	return g_string_free(names, FALSE);
}

void
remark_on_unusable(Table *remarks, const Selection *side, const GPtrArray *groups)
{
	g_autoptr(GPtrArray) troubled = g_ptr_array_new();

	for (size_t i = 0; i < groups->len; i++)
		if (((const RunGroup *)groups->pdata[i])->unusable)
			g_ptr_array_add(troubled, groups->pdata[i]);

	g_autofree char *failed = name_some(troubled);

	if (troubled->len)
		table_warn(remarks, "%s has failed or incomplete runs, which are left out: %s",
			   side->text, failed);
}

static void
remark_on_side(Table *remarks, const Selection *side, const GPtrArray *groups,
	       const GPtrArray *unpaired)
{
	g_autofree char *alone = name_some(unpaired);

	if (unpaired->len)
		table_warn(remarks, "only %s has %s", side->text, alone);
	remark_on_unusable(remarks, side, groups);
}

Pairing *
pairing_for_comparison(const Selection *base, const Selection *other, Table *remarks,
		       GError **error)
{
	g_autoptr(Pairing) pairing = pairing_new(base, other, remarks, error);

	if (!pairing)
		return NULL;
	if (!pairing->pairs->len) {
		g_autofree char *of_base = name_some(pairing->missing),
				*of_other = name_some(pairing->added);

		fail(error, ERROR_USAGE,
		     "the sides share no setup with complete runs: %s has %s, and %s has %s",
		     base->text, *of_base ? of_base : "none", other->text,
		     *of_other ? of_other : "none");
		return NULL;
	}
	remark_on_side(remarks, base, pairing->base_groups, pairing->missing);
	remark_on_side(remarks, other, pairing->other_groups, pairing->added);
	return remark_on_differences(pairing->pairs, base, other, remarks, error)
		       ? g_steal_pointer(&pairing)
		       : NULL;
}
