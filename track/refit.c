/* Derives series, steps and events again from the runs, one device at a time. */
#include "fitting.h"

static Setup *
setup_of_row(const Table *setups, size_t row)
{
	Setup *setup = g_new(Setup, 1);

	*setup = (Setup){
		.id = table_integer(setups, row, "id"),
		.device = intern(table_text(setups, row, "device")),
		.workload = intern(table_text(setups, row, "workload")),
		.mode = mode_flags(table_text(setups, row, "mode")),
		.is_unfitted = true,
		.places = integers_new(),
		.series = g_ptr_array_new_with_free_func((GDestroyNotify)series_free),
		.steps = g_array_new(FALSE, FALSE, sizeof(FoundStep)),
	};
	return setup;
}

static void
setup_free(void *data)
{
	Setup *setup = data;

	g_array_unref(setup->places);
	g_ptr_array_unref(setup->series);
	g_array_unref(setup->steps);
	g_free(setup);
}

static void
fit_alone(Series *series)
{
	if (series->criteria.exact)
		series->fit = fit_exact_steps(series->builds);
	else
		series->fit = fit_steps(series->builds, series->criteria.threshold_pct);
}

static bool
refit_device(const Branch *branch, GPtrArray *setups, GError **error)
{
	if (!read_series(branch, setups, error))
		return false;
	for (size_t i = 0; i < setups->len; i++) {
		const Setup *setup = setups->pdata[i];

		for (size_t j = 0; j < setup->series->len; j++)
			fit_alone(setup->series->pdata[j]);
	}
	return write_series(branch, setups, error) && write_steps(branch, setups, error);
}

bool
refit_branch(Store *store, const Table *policy, const char *name, GError **error)
{
	g_autoptr(Branch) branch = branch_read(store, policy, name, error);

	if (!branch)
		return false;

	g_autoptr(Table) rows = store_query(store, "track/refit:setups",
					    BIND({ "branch", text_value(name) }), error);
	g_autoptr(GArray) builds = integers_new();

	if (!rows)
		return false;
	for (size_t first = 0, end; first < rows->rows; first = end) {
		g_autoptr(GPtrArray) setups = g_ptr_array_new_with_free_func(setup_free);

		end = table_end_of_group(rows, first, "device");
		for (size_t row = first; row < end; row++)
			g_ptr_array_add(setups, setup_of_row(rows, row));
		if (!refit_device(branch, setups, error))
			return false;
	}
	for (size_t place = 0; place < branch->builds->len; place++)
		integers_add(builds, build_at(branch, place)->id);
	return correct_tests(store, builds, error);
}
