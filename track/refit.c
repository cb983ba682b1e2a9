/*
 * Derives series, steps and events again from the runs, one device at a time. A new run can change
 * what its siblings' series share and where the device shifted, so those are fitted too. Of another
 * replay only the costs are: its other series depend on nothing but its own runs.
 */
#include "fitting.h"

/* Several devices are read in one pass, while their series cannot take more memory than this. */
#define BYTES_AT_ONCE ((size_t)40 << 20)
#define BYTES_OF_SERIES 800
#define BYTES_OF_POINT 32
/* Fewer points are fitted sooner than a thread is started. */
#define POINTS_FOR_A_THREAD 500

typedef struct {
	GPtrArray *setups;
	GArray *shifts; /* once its totals are fitted */
} Device;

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

static void
device_release(void *data)
{
	Device *device = data;

	g_clear_pointer(&device->setups, g_ptr_array_unref);
	g_clear_pointer(&device->shifts, g_array_unref);
}

static Device *
device_at(const GArray *devices, size_t index)
{
	return &g_array_index(devices, Device, index);
}

/* Those that have an unfitted setup on the branch. */
static GArray *
read_devices(const Branch *branch, GError **error)
{
	g_autoptr(Table) rows = store_query(branch->store, "track/refit:setups",
					    BIND({ "branch", text_value(branch->name) },
						 { "pictures", text_value(PICTURE_MODE) }),
					    error);

	if (!rows)
		return NULL;

	GArray *devices = g_array_new(FALSE, FALSE, sizeof(Device));

	g_array_set_clear_func(devices, device_release);
	for (size_t first = 0, end; first < rows->rows; first = end) {
		Device device = { g_ptr_array_new_with_free_func(setup_free) };

		end = table_end_of_group(rows, first, "device");
		for (size_t row = first; row < end; row++)
			g_ptr_array_add(device.setups, setup_of_row(rows, row));
		g_array_append_val(devices, device);
	}
	return devices;
}

static size_t
most_bytes(const Branch *branch, size_t setups)
{
	return setups * g_hash_table_size(branch->catalogue->metrics) *
	       (BYTES_OF_SERIES + (size_t)branch->builds->len * BYTES_OF_POINT);
}

/*
 * Reads the series of one device or more from @next on, and advances that. A build's runs are
 * stored together, so a pass for each device would read the same pages again and again.
 */
static bool
read_more_series(const Branch *branch, const GArray *devices, size_t *next, GError **error)
{
	g_autoptr(GPtrArray) setups = g_ptr_array_new();

	for (; *next < devices->len; ++*next) {
		GPtrArray *more = device_at(devices, *next)->setups;

		if (setups->len && most_bytes(branch, setups->len + more->len) > BYTES_AT_ONCE)
			break;
		g_ptr_array_extend(setups, more, NULL, NULL);
	}
	return read_series(branch, setups, error);
}

/* A thread's function. */
static void *
fit_ahead(void *data)
{
	Device *device = data;

	device->shifts = fit_totals(device->setups);
	make_points_ahead(device->setups);
	return NULL;
}

/* Does all that needs the store, and frees the device's series. */
static bool
finish_device(const Branch *branch, Device *device, GError **error)
{
	for (size_t i = 0; i < device->setups->len; i++) {
		Setup *setup = device->setups->pdata[i];

		if (setup->has_calls && setup->is_whole && !fit_calls(branch, setup, error))
			return false;
	}
	if (!write_series(branch, device->setups, error) ||
	    !write_steps(branch, device->setups, device->shifts, error))
		return false;
	device_release(device);
	return true;
}

/* Fits the totals of @device while the one before it, if any, is finished. */
static bool
fit_beside_previous(const Branch *branch, Device *device, Device *previous, GError **error)
{
	if (!previous || device->setups->len * branch->builds->len < POINTS_FOR_A_THREAD) {
		device->shifts = fit_totals(device->setups);
		return !previous || finish_device(branch, previous, error);
	}

	GThread *fitter = g_thread_new("fitter", fit_ahead, device);
	bool finished = finish_device(branch, previous, error);

	g_thread_join(fitter);
	return finished;
}

static bool
refit_branch(const Branch *branch, GError **error)
{
	g_autoptr(GArray) devices = read_devices(branch, error);
	Device *previous = NULL;

	if (!devices)
		return false;
	for (size_t i = 0, unread = 0; i < devices->len; i++) {
		if (i == unread && !read_more_series(branch, devices, &unread, error))
			return false;
		if (!fit_beside_previous(branch, device_at(devices, i), previous, error))
			return false;
		previous = device_at(devices, i);
	}
	return !previous || finish_device(branch, previous, error);
}

bool
refit_branches(Store *store, const Table *policy, const Table *branches, GError **error)
{
	g_autoptr(Catalogue) catalogue = catalogue_read(store, error);
	g_autoptr(GArray) builds = integers_new();

	if (!catalogue)
		return false;
	for (size_t row = 0; row < branches->rows; row++) {
		g_autoptr(Branch) branch = branch_read(store, policy, catalogue,
						       table_text(branches, row, "branch"), error);

		if (!branch || !refit_branch(branch, error))
			return false;
		for (size_t place = 0; place < branch->builds->len; place++)
			integers_add(builds, build_at(branch, place)->id);
	}
	return correct_tests(store, builds, error);
}
