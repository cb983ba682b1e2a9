/* The costliest functions and programs of a run. */
#include "../questions.h"

#include "framehouse/api_trace.h"
#include "framehouse/stats.h"

#include <inttypes.h>

#define COLUMNS                                                                                                           \
	"function program calls cpu_ns cpu_pct cpu_mean_ns cpu_median_ns cpu_max_ns cpu_min_ns cpu_stddev_ns cpu_p99_ns " \
	"gpu_ns gpu_pct gpu_mean_ns gpu_median_ns gpu_max_ns gpu_min_ns gpu_stddev_ns gpu_p99_ns pixels"

typedef struct {
	const char *function, *shader;
	int64_t program;
	int64_t calls, pixels;
	Sketch times[CALL_CLOCKS];
} CallTotals;

typedef struct {
	const CallsQuestion *question;
	const GRegex *pattern;
	int64_t longest_ns;
	const Bindings *bindings; /* NULL unless it goes by shader */
	GHashTable *matches;	  /* function -> whether it matches */
	GTree *groups;
	double whole_ns[CALL_CLOCKS]; /* of all calls in the range, matching or not */
} Tally;

static int
compare_groups(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	const CallTotals *x = a, *y = b;

	if (x->function != y->function)
		return strcmp(x->function, y->function);
	return x->program != y->program ? COMPARE(x->program, y->program)
					: g_strcmp0(x->shader, y->shader);
}

static void
group_free(void *data)
{
	sketch_release(&((CallTotals *)data)->times[CALL_CLOCK_CPU]);
	sketch_release(&((CallTotals *)data)->times[CALL_CLOCK_GPU]);
	g_free(data);
}

static bool
lumps_functions(const CallsQuestion *question)
{
	return question->by == BY_PROGRAM || question->by == BY_SHADER;
}

/* NULL if the function does not match. */
static CallTotals *
group_of(Tally *tally, const Call *call, const char *function)
{
	CallTotals key = {
		.function = lumps_functions(tally->question) ? NULL : function,
		.program = tally->question->by == BY_FUNCTION ? ABSENT : call->field[CALL_PROGRAM],
		.pixels = ABSENT,
	};

	if (tally->bindings)
		key.shader = bindings_shader(tally->bindings, key.program, call->field[CALL_NO]);
	if (!g_hash_table_contains(tally->matches, function))
		g_hash_table_insert(
			tally->matches, (char *)function,
			GINT_TO_POINTER(g_regex_match(tally->pattern, function, 0, NULL)));
	if (!g_hash_table_lookup(tally->matches, function))
		return NULL;

	CallTotals *group = g_tree_lookup(tally->groups, &key);

	if (!group) {
		group = g_memdup2(&key, sizeof(key));
		g_tree_insert(tally->groups, group, group);
	}
	return group;
}

static bool
tally_call(const Call *call, const char *function, void *data, G_GNUC_UNUSED GError **error)
{
	Tally *tally = data;
	CallTotals *group = group_of(tally, call, intern(function));
	const int64_t times[] = { call->field[CALL_CPU], call->field[CALL_GPU] };

	for (CallClock clock = 0; clock < CALL_CLOCKS; clock++) {
		if (!is_possible_time(times[clock], tally->longest_ns))
			continue;
		tally->whole_ns[clock] += (double)times[clock];
		if (group)
			sketch_add(&group->times[clock], times[clock]);
	}
	if (group) {
		group->calls++;
		if (call->field[CALL_PIXELS] >= 0 &&
		    __builtin_add_overflow(MAX(group->pixels, 0), call->field[CALL_PIXELS],
					   &group->pixels))
			group->pixels = INT64_MAX;
	}
	return true;
}

static gboolean
add_group_row(void *key, G_GNUC_UNUSED void *value, void *table)
{
	const CallTotals *group = key;
	size_t row = table_add_empty_row(table);

	table_set(table, row, "function", text_value(group->function));
	table_set(table, row, "program", integer_value(group->program));
	if (group->shader)
		table_set(table, row, "shader", text_value(group->shader));
	table_set(table, row, "calls", integer_value(group->calls));
	table_set(table, row, "pixels", integer_value(group->pixels));
	for (CallClock clock = 0; clock < CALL_CLOCKS; clock++) {
		const Sketch *times = &group->times[clock];
		const Parameter figures[] = {
			{ "ns", integer_value(times->sum) },
			{ "mean_ns",
			  real_value((double)times->sum / (double)MAX(times->count, 1)) },
			{ "median_ns", real_value(sketch_quantile(times, 0.5)) },
			{ "max_ns", integer_value(times->max) },
			{ "min_ns", integer_value(times->min) },
			{ "stddev_ns", real_value(sketch_deviation(times)) },
			{ "p99_ns", real_value(sketch_quantile(times, 0.99)) },
		};

		if (!times->count)
			continue;
		for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
			g_autofree char *column =
				g_strdup_printf("%s_%s", call_clock_name(clock), figures[i].name);

			table_set(table, row, column, figures[i].value);
		}
	}
	return FALSE;
}

static bool
read_calls(Store *store, int64_t run, Tally *tally, Table *table, GError **error)
{
	g_autoptr(GHashTable) matches = g_hash_table_new(NULL, NULL);
	g_autoptr(GTree) groups = g_tree_new_full(compare_groups, NULL, group_free, NULL);

	tally->matches = matches;
	tally->groups = groups;
	tally->whole_ns[CALL_CLOCK_CPU] = tally->whole_ns[CALL_CLOCK_GPU] = 0;
	if (!store_each_call(store, run, tally->question->frames.first,
			     tally->question->frames.last, tally_call, tally, error))
		return false;
	g_tree_foreach(groups, add_group_row, table);
	return true;
}

static bool
read_summaries(Store *store, int64_t run, const Tally *tally, Table *table, GError **error)
{
	static const char *const groupings[] = { "function", "program", "pair", NULL };
	g_autoptr(Table) stored =
		store_query(store,
			    tally->question->by == BY_SHADER ? "query/run/calls:shaders"
							     : "query/run/calls:summaries",
			    BIND({ "run", integer_value(run) },
				 { "grouped_by", text_value(groupings[tally->question->by]) }),
			    error);

	if (!stored)
		return false;
	for (size_t row = 0; row < stored->rows; row++) {
		const char *function = table_text(stored, row, "function");

		if (!function || g_regex_match(tally->pattern, function, 0, NULL))
			table_copy_row(table, stored, row);
	}
	return true;
}

char *
column_of_statistic(CallClock clock, const char *statistic)
{
	if (same_text(statistic, "count"))
		return g_strdup("calls");
	if (same_text(statistic, "total"))
		return g_strdup_printf("%s_ns", call_clock_name(clock));
	return g_strdup_printf("%s_%s_ns", call_clock_name(clock), statistic);
}

static void
arrange(Table *table, const Tally *tally)
{
	const CallsQuestion *question = tally->question;
	bool on_gpu = question->clock == CLOCK_GPU ||
		      (question->clock == CLOCK_EITHER && !(tally->whole_ns[CALL_CLOCK_CPU] > 0));
	g_autofree char *key =
		column_of_statistic(on_gpu ? CALL_CLOCK_GPU : CALL_CLOCK_CPU, question->statistic);

	for (size_t row = 0; row < table->rows; row++) {
		table_set(table, row, "cpu_pct",
			  real_value(100 * table_real(table, row, "cpu_ns") /
				     tally->whole_ns[CALL_CLOCK_CPU]));
		table_set(table, row, "gpu_pct",
			  real_value(100 * table_real(table, row, "gpu_ns") /
				     tally->whole_ns[CALL_CLOCK_GPU]));
	}
	table_rank_by(table, "calls");
	table_rank_by(table, key);
	if (!table->rows)
		table_note(table, "no call matches");
}

/* Refuses a run that has no shaders, and says why. */
static Bindings *
require_shaders(Store *store, int64_t run, bool each_call, GError **error)
{
	g_autoptr(Table) traced = store_query(store, "query/run/calls:traced",
					      BIND({ "run", integer_value(run) }), error);

	if (!traced)
		return NULL;
	if (traced->rows && table_text(traced, 0, "problem")) {
		fail(error, ERROR_USAGE, "the stored trace does not match run %" PRId64 ": %s", run,
		     table_text(traced, 0, "problem"));
		return NULL;
	}

	g_autoptr(Bindings) bindings = store_bindings_of_run(store, run, error);

	if (!bindings || (traced->rows && !(each_call && bindings_are_empty(bindings))))
		return g_steal_pointer(&bindings);
	fail(error, ERROR_USAGE,
	     "no programs of a trace are stored for run %" PRId64
	     "; ingest its trace with the same --workload and --workload-version",
	     run);
	return NULL;
}

Table *
query_calls(const Selection *selection, const CallsQuestion *question, GError **error)
{
	/* The summaries cover whole runs, and whole programs. */
	bool scan = !is_all_frames(question->frames) ||
		    (question->pattern && lumps_functions(question));
	g_autoptr(GRegex) pattern = pattern_new(question->pattern, error);
	g_autoptr(Table) table = table_new(question->by == BY_SHADER ? "shader " COLUMNS : COLUMNS);
	Store *store = selection->store;
	int64_t run;

	if (!pattern || !selection_one_run(selection, &run, table, error) ||
	    !require_calls(store, run, scan, error))
		return NULL;

	g_autoptr(Bindings) bindings = NULL;

	if (question->by == BY_SHADER && !(bindings = require_shaders(store, run, scan, error)))
		return NULL;

	g_autoptr(Table) whole = store_query(store, "query/run/calls:whole",
					     BIND({ "run", integer_value(run) }), error);

	if (!whole)
		return NULL;

	Tally tally = {
		.question = question,
		.pattern = pattern,
		.bindings = bindings,
		.longest_ns = longest_possible_call(table_integer(whole, 0, "span_ns")),
		.whole_ns = { table_real(whole, 0, "cpu_ns"), table_real(whole, 0, "gpu_ns") },
	};

	if (scan && !read_calls(store, run, &tally, table, error))
		return NULL;
	if (!scan && !read_summaries(store, run, &tally, table, error))
		return NULL;
	arrange(table, &tally);
	return g_steal_pointer(&table);
}
