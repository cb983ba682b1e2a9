/* The table with which `collect` ends: each task's frame rate, beside the reference device's. */
#include "worker.h"

#include "framehouse/stats.h"

#include <inttypes.h>

size_t
add_task_row(Table *table, const Task *task)
{
	static const Label shown[] = { LABEL_DEVICE, LABEL_WORKLOAD, LABEL_WORKLOAD_VERSION,
				       LABEL_VARIANT, LABEL_BUILD };
	size_t row = table_add_empty_row(table);

	for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
		table_set(table, row, label_names[shown[i]],
			  text_value(task->labels.text[shown[i]]));
	table_set(table, row, "recipe", text_value(task->name));
	return row;
}

static double
median_fps(const Table *runs)
{
	g_autoptr(GArray) rates = reals_new();

	for (size_t row = 0; row < runs->rows; row++)
		if (!isnan(table_real(runs, row, "fps")))
			reals_add(rates, table_real(runs, row, "fps"));
	return median_of(rates);
}

/*
 * Tasks with the same key are compared. The recipe is left out where a workload has only one, since
 * Harvest gives each device its own command.
 */
static char *
comparison_key(const Task *task)
{
	const char *recipe = task->workload->recipes->len > 1 ? task->name : "";

	return g_strdup_printf("%s\n%s\n%s\n%s", task->workload->name, recipe, task->variant->name,
			       task->given_build ? task->given_build : "");
}

typedef struct {
	const Task *task;
	size_t place; /* of the first task with which it is compared */
	int64_t runs;
	double fps;
} Rate;

static int
compare_places(const void *a, const void *b)
{
	size_t x = ((const Rate *)a)->place, y = ((const Rate *)b)->place;

	return COMPARE(x, y);
}

static GArray *
find_rates(Collection *collection, Table *remarks)
{
	const Worker *workers = collection->workers;
	GArray *rates = g_array_new(FALSE, FALSE, sizeof(Rate));
	g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (size_t i = 0; i < collection->worker_count; i++) {
		for (size_t j = 0; j < workers[i].tasks->len; j++) {
			const Task *task = task_at(&workers[i], j);
			g_autoptr(Table) runs = task_runs(collection, task);
			g_autofree char *key = comparison_key(task);

			if (!runs)
				return rates;
			warn_of_unlike_runs(remarks, task, runs);
			if (!g_hash_table_contains(places, key))
				g_hash_table_insert(places, g_strdup(key),
						    GUINT_TO_POINTER(rates->len));

			Rate rate = { task, GPOINTER_TO_UINT(g_hash_table_lookup(places, key)),
				      (int64_t)runs->rows, median_fps(runs) };

			g_array_append_val(rates, rate);
		}
	}
	g_array_sort(rates, compare_places);
	return rates;
}

static double
reference_fps(const GArray *rates, size_t place, const char *reference)
{
	for (size_t i = 0; i < rates->len; i++) {
		const Rate *rate = &g_array_index(rates, Rate, i);

		if (rate->place == place &&
		    same_text(rate->task->labels.text[LABEL_DEVICE], reference))
			return rate->fps > 0 ? rate->fps : NAN;
	}
	return NAN;
}

Table *
tabulate_rates(Collection *collection)
{
	const Farm *farm = collection->farm;
	Table *table = table_new(
		"workload workload_version variant build recipe device runs failed fps relative_pct");
	g_autoptr(GArray) rates = find_rates(collection, table);

	for (size_t i = 0; i < rates->len; i++) {
		const Rate *rate = &g_array_index(rates, Rate, i);
		size_t row = add_task_row(table, rate->task);
		double relative =
			100 * (rate->fps / reference_fps(rates, rate->place, farm->reference));

		table_set(table, row, "runs", integer_value(rate->runs));
		table_set(table, row, "failed", integer_value(rate->task->failed));
		table_set(table, row, "fps", real_value(rate->fps));
		if (collection->worker_count > 1 && !isnan(relative)) {
			table_set(table, row, "relative_pct", real_value(relative));
			table_note(table,
				   "fps is the median of the runs, and relative to that of %s",
				   farm->reference);
		}
	}
	table_hide(table, "workload_version");
	table_hide_constant(table, "variant recipe");
	table_hide_empty(table);
	table_note(table, "stored %" PRId64 " new run%s", collection->new_runs,
		   plural(collection->new_runs));
	return table;
}
