/*
 * From a culprit on to its single items of GPU work. Handles differ from run to run, so an item is
 * known by its label path, kind and shader, and by how many such came before it in its frame.
 */
#include "explain.h"

#include "framehouse/stats.h"

/* The statement's columns. */
enum {
	CELL_LABEL,
	CELL_KIND,
	CELL_SHADER,
	CELL_ORDINAL,
	CELL_FRAME,
	CELL_SELF,
};

typedef struct {
	const char *label, *kind, *shader;
	int64_t ordinal;
	GArray *times_ns[SIDES];       /* in every frame of the side's runs */
	int64_t longest_ns, its_frame; /* on the other side */
} MatchedItem;

typedef struct {
	const Culprit *culprit; /* whose items are wanted, unless there is a pattern */
	const GRegex *pattern;
	GStringChunk *texts; /* which keeps equal ones at one address */
	GHashTable *index;
	GPtrArray *items;
} Matching;

static void
item_free(void *data)
{
	MatchedItem *item = data;

	for (Side side = 0; side < SIDES; side++)
		g_array_unref(item->times_ns[side]);
	g_free(item);
}

static guint
hash_item(const void *key)
{
	const MatchedItem *item = key;

	return g_direct_hash(item->label) + 3 * g_direct_hash(item->shader) + (guint)item->ordinal;
}

static gboolean
same_item(const void *a, const void *b)
{
	const MatchedItem *x = a, *y = b;

	return x->label == y->label && x->kind == y->kind && x->shader == y->shader &&
	       x->ordinal == y->ordinal;
}

static const char *
keep(const Matching *matching, const Value *text)
{
	return text->null ? NULL : g_string_chunk_insert_const(matching->texts, text->text);
}

static MatchedItem *
item_of_row(const Matching *matching, const Value *row)
{
	MatchedItem key = { keep(matching, &row[CELL_LABEL]),
			    keep(matching, &row[CELL_KIND]),
			    keep(matching, &row[CELL_SHADER]),
			    row[CELL_ORDINAL].integer,
			    .longest_ns = -1,
			    .its_frame = ABSENT };
	MatchedItem *item = g_hash_table_lookup(matching->index, &key);

	if (item)
		return item;
	item = g_memdup2(&key, sizeof(key));
	for (Side side = 0; side < SIDES; side++)
		item->times_ns[side] = reals_new();
	g_hash_table_add(matching->index, item);
	g_ptr_array_add(matching->items, item);
	return item;
}

static bool
is_wanted(const Matching *matching, const Value *row)
{
	if (matching->pattern)
		return g_regex_match(matching->pattern, row[CELL_KIND].text, 0, NULL);
	return same_text(value_text(&row[CELL_SHADER]), matching->culprit->shader);
}

static bool
gather_run(Store *store, int64_t run, Side side, void *data, GError **error)
{
	const Matching *matching = data;

	if (!require_work(store, run, true, error))
		return false;

	g_autoptr(Cursor) cursor = store_stream(
		store, "query/compare/explain:work_items",
		BIND({ "run", integer_value(run) },
		     { "kind", text_value(matching->pattern ? "" : matching->culprit->function) }),
		error);

	while (cursor && cursor_next(cursor)) {
		if (!is_wanted(matching, cursor->row))
			continue;

		MatchedItem *item = item_of_row(matching, cursor->row);
		int64_t ns = cursor->row[CELL_SELF].integer;

		reals_add(item->times_ns[side], (double)ns);
		if (side == SIDE_OTHER && ns > item->longest_ns) {
			item->longest_ns = ns;
			item->its_frame = value_integer(&cursor->row[CELL_FRAME]);
		}
	}
	return cursor && cursor_finish(cursor, error);
}

Table *
explain_work(const Pair *pair, const Part *top, const GRegex *pattern, GError **error)
{
	g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
	g_autoptr(GHashTable) index = g_hash_table_new(hash_item, same_item);
	g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(item_free);
	Matching matching = { &top->culprit, pattern, texts, index, items };

	if (!visit_latest_runs(pair, gather_run, &matching, error))
		return NULL;

	Table *table = table_new(CALL_EXPLANATION_COLUMNS);

	for (size_t i = 0; i < items->len; i++) {
		const MatchedItem *item = items->pdata[i];
		size_t row = add_setup_row(table, pair->other);

		table_set(table, row, "frame", integer_value(item->its_frame));
		table_set(table, row, "function", text_value(item->kind));
		table_set(table, row, "shader", text_value(item->shader));
		table_set(table, row, "label", text_value(item->label));
		table_set(table, row, "ordinal", integer_value(item->ordinal));
		set_detail_times(table, row, call_clock_name(CALL_CLOCK_GPU),
				 median_of(item->times_ns[SIDE_BASE]),
				 median_of(item->times_ns[SIDE_OTHER]));
	}
	rank_by_share(table);
	return table;
}
