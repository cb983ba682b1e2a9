/*
 * Derives series, steps and events again from the runs, one device at a time. A new run can change
 * what its siblings' series share and where the device shifted, so those are fitted too. Of another
 * replay only the costs are: its other series depend on nothing but its own runs.
 */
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
		.has_calls = table_integer(setups, row, "has_calls"),
		.places = integers_new(),
		.series = g_ptr_array_new_with_free_func((GDestroyNotify)series_free),
		.steps = g_array_new(FALSE, FALSE, sizeof(FoundStep)),
	};
	setup->is_touched = table_integer(setups, row, "unfitted");
	setup->is_whole = setup->is_touched || !setup->has_calls;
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

static bool
refit_device(const Branch *branch, GPtrArray *setups, GError **error)
{
	if (!read_series(branch, setups, error))
		return false;

	g_autoptr(GArray) shifts = fit_totals(setups);

	for (size_t i = 0; i < setups->len; i++) {
		Setup *setup = setups->pdata[i];

		if (setup->has_calls && setup->is_whole && !fit_calls(branch, setup, error))
			return false;
	}
	return write_series(branch, setups, error) && write_steps(branch, setups, shifts, error);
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
