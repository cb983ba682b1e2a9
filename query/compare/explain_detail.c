/* From a culprit on to the frames and call numbers to open in qapitrace. */
#include "explain.h"
#include "joint_sides.h"

#include "framehouse/api_trace.h"

/* Each is read call by call, and a few are enough to tell a change from a hiccup. */
#define MOST_RUNS 5

void
set_detail_times(Table *table, size_t row, const char *clock, double base_ns, double ns)
{
	table_set(table, row, "clock", text_value(clock));
	table_set(table, row, "base_ns", real_value(base_ns));
	table_set(table, row, "new_ns", real_value(ns));
	table_set(table, row, "difference_ns",
		  real_value((isnan(ns) ? 0 : ns) - (isnan(base_ns) ? 0 : base_ns)));
}

void
rank_by_share(Table *rows)
{
	g_autofree double *keys = g_new0(double, rows->rows);
	double rises_ns = 0, falls_ns = 0;

	for (size_t row = 0; row < rows->rows; row++) {
		keys[row] = table_real(rows, row, "difference_ns");
		rises_ns += fmax(keys[row], 0);
		falls_ns += fmin(keys[row], 0);
	}
	for (size_t row = 0; row < rows->rows; row++) {
		double whole_ns = keys[row] < 0 ? falls_ns : rises_ns;

		table_set(rows, row, "share_pct",
			  real_value(keys[row] != 0 ? 100 * keys[row] / whole_ns : 0));
		if (rises_ns + falls_ns < 0)
			keys[row] = -keys[row];
	}
	table_rank(rows, keys);
}

Table *
explain_frames(const Pair *pair, const Part *top, Clock clock, GError **error)
{
	g_autoptr(Table) frames = frames_side_by_side(pair, error);

	if (!frames)
		return NULL;
	if (clock == CLOCK_EITHER && top && top->culprit.function)
		clock = top->culprit.clock == CALL_CLOCK_GPU ? CLOCK_GPU : CLOCK_CPU;
	else if (clock == CLOCK_EITHER)
		clock = first_clock_with_times(frames);

	Table *table = table_new(FRAME_EXPLANATION_COLUMNS);

	for (size_t i = 0; i < frames->rows; i++) {
		double base_ns = breakdown_time(frames, i, clock, SIDE_BASE),
		       ns = breakdown_time(frames, i, clock, SIDE_OTHER);

		if (!isnan(base_ns) && !isnan(ns))
			set_detail_times(table, table_copy_row(table, frames, i), clock_name(clock),
					 base_ns, ns);
	}
	rank_by_share(table);
	return table;
}

typedef struct {
	int64_t frame, call_no, program;
	const char *function;
	int64_t least_ns[SIDES]; /* over each side's runs */
	bool was_impossible[SIDES];
} TimedCall;

typedef struct {
	const Culprit *culprit; /* whose calls are wanted, unless there is a pattern */
	const GRegex *pattern;
	const Bindings *bindings;
	CallField field;
	Side side;
	int64_t longest_ns; /* that a call of the run in hand can have taken */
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

static bool
is_wanted(const Gathering *gathering, const Call *call, const char *function)
{
	if (gathering->pattern)
		return g_regex_match(gathering->pattern, function, 0, NULL);

	const Culprit *culprit = gathering->culprit;

	if (call->field[CALL_PROGRAM] != culprit->program ||
	    !same_text(function, culprit->function))
		return false;
	return !culprit->shader || bindings_are_empty(gathering->bindings) ||
	       culprit->shader ==
		       bindings_shader(gathering->bindings, culprit->program, call->field[CALL_NO]);
}

/* Interference only ever adds time, so a call's least time over the repetitions is its truest. */
static bool
gather_call(const Call *call, const char *function, void *data, G_GNUC_UNUSED GError **error)
{
	const Gathering *gathering = data;
	int64_t ns = call->field[gathering->field];

	if (ns == ABSENT || !is_wanted(gathering, call, function))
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
	if (!is_possible_time(ns, gathering->longest_ns))
		known->was_impossible[gathering->side] = true;
	else if (known->least_ns[gathering->side] == ABSENT ||
		 ns < known->least_ns[gathering->side])
		known->least_ns[gathering->side] = ns;
	return true;
}

static bool
gather_run(Store *store, int64_t run, Side side, void *data, GError **error)
{
	Gathering *gathering = data;
	int64_t span_ns;

	if (!require_calls(store, run, true, error) ||
	    !store_query_integer(store, "query/compare/explain:span",
				 BIND({ "run", integer_value(run) }), &span_ns, error))
		return false;
	gathering->side = side;
	gathering->longest_ns = longest_possible_call(span_ns);
	return store_each_call(store, run, 0, INT64_MAX, gather_call, gathering, error);
}

/* Both sides give as many runs, or the one with more would seem faster. */
bool
visit_latest_runs(const Pair *pair, RunGatherer gather, void *data, GError **error)
{
	size_t runs = MIN(MIN(pair->base->runs->len, pair->other->runs->len), MOST_RUNS);

	for (Side side = 0; side < SIDES; side++) {
		const RunGroup *group = side_of(pair, side);

		for (size_t i = group->runs->len - runs; i < group->runs->len; i++)
			if (!gather(group->store, integer_at(group->runs, i), side, data, error))
				return false;
	}
	return true;
}

/* A call that a side lists with no possible time did not vanish. Its time is unknown. */
static bool
is_comparable(const TimedCall *call)
{
	for (Side side = 0; side < SIDES; side++)
		if (call->was_impossible[side] && call->least_ns[side] == ABSENT)
			return false;
	return true;
}

static double
least_time(const TimedCall *call, Side side)
{
	return call->least_ns[side] == ABSENT ? NAN : (double)call->least_ns[side];
}

static Bindings *
bindings_of(const RunGroup *group, GError **error)
{
	return store_bindings_of_run(group->store, integer_at(group->runs, group->runs->len - 1),
				     error);
}

Table *
explain_calls(const Pair *pair, const Part *top, const GRegex *pattern, GError **error)
{
	g_autoptr(Table) table = table_new(CALL_EXPLANATION_COLUMNS);
	g_autoptr(GHashTable) index = g_hash_table_new(hash_call, same_call);
	g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func(g_free);

	if (!top || !top->culprit.function)
		return g_steal_pointer(&table);
	if (pair->other->has_work)
		return explain_work(pair, top, pattern, error);

	g_autoptr(Bindings) bindings = bindings_of(pair->other, error);
	Gathering gathering = { .culprit = &top->culprit,
				.bindings = bindings,
				.pattern = pattern,
				.field = top->culprit.clock == CALL_CLOCK_GPU ? CALL_GPU : CALL_CPU,
				.index = index,
				.calls = calls };

	if (!bindings || !visit_latest_runs(pair, gather_run, &gathering, error))
		return NULL;
	for (size_t i = 0; i < calls->len; i++) {
		const TimedCall *call = calls->pdata[i];

		if (!is_comparable(call))
			continue;

		size_t row = add_setup_row(table, pair->other);

		table_set(table, row, "frame", integer_value(call->frame));
		table_set(table, row, "call_no", integer_value(call->call_no));
		table_set(table, row, "function", text_value(call->function));
		table_set(table, row, "program", integer_value(call->program));
		table_set(table, row, "shader",
			  text_value(bindings_shader(bindings, call->program, call->call_no)));
		set_detail_times(table, row, call_clock_name(top->culprit.clock),
				 least_time(call, SIDE_BASE), least_time(call, SIDE_OTHER));
	}
	rank_by_share(table);
	return g_steal_pointer(&table);
}

bool
add_arguments(const Pair *pair, Table *calls, GError **error)
{
	const RunGroup *group = pair->other;
	g_auto(JointSides) sides = { group->store,
				     { g_array_ref(group->runs), g_array_ref(group->runs) } };
	bool is_traced;

	if (group->has_work)
		return true;
	if (!joint_sides_have_shaders(&sides, &is_traced, error))
		return false;
	if (!is_traced)
		return true;

	g_autoptr(GArray) wanted = table_integers(calls, "call_no");
	g_autoptr(Table) stored = store_query(
		group->store, "query/compare/explain:arguments",
		BIND({ "workload", text_value(group->labels.text[LABEL_WORKLOAD]) },
		     { "version", text_value(group->labels.text[LABEL_WORKLOAD_VERSION]) },
		     { "calls", integer_list_value(wanted) }),
		error);
	g_autoptr(GArray) known = stored ? table_integers(stored, "call_no") : NULL;

	for (size_t row = 0; known && row < calls->rows; row++)
		if (integers_contain(known, integer_at(wanted, row)))
			table_set(calls, row, "arguments",
				  *table_cell(stored,
					      integers_count_below(known, integer_at(wanted, row)),
					      "arguments"));
	return known != NULL;
}
