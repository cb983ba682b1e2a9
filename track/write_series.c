/* Stores fitted series: their noise, and a point for each build. */
#include "fitting.h"

/* A level is the median of at most so many builds, and so follows slow drift. */
#define LEVEL_BUILDS 12

#define SERIES_COLUMNS                                                                             \
	"id setup_id branch metric threshold_pct ignored run_noise build_noise freedom"
#define POINT_COLUMNS                                                                              \
	"series_id build_id runs value mean deviation level level_builds base_build_id low_pct high_pct p_value verdict"

typedef struct {
	const Branch *branch;
	int64_t last_id;
	Table *series, *points;
} Rows;

static int64_t
build_of_point(const Rows *rows, const Series *series, size_t point)
{
	return build_at(rows->branch, place_of_point(series, point))->id;
}

static double
trailing_level(const GArray *means, size_t builds)
{
	g_autoptr(GArray) latest = reals_slice(means, means->len - builds, means->len);

	return median_of(latest);
}

static void
add_points(Rows *rows, const Series *series)
{
	const GArray *steps = series->fit.steps;
	g_autoptr(GArray) means = reals_new();
	size_t segment_start = 0, next_step = 0;
	Estimate previous = { 0 };

	for (size_t i = 0; i < series->builds->len; i++) {
		Estimate estimate = estimate_of(series->builds->pdata[i], series->fit.noise);
		Difference change = plain_difference(NAN, NAN);
		Verdict verdict = VERDICT_NONE;

		if (i > 0 && series_is_judged(series)) {
			change = test_difference(&series->criteria, &previous, &estimate);
			verdict = verdict_of(&series->criteria, &change, 1);
		}
		if (next_step < steps->len && g_array_index(steps, Step, next_step).at == i) {
			segment_start = i;
			next_step++;
		}
		reals_add(means, estimate.mean);

		size_t level_builds = MIN(i + 1 - segment_start, LEVEL_BUILDS);

		table_add_row(rows->points,
			      ROW(integer_value(rows->last_id),
				  integer_value(build_of_point(rows, series, i)),
				  integer_value(estimate.runs),
				  real_value(quantile_of_sorted(series->builds->pdata[i], 0.5)),
				  real_value(estimate.mean), real_value(estimate.deviation),
				  real_value(trailing_level(means, level_builds)),
				  integer_value((int64_t)level_builds),
				  integer_value(i ? build_of_point(rows, series, i - 1) : ABSENT),
				  real_value(change.low_pct), real_value(change.high_pct),
				  real_value(change.p_value), text_value(verdict_name(verdict))));
		previous = estimate;
	}
}

static void
add_steps(const Rows *rows, const Series *series, GArray *found)
{
	for (size_t i = 0; i < series->fit.steps->len; i++) {
		const Step *step = &g_array_index(series->fit.steps, Step, i);
		FoundStep row = {
			.series = rows->last_id,
			.direction =
				direction_of(step->after - step->before, series->criteria.better),
			.place = place_of_point(series, step->at),
			.previous_place = place_of_point(series, step->at - 1),
			.before = step->before,
			.after = step->after,
			.clarity = step->clarity,
			.undone_build = step->undone_at
						? build_of_point(rows, series, step->undone_at)
						: ABSENT,
		};

		g_array_append_val(found, row);
	}
}

static void
add_series(Rows *rows, Setup *setup, const Series *series)
{
	const Noise *noise = &series->fit.noise;

	rows->last_id++;
	table_add_row(rows->series,
		      ROW(integer_value(rows->last_id), integer_value(setup->id),
			  text_value(rows->branch->name), text_value(series->metric),
			  real_value(series->treatment.threshold_pct),
			  integer_value(series->treatment.ignored), real_value(noise->of_runs),
			  real_value(noise->of_builds), real_value(noise->freedom)));
	add_points(rows, series);
	if (series_is_judged(series))
		add_steps(rows, series, setup->steps);
}

static bool
forget_series(const Branch *branch, const GPtrArray *setups, GError **error)
{
	g_autoptr(GArray) setup_ids = integers_new();

	for (size_t i = 0; i < setups->len; i++)
		integers_add(setup_ids, ((const Setup *)setups->pdata[i])->id);

	g_autoptr(Table) old = store_query(branch->store, "track/write_series:forget_series",
					   BIND({ "setups", integer_list_value(setup_ids) },
						{ "branch", text_value(branch->name) }),
					   error);

	if (!old)
		return false;

	g_autoptr(GArray) ids = table_integers(old, "id");
	const Parameter *which = BIND({ "series", integer_list_value(ids) });

	return store_execute(branch->store, "track/write_series:forget_steps", which, error) &&
	       store_execute(branch->store, "track/write_series:forget_points", which, error);
}

bool
write_series(const Branch *branch, GPtrArray *setups, GError **error)
{
	g_autoptr(Table) series = table_new(SERIES_COLUMNS), points = table_new(POINT_COLUMNS);
	Rows rows = { branch, 0, series, points };

	if (!forget_series(branch, setups, error) ||
	    !store_query_integer(branch->store, "track/write_series:last_id", NULL, &rows.last_id,
				 error))
		return false;
	for (size_t i = 0; i < setups->len; i++) {
		Setup *setup = setups->pdata[i];

		for (size_t j = 0; j < setup->series->len; j++)
			add_series(&rows, setup, setup->series->pdata[j]);
	}
	return store_load_table(branch->store, "series_records", series, error) &&
	       store_load_table(branch->store, "series_points", points, error);
}
