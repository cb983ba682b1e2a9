/* Fits the series of a device's totals, each with the help of the others. */
#include "fitting.h"

#include "framehouse/siblings.h"

/* The work grows with the square of a family's size, and more siblings than this add little. */
#define LARGEST_FAMILY 64
/*
 * A replay's calls show a change far sooner than its totals, whose steps must be this much plainer.
 */
#define REPLAY_CAUTION 2.5
/* What siblings leave of the noise is smaller, but has longer tails. */
#define LEANING_CAUTION 2.4

static bool
is_noisy_and_positive(const Series *series)
{
	for (size_t i = 0; i < series->values->len; i++)
		if (reals_data(series->values)[i] <= 0)
			return false;
	return series_is_judged(series) && !series->criteria.exact;
}

/* The lower, the better a series says how fast its setup ran. */
static size_t
unfitness_to_lead(const Series *series)
{
	static const char *const preferred[] = { "cpu_cost_ns", "gpu_cost_ns",
						 "frame_time_median_ns", "fps" };
	static const char *const units_of_speed[] = { "ns", "us", "ms", "s", "fps", "/s", NULL };
	size_t place = 0;

	while (place < G_N_ELEMENTS(preferred) && !same_text(series->metric, preferred[place]))
		place++;
	if (place == G_N_ELEMENTS(preferred) &&
	    !g_strv_contains(units_of_speed, series->treatment.metric.unit))
		place++;
	return place;
}

/* NULL if it has no series that could. */
static Series *
choose_lead(const Setup *setup)
{
	Series *lead = NULL;

	for (size_t i = 0; i < setup->series->len; i++) {
		Series *series = setup->series->pdata[i];

		if (!is_noisy_and_positive(series) ||
		    (setup->has_calls && !is_cost_metric(series->metric)))
			continue;
		if (!lead || unfitness_to_lead(series) < unfitness_to_lead(lead))
			lead = series;
	}
	return lead;
}

static double
sign_of_worse(const Series *series)
{
	return series->criteria.better == BETTER_LOWER ? 1 : -1;
}

/* Some series side by side, as siblings.h wants them. */
typedef struct {
	GArray *places; /* of the columns */
	Matrix *values;
} Grid;

static void
grid_release(Grid *grid)
{
	g_array_unref(grid->places);
	g_free(grid->values);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grid, grid_release)

static size_t
column_of_point(const Grid *grid, const Series *series, size_t point)
{
	return integers_count_below(grid->places, integer_at(series->places, point));
}

static Grid
grid_of(Series *const *members, size_t count)
{
	Grid grid = { integers_new() };

	for (size_t i = 0; i < count; i++)
		unite_places(grid.places, members[i]->places);
	grid.values = matrix_new(count, grid.places->len);
	for (size_t i = 0; i < count; i++) {
		const Series *series = members[i];
		double *row = matrix_row(grid.values, i);

		for (size_t column = 0; column < grid.places->len; column++)
			row[column] = NAN;
		for (size_t point = 0; point < series->places->len; point++)
			row[column_of_point(&grid, series, point)] =
				sign_of_worse(series) * log(median_of_point(series, point));
	}
	return grid;
}

static void
lean_on_each_other(Series *const *members, size_t count)
{
	g_auto(Grid) grid = grid_of(members, count);
	g_autoptr(Matrix) shared = shared_noise(grid.values);

	for (size_t i = 0; i < count; i++) {
		Series *series = members[i];
		const double *row = matrix_row(shared, i);

		if (isnan(row[0]))
			continue;
		series->shared = reals_new();
		for (size_t point = 0; point < series->places->len; point++)
			reals_add(series->shared,
				  sign_of_worse(series) *
					  row[column_of_point(&grid, series, point)]);
	}
}

/*
 * The leads are one family, whatever their names, and each other metric is one. A replay has closer
 * siblings in its own calls.
 */
static void
find_shared_noise(const GPtrArray *setups)
{
	g_autoptr(GHashTable) families =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	GHashTableIter each;
	GPtrArray *family;

	for (size_t i = 0; i < setups->len; i++) {
		const Setup *setup = setups->pdata[i];

		for (size_t j = 0; j < setup->series->len && !setup->has_calls; j++) {
			Series *series = setup->series->pdata[j];
			char *key = series->leads ? NULL : (char *)series->metric;

			if (!is_noisy_and_positive(series))
				continue;
			if (!g_hash_table_contains(families, key))
				g_hash_table_insert(families, key, g_ptr_array_new());
			g_ptr_array_add(g_hash_table_lookup(families, key), series);
		}
	}
	g_hash_table_iter_init(&each, families);
	while (g_hash_table_iter_next(&each, NULL, (void **)&family)) {
		size_t parts = (family->len + LARGEST_FAMILY - 1) / LARGEST_FAMILY;

		for (size_t part = 0; part < parts; part++) {
			size_t first = part * family->len / parts,
			       end = (part + 1) * family->len / parts;

			lean_on_each_other((Series *const *)family->pdata + first, end - first);
		}
	}
}

/* Gives each lead that moved along a step. Returns false if those are too few workloads. */
static bool
give_steps(const GPtrArray *leads, const Shift *shift, size_t place)
{
	g_autoptr(GHashTable) workloads = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) moved = g_ptr_array_new();

	for (size_t i = 0; i < leads->len; i++) {
		const Series *lead = leads->pdata[i];

		if (moves_along(reals_data(shift->changes)[i], shift->size)) {
			g_hash_table_add(workloads, (char *)lead->setup->workload);
			g_ptr_array_add(moved, leads->pdata[i]);
		}
	}
	if (g_hash_table_size(workloads) < WORKLOADS_TO_SHIFT)
		return false;
	for (size_t i = 0; i < moved->len; i++) {
		Series *lead = moved->pdata[i];

		if (!lead->given)
			lead->given = integers_new();
		integers_add(lead->given,
			     (int64_t)integers_count_below(lead->places, (int64_t)place));
	}
	return true;
}

static void
find_device_shifts(const GPtrArray *leads, GArray *found)
{
	g_auto(Grid) grid = grid_of((Series *const *)leads->pdata, leads->len);
	g_autoptr(GArray) shifts = find_shifts(grid.values);

	for (size_t i = 0; i < shifts->len; i++) {
		const Shift *shift = &g_array_index(shifts, Shift, i);
		DeviceShift placed = { (size_t)integer_at(grid.places, shift->at),
				       (size_t)integer_at(grid.places, shift->at - 1),
				       shift->size };

		if (give_steps(leads, shift, placed.place))
			g_array_append_val(found, placed);
	}
}

static Fit
fit_alone(const Series *series, const GArray *given)
{
	g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	FitRequest request = { builds, series->criteria.threshold_pct, 1, series->shared, given };

	for (size_t point = 0; point < series->places->len; point++)
		g_ptr_array_add(builds, values_of_point(series, point));
	if (series->criteria.exact)
		return fit_exact_steps(builds);
	if (series->setup->has_calls)
		request.caution = REPLAY_CAUTION;
	else if (series->shared)
		request.caution = LEANING_CAUTION;
	return fit_steps(&request);
}

/* The median of a series' builds from one place up to another, as a logarithm signed for worse. */
static double
level_between(const Series *series, size_t first, size_t end)
{
	g_autoptr(GArray) medians = reals_new();

	for (size_t i = integers_count_below(series->places, (int64_t)first);
	     i < integers_count_below(series->places, (int64_t)end); i++)
		reals_add(medians, median_of_point(series, i));
	return sign_of_worse(series) * log(median_of(medians));
}

/* Whether a step is no more than the lead did over the same builds, without having a step. */
static bool
follows_wandering(const Series *series, size_t index, const Series *lead, const GArray *lead_steps)
{
	const GArray *steps = series->fit.steps;
	const Step *step = &g_array_index(steps, Step, index);
	size_t place = place_of_point(series, step->at);
	size_t first = index > 0 ? place_of_point(series, step[-1].at) : 0;
	size_t end = index + 1 < steps->len ? place_of_point(series, step[1].at) : INT64_MAX;
	double own = sign_of_worse(series) * log(step->after / step->before);

	return !has_step_near(lead_steps, integers_count_below(lead->places, (int64_t)place)) &&
	       moves_along(level_between(lead, place, end) - level_between(lead, first, place),
			   own);
}

/*
 * All of a replay's totals follow the machine's speed, and a dozen of them give chance a dozen
 * tries. So whether all its calls got slower is for its cost alone to say.
 */
static void
drop_echoes(Series *series, const Series *lead, const GArray *lead_steps)
{
	GArray *kept = steps_new();

	for (size_t i = 0; i < series->fit.steps->len; i++)
		if (!follows_wandering(series, i, lead, lead_steps))
			g_array_append_val(kept, g_array_index(series->fit.steps, Step, i));
	g_array_unref(series->fit.steps);
	series->fit.steps = kept;
}

static void
fit_setup(const Setup *setup, const Series *lead)
{
	for (size_t i = 0; i < setup->series->len; i++) {
		Series *series = setup->series->pdata[i];

		series->fit = fit_alone(series, series->given);
	}
	if (!setup->has_calls || !lead)
		return;

	/* Without the device's steps, so that the other series depend on their own setup alone. */
	g_autoptr(GArray) lead_steps = fit_alone(lead, NULL).steps;

	for (size_t i = 0; i < setup->series->len; i++) {
		Series *series = setup->series->pdata[i];

		if (series != lead && is_noisy_and_positive(series))
			drop_echoes(series, lead, lead_steps);
	}
}

GArray *
fit_totals(const GPtrArray *setups)
{
	GArray *shifts = g_array_new(FALSE, FALSE, sizeof(DeviceShift));
	g_autoptr(GPtrArray) leads = g_ptr_array_new();

	for (size_t i = 0; i < setups->len; i++) {
		Series *lead = choose_lead(setups->pdata[i]);

		if (lead) {
			lead->leads = true;
			g_ptr_array_add(leads, lead);
		}
	}
	find_device_shifts(leads, shifts);
	find_shared_noise(setups);
	for (size_t i = 0; i < setups->len; i++)
		fit_setup(setups->pdata[i], choose_lead(setups->pdata[i]));
	return shifts;
}
