/* From a culprit on to the frames and call numbers to open in qapitrace. */
#include "explain.h"

#include "side_by_side.h"

#include "framehouse/stats.h"

/* Each is read call by call, and a few are enough to tell a change from a hiccup. */
#define MOST_RUNS 5

static void
add_times(Table *table, size_t row, const char *clock, double base_ns, double ns)
{
	table_set(table, row, "clock", text_value(clock));
	table_set(table, row, "base_ns", real_value(base_ns));
	table_set(table, row, "new_ns", real_value(ns));
	table_set(table, row, "difference_ns",
		  real_value((isnan(ns) ? 0 : ns) - (isnan(base_ns) ? 0 : base_ns)));
}

Table *
explain_frames(const Pair *pair, const Table *culprits, Clock clock, GError **error)
{
	g_autoptr(SideBySide) sides =
		side_by_side_read(pair, "query/compare/breakdown:frame", "frame", error);
	bool of_calls = culprits->rows && table_text(culprits, 0, "function");

	if (!sides)
		return NULL;
	if (clock == CLOCK_EITHER && of_calls)
		clock = same_text(table_text(culprits, 0, "clock"), "gpu") ? CLOCK_GPU : CLOCK_CPU;

	const char *column = frame_clock_column(sides->rows[1], clock);
	const char *name = same_text(column, "duration_ns") ? "wall"
			   : same_text(column, "gpu_ns")    ? "gpu"
							    : "cpu";
	Table *table = table_new(FRAME_EXPLANATION_COLUMNS);

	for (size_t i = 0; i < sides->matches->len; i++) {
		const Match *match = sides->matches->pdata[i];
		double base_ns = match_median(sides, match, 0, column, NAN),
		       ns = match_median(sides, match, 1, column, NAN);

		if (isnan(base_ns) || isnan(ns))
			continue;

		size_t row = add_setup_row(table, pair->other);

		table_set(table, row, "frame", *match_key(sides, match, "frame"));
		add_times(table, row, name, base_ns, ns);
	}
	rank_by_share(table);
	return table;
}

typedef struct {
	int64_t frame, call_no, program;
	const char *function;
	int64_t least_ns[2]; /* over each side's runs */
} TimedCall;

typedef struct {
	const char *function; /* with @program, unless there is a pattern */
	int64_t program;
	const GRegex *pattern;
	CallField field;
	int side;
	GHashTable *index;
	GPtrArray *calls;
} Gathering;

static guint
hash_call(const void *call)
{
	return (guint)(((const TimedCall *)call)->call_no * 31 + ((const TimedCall *)call)->frame);
}

static gboolean
same_call(const void *a, const void *b)
{
	const TimedCall *x = a, *y = b;

	return x->frame == y->frame && x->call_no == y->call_no && x->function == y->function;
}

/* Interference only ever adds time, so a call's least time over the repetitions is its truest. */
static bool
gather_call(const Call *call, const char *function, void *data, G_GNUC_UNUSED GError **error)
{
	const Gathering *gathering = data;
	int64_t ns = call->field[gathering->field];

	if (ns < 0 || ns > LONGEST_CALL_NS ||
	    !(gathering->pattern ? g_regex_match(gathering->pattern, function, 0, NULL)
				 : call->field[CALL_PROGRAM] == gathering->program &&
					   same_text(function, gathering->function)))
		return true;

	TimedCall key = { call->field[CALL_FRAME],
			  call->field[CALL_NO],
			  call->field[CALL_PROGRAM],
			  intern(function),
			  { ABSENT, ABSENT } };
	TimedCall *known = g_hash_table_lookup(gathering->index, &key);

	if (!known) {
		known = g_memdup2(&key, sizeof(key));
		g_hash_table_add(gathering->index, known);
		g_ptr_array_add(gathering->calls, known);
	}
	if (known->least_ns[gathering->side] == ABSENT || ns < known->least_ns[gathering->side])
		known->least_ns[gathering->side] = ns;
	return true;
}

/* Both sides give as many runs, or the one with more would seem faster. */
static bool
gather_pair(const Pair *pair, Gathering *gathering, GError **error)
{
	size_t runs = MIN(MIN(pair->base->runs->len, pair->other->runs->len), MOST_RUNS);

	for (gathering->side = 0; gathering->side < 2; gathering->side++) {
		const RunGroup *group = gathering->side ? pair->other : pair->base;

		for (size_t i = group->runs->len - runs; i < group->runs->len; i++)
			if (!require_calls(group->store, integer_at(group->runs, i), true, error) ||
			    !store_each_call(group->store, integer_at(group->runs, i), 0, INT64_MAX,
					     gather_call, gathering, error))
				return false;
	}
	return true;
}

Table *
explain_calls(const Pair *pair, const Table *culprits, const GRegex *pattern, GError **error)
{
	g_autoptr(Table) table = table_new(CALL_EXPLANATION_COLUMNS);
	g_autoptr(GHashTable) index = g_hash_table_new(hash_call, same_call);
	g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func(g_free);

	if (!culprits->rows || !table_text(culprits, 0, "function"))
		return g_steal_pointer(&table);

	const char *clock = table_text(culprits, 0, "clock");
	Gathering gathering = { table_text(culprits, 0, "function"),
				table_integer(culprits, 0, "program"),
				pattern,
				same_text(clock, "gpu") ? CALL_GPU : CALL_CPU,
				0,
				index,
				calls };

	if (!gather_pair(pair, &gathering, error))
		return NULL;
	for (size_t i = 0; i < calls->len; i++) {
		const TimedCall *call = calls->pdata[i];
		size_t row = add_setup_row(table, pair->other);

		table_set(table, row, "frame", integer_value(call->frame));
		table_set(table, row, "call_no", integer_value(call->call_no));
		table_set(table, row, "function", text_value(call->function));
		table_set(table, row, "program", integer_value(call->program));
		add_times(table, row, clock, value_real(ROW(integer_value(call->least_ns[0]))),
			  value_real(ROW(integer_value(call->least_ns[1]))));
	}
	rank_by_share(table);
	if (!pattern)
		table_note(table,
			   "these are the calls of the top culprit; --function chooses others");
	return g_steal_pointer(&table);
}
