#include "../questions.h"

#include "framehouse/analyze.h"
#include "framehouse/shown_run.h"

Table *
query_profiles(const Selection *const *profiles, GError **error)
{
	g_autoptr(Table) table = table_new(
		"profile name device workload build mode status frames calls cpu_ns gpu_ns");

	for (size_t i = 0; profiles[i]; i++) {
		g_auto(ShownRun) run = { 0 };

		if (!shown_run_open(profiles[i], &run, table, error))
			return NULL;

		g_autoptr(Table) facts =
			store_query(run.store, "query/run/analyze:profile", BIND_RUN(&run), error);
		g_autofree char *profile = g_strdup_printf("p%zu", i + 1);

		if (!facts)
			return NULL;
		table_copy_row(table, facts, 0);
		table_set(table, i, "profile", text_value(profile));
		table_set(table, i, "name", text_value(run.name));
	}
	return g_steal_pointer(&table);
}

typedef struct {
	double functions, calls, total_ns, min_ns, max_ns;
	double squares; /* of the calls' distances from their mean */
} Pool;

static void
pool_add(Pool *pool, const Table *functions, size_t row)
{
	double calls = table_real(functions, row, "calls");
	double total_ns = table_real(functions, row, "total_ns");

	if (calls > 1)
		pool->squares += pow(table_real(functions, row, "stddev_ns"), 2) * (calls - 1);
	if (pool->calls > 0)
		pool->squares += pow(total_ns / calls - pool->total_ns / pool->calls, 2) * calls *
				 pool->calls / (calls + pool->calls);
	pool->functions++;
	pool->calls += calls;
	pool->total_ns += total_ns;
	pool->min_ns = fmin(pool->min_ns, table_real(functions, row, "min_ns"));
	pool->max_ns = fmax(pool->max_ns, table_real(functions, row, "max_ns"));
}

static void
add_pool(Table *table, const Table *functions, const char *clock, const GRegex *pattern)
{
	Pool pool = { .min_ns = NAN, .max_ns = NAN };
	double whole_ns = 0;

	for (size_t row = 0; row < functions->rows; row++) {
		if (!same_text(table_text(functions, row, "clock"), clock))
			continue;
		whole_ns += table_real(functions, row, "total_ns");
		if (g_regex_match(pattern, table_text(functions, row, "function"), 0, NULL))
			pool_add(&pool, functions, row);
	}
	if (pool.calls > 0)
		table_add_row(table,
			      ROW(text_value(clock), real_value(pool.functions),
				  real_value(pool.calls), real_value(pool.total_ns / pool.calls),
				  real_value(pool.max_ns), real_value(pool.min_ns),
				  real_value(sqrt(pool.squares / (pool.calls - 1))),
				  real_value(pool.total_ns),
				  real_value(100 * pool.total_ns / whole_ns)));
}

Table *
query_pooled_calls(const Selection *profile, const char *pattern, GError **error)
{
	g_autoptr(Table) table = table_new(
		"clock functions calls mean_ns max_ns min_ns stddev_ns total_ns share_pct");
	g_autoptr(GRegex) regex = pattern_new(pattern, error);
	int64_t run;

	if (!regex || !selection_one_run(profile, &run, table, error) ||
	    !require_calls(profile->store, run, false, error))
		return NULL;

	g_autoptr(Table) functions =
		store_query(profile->store, "query/run/analyze:timed_functions",
			    BIND({ "run", integer_value(run) }), error);

	if (!functions)
		return NULL;
	add_pool(table, functions, "cpu", regex);
	add_pool(table, functions, "gpu", regex);
	if (!table->rows)
		table_note(table, "no timed call matches");
	return g_steal_pointer(&table);
}

/* Fills in one profile's columns, adding a row for each function that has none yet. */
static void
add_profile(Table *table, GHashTable *rows, const char *profile, const Table *functions,
	    const char *column)
{
	g_autofree char *calls_column = g_strconcat(profile, "_calls", NULL);
	g_autofree char *time_column = g_strconcat(profile, "_ns", NULL);

	for (size_t from = 0; from < functions->rows; from++) {
		const char *function = intern(table_text(functions, from, "function"));

		if (!g_hash_table_contains(rows, function)) {
			g_hash_table_insert(rows, (char *)function, GSIZE_TO_POINTER(table->rows));
			table_add_row(table, ROW(text_value(function), integer_value(0),
						 integer_value(0), real_value(NAN), real_value(NAN),
						 real_value(NAN), real_value(NAN)));
		}

		size_t row = GPOINTER_TO_SIZE(g_hash_table_lookup(rows, function));

		table_set(table, row, calls_column, *table_cell(functions, from, "calls"));
		table_set(table, row, time_column, *table_cell(functions, from, column));
	}
	table_take_remarks(table, functions);
}

Table *
query_profiles_compared(const Selection *p1, const Selection *p2, const CallsQuestion *question,
			GError **error)
{
	g_autoptr(Table) table =
		table_new("function p1_calls p2_calls p1_ns p2_ns ratio difference_ns");
	g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
	g_autoptr(Table) first = query_calls(p1, question, error);

	if (!first)
		return NULL;

	g_autoptr(Table) second = query_calls(p2, question, error);

	if (!second || !check_same_trace(p1->store, p1->run, p2->store, p2->run, table, error))
		return NULL;

	bool on_gpu = question->clock == CLOCK_GPU ||
		      (question->clock == CLOCK_EITHER && !table_has_values(first, "cpu_ns"));
	g_autofree char *column =
		column_of_statistic(on_gpu ? CALL_CLOCK_GPU : CALL_CLOCK_CPU, question->statistic);

	add_profile(table, rows, "p1", first, column);
	add_profile(table, rows, "p2", second, column);
	for (size_t row = 0; row < table->rows; row++) {
		double a = table_real(table, row, "p1_ns"), b = table_real(table, row, "p2_ns");

		table_set(table, row, "ratio", real_value(b > 0 ? a / b : NAN));
		table_set(table, row, "difference_ns", real_value(a - b));
	}
	table_note(table, "%s %s times; the ratio is p1 over p2, and the difference p1 less p2",
		   question->statistic, on_gpu ? "GPU" : "CPU");
	return g_steal_pointer(&table);
}
