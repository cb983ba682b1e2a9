/* Stores fitted series: their noise, and a point for each build. */
#include "fitting.h"

/* A row that waits to be stored takes 300 bytes. */
#define POINTS_AT_ONCE 8192

#define SERIES_COLUMNS                                                                             \
	"id setup_id branch metric threshold_pct ignored run_noise build_noise freedom leads function program clock phase shader"
#define POINT_COLUMNS                                                                              \
	"series_id build_id runs value mean deviation level level_builds base_build_id low_pct high_pct p_value verdict"

typedef struct {
	const Branch *branch;
	int64_t last_id;
	Table *series, *points;
	GHashTable *call_metrics; /* the set of their names */
} Rows;

static void
rows_release(Rows *rows)
{
	table_free(rows->series);
	table_free(rows->points);
	g_hash_table_unref(rows->call_metrics);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_release)

static int64_t
build_of_point(const Rows *rows, const Series *series, size_t point)
{
	return build_at(rows->branch, place_of_point(series, point))->id;
}

static void
add_points(Rows *rows, const Series *series, const GArray *restarts)
{
	g_autofree Point *made = NULL;
	const Point *points = series->points;

	if (!points) {
		made = points_of(series, restarts);
		points = made;
	}
	for (size_t i = 0; i < series->places->len; i++) {
		const Point *point = &points[i];

		table_add_row(rows->points,
			      ROW(integer_value(rows->last_id),
				  integer_value(build_of_point(rows, series, i)),
				  integer_value((int64_t)runs_of_point(series, i)),
				  real_value(median_of_point(series, i)), real_value(point->mean),
				  real_value(point->deviation), real_value(point->level),
				  integer_value(point->level_builds),
				  integer_value(i ? build_of_point(rows, series, i - 1) : ABSENT),
				  real_value(point->low_pct), real_value(point->high_pct),
				  real_value(point->p_value),
				  text_value(verdict_name(point->verdict))));
	}
}

static void
add_steps(const Rows *rows, const Series *series, GArray *found)
{
	for (size_t i = 0; i < series->fit.steps->len; i++) {
		const Step *step = &g_array_index(series->fit.steps, Step, i);
		FoundStep row = {
			.series = series->kept_id ? series->kept_id : rows->last_id,
			.culprit = series->culprit,
			.exact = series->criteria.exact,
			.leads = series->leads,
			.direction =
				direction_of(step->after - step->before, series->criteria.better),
			.place = place_of_point(series, step->at),
			.previous_place = place_of_point(series, step->at - 1),
			.before = step->before,
			.after = step->after,
			.clarity = step->clarity,
			.share_pct = 100 * (step->after - step->before) / series->whole_ns,
			.p_value = series->culprit.function ? step->p_value : NAN,
			.undone_build = step->undone_at
						? build_of_point(rows, series, step->undone_at)
						: ABSENT,
		};

		g_array_append_val(found, row);
	}
}

static void
add_record(Rows *rows, const Setup *setup, const Series *series)
{
	const Noise *noise = &series->fit.noise;

	rows->last_id++;
	table_add_row(rows->series,
		      ROW(integer_value(rows->last_id), integer_value(setup->id),
			  text_value(rows->branch->name), text_value(series->metric),
			  real_value(series->treatment.threshold_pct),
			  integer_value(series->treatment.ignored), real_value(noise->of_runs),
			  real_value(noise->of_builds), real_value(noise->freedom),
			  integer_value(series->leads), text_value(NULL), integer_value(ABSENT),
			  text_value(NULL), text_value(NULL), text_value(NULL)));
	culprit_set_cells(&series->culprit, rows->series, rows->series->rows - 1);
	if (series->culprit.function)
		g_hash_table_add(rows->call_metrics, (char *)series->metric);
}

static bool
store_points(Rows *rows, GError **error)
{
	g_autoptr(Table) points = rows->points;

	rows->points = table_new(POINT_COLUMNS);
	return store_load_table(rows->branch->store, "series_points", points, error);
}

static bool
add_series(Rows *rows, Setup *setup, const Series *series, const GArray *restarts, GError **error)
{
	if (!series->kept_id) {
		add_record(rows, setup, series);
		add_points(rows, series, restarts);
	}
	if (series_is_judged(series))
		add_steps(rows, series, setup->steps);
	return rows->points->rows < POINTS_AT_ONCE || store_points(rows, error);
}

static bool
forget_of_series(Store *store, const char *statement, const GArray *ids, GError **error)
{
	return !ids->len ||
	       store_execute(store, statement, BIND({ "series", integer_list_value(ids) }), error);
}

bool
forget_series(Store *store, const GArray *series, GError **error)
{
	return forget_of_series(store, "track/write_series:forget_series", series, error) &&
	       forget_of_series(store, "track/write_series:forget_points", series, error) &&
	       forget_of_series(store, "track/write_series:forget_steps", series, error);
}

bool
last_series_id(Store *store, int64_t *id, GError **error)
{
	return store_query_integer(store, "track/write_series:last_id", NULL, id, error);
}

/* A series that is kept loses its steps all the same, since their sizes and events may change. */
static bool
clear_away_stored(const Branch *branch, const GPtrArray *setups, GError **error)
{
	g_autoptr(GArray) kept = integers_new(), stale = integers_new();

	return sort_out_stored_series(branch, setups, kept, stale, error) &&
	       forget_series(branch->store, stale, error) &&
	       forget_of_series(branch->store, "track/write_series:forget_steps", kept, error);
}

/* The steps of the series that stay are taken out as well, because their events may change. */
static bool
take_stored_steps(const Branch *branch, Setup *setup, GError **error)
{
	const Parameter *which =
		BIND({ "setup", integer_value(setup->id) }, { "branch", text_value(branch->name) });
	g_autoptr(Table) rows =
		store_query(branch->store, "track/write_series:steps_of_setup", which, error);

	if (!rows)
		return false;
	for (size_t row = 0; row < rows->rows; row++) {
		FoundStep step = {
			.series = table_integer(rows, row, "series_id"),
			.culprit = culprit_of_row(rows, row),
			.exact = criteria_for(metric_of_row(rows, row), setup->mode, 0).exact,
			.direction = direction_from_name(table_text(rows, row, "direction")),
			.place = place_of_id(branch, table_integer(rows, row, "build_id")),
			.previous_place =
				place_of_id(branch, table_integer(rows, row, "previous_build_id")),
			.before = table_real(rows, row, "base_value"),
			.after = table_real(rows, row, "value"),
			.clarity = table_real(rows, row, "clarity"),
			.share_pct = table_real(rows, row, "share_pct"),
			.p_value = table_real(rows, row, "p_value"),
			.undone_build = table_integer(rows, row, "undone_build_id"),
		};

		g_array_append_val(setup->steps, step);
	}

	g_autoptr(GArray) series = table_integers(rows, "series_id");

	return forget_of_series(branch->store, "track/write_series:forget_steps", series, error);
}

/*
 * A step in calls may move a total by too little to be a step there, and still starts a new level.
 */
static GArray *
places_of_call_steps(const Setup *setup)
{
	GArray *places = integers_new();

	for (size_t i = 0; i < setup->steps->len; i++)
		if (g_array_index(setup->steps, FoundStep, i).culprit.function)
			integers_add(places,
				     (int64_t)g_array_index(setup->steps, FoundStep, i).place);
	integers_make_set(places);
	return places;
}

static bool
write_setup(Rows *rows, Setup *setup, GError **error)
{
	if (!setup->is_whole && !take_stored_steps(rows->branch, setup, error))
		return false;
	for (size_t i = 0; i < setup->series->len; i++) {
		const Series *series = setup->series->pdata[i];

		if (series->culprit.function && !add_series(rows, setup, series, NULL, error))
			return false;
	}

	g_autoptr(GArray) restarts = places_of_call_steps(setup);

	for (size_t i = 0; i < setup->series->len; i++) {
		const Series *series = setup->series->pdata[i];

		if (!series->culprit.function && !add_series(rows, setup, series, restarts, error))
			return false;
	}
	return true;
}

bool
write_series(const Branch *branch, GPtrArray *setups, GError **error)
{
	g_auto(Rows) rows = { branch, 0, table_new(SERIES_COLUMNS), table_new(POINT_COLUMNS),
			      g_hash_table_new(NULL, NULL) };

	if (!clear_away_stored(branch, setups, error) ||
	    !last_series_id(branch->store, &rows.last_id, error))
		return false;
	for (size_t i = 0; i < setups->len; i++)
		if (!write_setup(&rows, setups->pdata[i], error))
			return false;
	if (g_hash_table_size(rows.call_metrics) &&
	    !store_describe_metrics(branch->store, rows.call_metrics, error))
		return false;
	return store_load_table(branch->store, "series_records", rows.series, error) &&
	       store_points(&rows, error);
}
