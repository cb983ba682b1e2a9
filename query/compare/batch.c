/* Many comparisons, each of two builds of one setup, that share their statements. */
#include "comparison.h"

struct ComparisonBatch {
	Comparer comparer;
	GPtrArray *groups;
	GArray *pairs; /* Pair, for those that have runs that count on both sides */
	Circumstances *circumstances;
	GPtrArray *measured[SIDES]; /* for each of the pairs */
};

void
comparison_batch_free(ComparisonBatch *batch)
{
	if (!batch)
		return;
	comparer_release(&batch->comparer);
	g_clear_pointer(&batch->groups, g_ptr_array_unref);
	g_array_unref(batch->pairs);
	circumstances_free(batch->circumstances);
	for (Side side = 0; side < SIDES; side++)
		g_clear_pointer(&batch->measured[side], g_ptr_array_unref);
	g_free(batch);
}

/* Those of each of the pairs' setups in each of their builds. */
static GPtrArray *
read_groups(Store *store, const BuildPair *pairs, size_t count, GError **error)
{
	g_autoptr(GArray) setups = integers_new(), builds = integers_new();

	for (size_t i = 0; i < count; i++) {
		integers_add(setups, pairs[i].setup);
		integers_add(builds, pairs[i].base_build);
		integers_add(builds, pairs[i].build);
	}
	integers_make_set(setups);
	integers_make_set(builds);

	g_autoptr(Table) runs = store_query(store, "query/compare/batch:runs",
					    BIND({ "setups", integer_list_value(setups) },
						 { "builds", integer_list_value(builds) }),
					    error);

	return runs ? group_runs(&(Selection){ .store = store }, runs) : NULL;
}

/* NULL if none of its runs count, as when a writer has yet to fit the series that names it. */
static const RunGroup *
find_group(const GPtrArray *groups, int64_t setup, int64_t build)
{
	for (size_t i = 0; i < groups->len; i++) {
		const RunGroup *group = groups->pdata[i];

		if (group->setup == setup && group->build == build && group->runs->len)
			return group;
	}
	return NULL;
}

static bool
read_sides(ComparisonBatch *batch, GError **error)
{
	for (Side side = 0; side < SIDES && batch->pairs->len; side++) {
		batch->measured[side] = read_measured(batch->pairs, side, error);
		if (!batch->measured[side])
			return false;
	}
	batch->circumstances = read_circumstances(batch->pairs, error);
	return batch->circumstances != NULL;
}

ComparisonBatch *
comparison_batch_new(Store *store, const BuildPair *pairs, size_t count, GError **error)
{
	g_autoptr(ComparisonBatch) batch = g_new0(ComparisonBatch, 1);

	batch->pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
	if (!comparer_init(&batch->comparer, store, NULL, error))
		return NULL;
	batch->groups = read_groups(store, pairs, count, error);
	if (!batch->groups)
		return NULL;
	for (size_t i = 0; i < count; i++) {
		Pair pair = { find_group(batch->groups, pairs[i].setup, pairs[i].base_build),
			      find_group(batch->groups, pairs[i].setup, pairs[i].build) };

		if (pair.base && pair.other)
			g_array_append_val(batch->pairs, pair);
	}
	return read_sides(batch, error) ? g_steal_pointer(&batch) : NULL;
}

static void
remark_on_group(Table *remarks, const Selection *side, const RunGroup *group)
{
	g_autoptr(GPtrArray) groups = g_ptr_array_new();

	g_ptr_array_add(groups, (RunGroup *)group);
	remark_on_unusable(remarks, side, groups);
}

static bool
add_pair(ComparisonBatch *batch, size_t index, const Selection *base, const Selection *other,
	 GError **error)
{
	const Pair *pair = pair_at(batch->pairs, index);
	Table *remarks = batch->comparer.result->remarks;
	g_autoptr(GArray) alone = g_array_new(FALSE, FALSE, sizeof(Pair));

	g_array_append_vals(alone, pair, 1);
	remark_on_group(remarks, base, pair->base);
	remark_on_group(remarks, other, pair->other);
	if (!remark_on_circumstances(batch->circumstances, alone, base, other, remarks, error))
		return false;
	comparer_add(&batch->comparer, pair, batch->measured[SIDE_BASE]->pdata[index],
		     batch->measured[SIDE_OTHER]->pdata[index]);
	return comparer_finish_pair(&batch->comparer, pair, false, error);
}

static bool
is_pair(const Pair *pair, BuildPair ids)
{
	return pair->other->setup == ids.setup && pair->base->build == ids.base_build &&
	       pair->other->build == ids.build;
}

/* The number of pairs, if it is not among them. */
static size_t
index_of_pair(const ComparisonBatch *batch, BuildPair pair)
{
	size_t index = 0;

	while (index < batch->pairs->len && !is_pair(pair_at(batch->pairs, index), pair))
		index++;
	return index;
}

bool
comparison_batch_has(const ComparisonBatch *batch, BuildPair pair)
{
	return index_of_pair(batch, pair) < batch->pairs->len;
}

Comparison *
comparison_batch_compare(ComparisonBatch *batch, BuildPair pair, const Selection *base,
			 const Selection *other, GError **error)
{
	size_t index = index_of_pair(batch, pair);

	if (index < batch->pairs->len && !add_pair(batch, index, base, other, error))
		return NULL;
	return comparer_conclude(&batch->comparer, NULL);
}
