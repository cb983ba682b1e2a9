/* A device's own series is the median of its workloads', and its steps are those of the machine. */
#include "segments.h"

#include "framehouse/siblings.h"

/* Workloads differ in how much they feel the machine. */
#define LEAST_SHARE_OF_TYPICAL (1 / 3.0)
#define MOST_TIMES_TYPICAL 2.5
#define LEAST_SHARE_MOVING 0.75
/* A false shift is a false step in every series. */
#define CAUTION 1.3
/* A shift is sized on at most so many builds on each side. */
#define SIDE_BUILDS 8

bool
moves_along(double own, double typical)
{
	return own / typical >= LEAST_SHARE_OF_TYPICAL;
}

bool
is_within_shift(double own, double noise, double shift)
{
	return own <= MOST_TIMES_TYPICAL * fabs(shift) + 2 * fmax(noise, 0);
}

double
common_change(const GArray *changes)
{
	g_autoptr(GArray) known = reals_new();
	size_t moving = 0;

	for (size_t i = 0; i < changes->len; i++)
		if (!isnan(reals_data(changes)[i]))
			reals_add(known, reals_data(changes)[i]);

	double typical = median_of(known);

	for (size_t i = 0; i < known->len; i++)
		moving += typical != 0 && moves_along(reals_data(known)[i], typical);
	if (moving < WORKLOADS_TO_SHIFT || (double)moving < LEAST_SHARE_MOVING * known->len)
		return 0;
	return typical;
}

/* The device's value in each build that has enough series, whose columns are added to @columns. */
static GArray *
device_series(const Matrix *series, GArray *columns)
{
	g_autoptr(Matrix) centred = matrix_new(series->rows, series->columns);
	GArray *device = reals_new();

	for (size_t row = 0; row < series->rows; row++) {
		g_autoptr(GArray) values = matrix_row_values(series, row);
		double median = median_of(values);

		for (size_t column = 0; column < series->columns; column++)
			matrix_row(centred, row)[column] = matrix_row(series, row)[column] - median;
	}
	for (size_t column = 0; column < series->columns; column++) {
		g_autoptr(GArray) values = matrix_column_values(centred, column);

		if (values->len < WORKLOADS_TO_SHIFT)
			continue;
		reals_add(device, median_of(values));
		integers_add(columns, (int64_t)column);
	}
	return device;
}

static double
median_between(const double *values, const GArray *columns, size_t first, size_t end)
{
	g_autoptr(GArray) known = reals_new();

	for (size_t i = first; i < end; i++)
		if (!isnan(values[integer_at(columns, i)]))
			reals_add(known, values[integer_at(columns, i)]);
	return known->len >= SHORTEST_SEGMENT ? median_of(known) : NAN;
}

static Shift
measure_shift(const Matrix *series, const GArray *columns, const GArray *segments, size_t segment)
{
	size_t at = segment_start(segments, segment);
	size_t first = at - MIN(segment_length(segments, segment - 1), SIDE_BUILDS);
	size_t end = at + MIN(segment_length(segments, segment), SIDE_BUILDS);
	Shift shift = { .at = (size_t)integer_at(columns, at), .changes = reals_new() };

	for (size_t row = 0; row < series->rows; row++)
		reals_add(shift.changes,
			  median_between(matrix_row(series, row), columns, at, end) -
				  median_between(matrix_row(series, row), columns, first, at));
	shift.size = common_change(shift.changes);
	return shift;
}

static void
shift_release(void *shift)
{
	g_array_unref(((Shift *)shift)->changes);
}

GArray *
find_shifts(const Matrix *series)
{
	GArray *shifts = g_array_new(FALSE, FALSE, sizeof(Shift));
	g_autoptr(GArray) columns = integers_new();
	g_autoptr(GArray) device = device_series(series, columns);
	double noise;

	g_array_set_clear_func(shifts, shift_release);
	if (!device->len)
		return shifts;

	g_autoptr(GArray) segments = find_segments(device, LEAST_NOISE, CAUTION, &noise);

	for (size_t segment = 1; segment < segment_count(segments); segment++) {
		Shift shift = measure_shift(series, columns, segments, segment);

		if (shift.size != 0)
			g_array_append_val(shifts, shift);
		else
			shift_release(&shift);
	}
	return shifts;
}
