/* Derives the series of some setups again from their runs: points, noise and steps. */
#include "fitting.h"

#include "framehouse/history.h"

/* Setups are read and written in batches, to bound both memory and the number of statements. */
#define SETUPS_IN_BATCH 50

#define LEVEL_BUILDS 12

#define SERIES_COLUMNS                                                                             \
	"id setup_id branch metric threshold_pct ignored run_noise build_noise freedom"
#define POINT_COLUMNS                                                                              \
	"series_id build_id runs value mean deviation level level_builds base_build_id low_pct high_pct p_value"
#define STEP_COLUMNS                                                                               \
	"series_id build_id previous_build_id base_value value clarity undone_build_id event_id"

typedef struct {
	int64_t setup;
	const char *metric; /* interned */
	size_t place;
	double value;
} Reading;

typedef struct {
	Store *store;
	const char *branch;
	Table *policy;
	GHashTable *metrics; /* interned name -> Metric */
	GArray *builds;	     /* PlacedBuild, in order */
	GHashTable *places;  /* a build's id -> its place in @builds, plus one */
	int64_t last_series;

	/* Of the batch. */
	Table *series, *points;
	GArray *setups; /* SetupSteps */
} Refit;

static void
setup_steps_release(void *data)
{
	g_array_unref(((SetupSteps *)data)->places);
	g_array_unref(((SetupSteps *)data)->steps);
}

static void
release_batch(Refit *refit)
{
	g_clear_pointer(&refit->series, table_free);
	g_clear_pointer(&refit->points, table_free);
	g_clear_pointer(&refit->setups, g_array_unref);
}

static void
refit_release(Refit *refit)
{
	release_batch(refit);
	table_free(refit->policy);
	g_hash_table_unref(refit->metrics);
	g_array_unref(refit->builds);
	g_hash_table_unref(refit->places);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Refit, refit_release)

static bool
read_context(Refit *refit, GError **error)
{
	g_autoptr(Table) builds = store_query(refit->store, "schema/series/refit:placed_builds",
					      BIND({ "branch", text_value(refit->branch) }), error);
	g_autoptr(Table) metrics =
		builds ? store_query(refit->store, "schema/series/refit:metrics", NULL, error)
		       : NULL;

	for (size_t row = 0; builds && row < builds->rows; row++) {
		PlacedBuild build = { table_integer(builds, row, "id"),
				      intern(table_text(builds, row, "build")) };

		g_array_append_val(refit->builds, build);
		g_hash_table_insert(refit->places, GSIZE_TO_POINTER(build.id),
				    GSIZE_TO_POINTER(row + 1));
	}
	for (size_t row = 0; metrics && row < metrics->rows; row++) {
		Metric metric = metric_of_row(metrics, row);

		g_hash_table_insert(refit->metrics,
				    (char *)intern(table_text(metrics, row, "name")),
				    g_memdup2(&metric, sizeof(metric)));
	}
	return metrics && (refit->policy = store_policy(refit->store, error));
}

static int
compare_readings(const void *a, const void *b)
{
	const Reading *x = a, *y = b;

	if (x->setup != y->setup)
		return x->setup < y->setup ? -1 : 1;
	if (x->metric != y->metric)
		return strcmp(x->metric, y->metric);
	if (x->place != y->place)
		return x->place < y->place ? -1 : 1;
	return (x->value > y->value) - (x->value < y->value);
}

static bool
read_values(const Refit *refit, const Parameter *batch, GArray *readings, GError **error)
{
	g_autoptr(Cursor) cursor =
		store_stream(refit->store, "schema/series/refit:values", batch, error);

	while (cursor && cursor_next(cursor)) {
		size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(
			refit->places, GSIZE_TO_POINTER(value_integer(&cursor->row[1]))));
		Reading reading = { value_integer(&cursor->row[0]),
				    intern(value_text(&cursor->row[2])), place - 1,
				    value_real(&cursor->row[3]) };

		if (place)
			g_array_append_val(readings, reading);
	}
	g_array_sort(readings, compare_readings);
	return cursor && cursor_finish(cursor, error);
}

static int64_t
build_at(const Refit *refit, const GArray *places, size_t point)
{
	return g_array_index(refit->builds, PlacedBuild, integer_at(places, point)).id;
}

static double
trailing_level(const GArray *means, size_t builds)
{
	g_autoptr(GArray) latest = reals_new();

	g_array_append_vals(latest, reals_data(means) + means->len - builds, (guint)builds);
	return median_of(latest);
}

static void
add_points(Refit *refit, const GPtrArray *builds, const GArray *places, const Fit *fit, bool tested)
{
	g_autoptr(GArray) means = reals_new();
	size_t segment_start = 0, next_step = 0;
	Estimate previous = { 0 };

	for (size_t i = 0; i < builds->len; i++) {
		Estimate estimate = estimate_of(builds->pdata[i], fit->noise);
		Difference change = { .low_pct = NAN, .high_pct = NAN, .p_value = NAN };

		if (i > 0 && tested)
			change = difference_between(&previous, &estimate);
		if (next_step < fit->steps->len &&
		    g_array_index(fit->steps, Step, next_step).at == i)
			segment_start = g_array_index(fit->steps, Step, next_step++).at;
		reals_add(means, estimate.mean);

		size_t level_builds = MIN(i + 1 - segment_start, LEVEL_BUILDS);

		table_add_row(refit->points,
			      ROW(integer_value(refit->last_series),
				  integer_value(build_at(refit, places, i)),
				  integer_value(estimate.runs),
				  real_value(quantile_of_sorted(builds->pdata[i], 0.5)),
				  real_value(estimate.mean), real_value(estimate.deviation),
				  real_value(trailing_level(means, level_builds)),
				  integer_value((int64_t)level_builds),
				  integer_value(i ? build_at(refit, places, i - 1) : ABSENT),
				  real_value(change.low_pct), real_value(change.high_pct),
				  real_value(change.p_value)));
		previous = estimate;
	}
}

static void
add_steps(const Refit *refit, SetupSteps *setup, const GArray *places, const GArray *steps,
	  const char *better)
{
	for (size_t i = 0; i < steps->len; i++) {
		const Step *step = &g_array_index(steps, Step, i);
		FoundStep found = {
			.series = refit->last_series,
			.step = *step,
			.place = (size_t)integer_at(places, step->at),
			.previous_place = (size_t)integer_at(places, step->at - 1),
			.undone_build =
				step->undone_at ? build_at(refit, places, step->undone_at) : ABSENT,
			.direction = (step->after > step->before) == same_text(better, "lower")
					     ? "worse"
					     : "better",
		};

		g_array_append_val(setup->steps, found);
	}
}

/* Fits the series that starts at @reading, and returns the reading after it. */
static const Reading *
fit_one(Refit *refit, const Table *setups, size_t row, const Reading *reading, const Reading *end)
{
	SetupSteps *setup = &g_array_index(refit->setups, SetupSteps, refit->setups->len - 1);
	const char *name = reading->metric;
	g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	g_autoptr(GArray) places = integers_new();

	for (; reading < end && reading->setup == setup->setup && reading->metric == name;
	     reading++) {
		if (!places->len || (size_t)integer_at(places, places->len - 1) != reading->place) {
			integers_add(places, (int64_t)reading->place);
			g_ptr_array_add(builds, reals_new());
		}
		reals_add(builds->pdata[builds->len - 1], reading->value);
	}

	const Metric *metric = g_hash_table_lookup(refit->metrics, name);
	Treatment treatment = policy_treatment(refit->policy, table_text(setups, row, "device"),
					       table_text(setups, row, "workload"), name,
					       metric ? *metric : metric_from_name(name));
	bool exact = treatment.metric.exact && !mode_is_filtered(table_text(setups, row, "mode"));
	bool judged = !same_text(treatment.metric.better, "neither");
	Fit fit = exact ? fit_exact_steps(builds) : fit_steps(builds, treatment.threshold_pct);

	table_add_row(refit->series,
		      ROW(integer_value(++refit->last_series), integer_value(setup->setup),
			  text_value(refit->branch), text_value(name),
			  real_value(treatment.threshold_pct), integer_value(treatment.ignored),
			  real_value(fit.noise.of_runs), real_value(fit.noise.of_builds),
			  real_value(fit.noise.freedom)));
	add_points(refit, builds, places, &fit, judged && !exact);
	if (judged && !treatment.ignored)
		add_steps(refit, setup, places, fit.steps, treatment.metric.better);
	if (places->len > setup->places->len)
		g_array_append_vals(g_array_set_size(setup->places, 0), places->data, places->len);
	g_array_unref(fit.steps);
	return reading;
}

static bool
forget_series(Refit *refit, const Parameter *batch, GError **error)
{
	g_autoptr(Table) old =
		store_query(refit->store, "schema/series/refit:series_ids", batch, error);
	g_autoptr(GArray) ids = old ? table_integers(old, "id") : NULL;
	const Parameter *series = BIND({ "series", integer_list_value(ids) });

	if (ids && ids->len &&
	    !(store_execute(refit->store, "schema/series/refit:forget_steps", series, error) &&
	      store_execute(refit->store, "schema/series/refit:forget_points", series, error) &&
	      store_execute(refit->store, "schema/series/refit:forget_series", series, error)))
		return false;
	return ids && store_query_integer(refit->store, "schema/series/refit:last_series_id", NULL,
					  &refit->last_series, error);
}

static bool
write_steps(const Refit *refit, GError **error)
{
	g_autoptr(Table) steps = table_new(STEP_COLUMNS);

	for (size_t i = 0; i < refit->setups->len; i++) {
		const GArray *of_setup = g_array_index(refit->setups, SetupSteps, i).steps;

		for (size_t j = 0; j < of_setup->len; j++) {
			const FoundStep *found = &g_array_index(of_setup, FoundStep, j);

			table_add_row(steps,
				      ROW(integer_value(found->series),
					  integer_value(g_array_index(refit->builds, PlacedBuild,
								      found->place)
								.id),
					  integer_value(g_array_index(refit->builds, PlacedBuild,
								      found->previous_place)
								.id),
					  real_value(found->step.before),
					  real_value(found->step.after),
					  real_value(found->step.clarity),
					  integer_value(found->undone_build),
					  integer_value(found->event)));
		}
	}
	return store_load_table(refit->store, "steps", steps, error);
}

static bool
refit_batch(Refit *refit, const GArray *ids, GError **error)
{
	const Parameter *batch = BIND({ "setups", integer_list_value(ids) },
				      { "branch", text_value(refit->branch) });
	g_autoptr(Table) setups =
		store_query(refit->store, "schema/series/refit:setups", batch, error);
	g_autoptr(GArray) readings = g_array_sized_new(FALSE, FALSE, sizeof(Reading), 1);

	if (!setups || !forget_series(refit, batch, error) ||
	    (refit->builds->len && !read_values(refit, batch, readings, error)))
		return false;
	release_batch(refit);
	refit->series = table_new(SERIES_COLUMNS);
	refit->points = table_new(POINT_COLUMNS);
	refit->setups = g_array_new(FALSE, FALSE, sizeof(SetupSteps));
	g_array_set_clear_func(refit->setups, setup_steps_release);

	const Reading *reading = &g_array_index(readings, Reading, 0),
		      *end = reading + readings->len;

	for (size_t row = 0; row < setups->rows; row++) {
		SetupSteps setup = { table_integer(setups, row, "id"), integers_new(),
				     g_array_new(FALSE, FALSE, sizeof(FoundStep)) };

		g_array_append_val(refit->setups, setup);
		while (reading < end && reading->setup == setup.setup)
			reading = fit_one(refit, setups, row, reading, end);
	}
	return store_load_table(refit->store, "series_records", refit->series, error) &&
	       store_load_table(refit->store, "series_points", refit->points, error) &&
	       assign_events(refit->store, refit->branch, refit->builds, refit->setups, error) &&
	       write_steps(refit, error);
}

static GArray *
setups_of_branch(Store *store, const char *branch, GError **error)
{
	g_autoptr(Table) all = store_query(store, "schema/series/refit:setups_of_branch",
					   BIND({ "branch", text_value(branch) }), error);

	return all ? table_integers(all, "setup_id") : NULL;
}

bool
refit_series(Store *store, const char *branch, GArray *setups, GError **error)
{
	g_autoptr(GArray) ids =
		setups ? g_array_ref(setups) : setups_of_branch(store, branch, error);
	g_auto(Refit) refit = {
		.store = store,
		.branch = branch,
		.metrics = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.builds = g_array_new(FALSE, FALSE, sizeof(PlacedBuild)),
		.places = g_hash_table_new(NULL, NULL),
	};

	if (!ids || !read_context(&refit, error))
		return false;
	for (guint first = 0; first < ids->len; first += SETUPS_IN_BATCH) {
		g_autoptr(GArray) batch = integers_new();

		g_array_append_vals(batch, &g_array_index(ids, int64_t, first),
				    MIN(ids->len - first, SETUPS_IN_BATCH));
		if (!refit_batch(&refit, batch, error))
			return false;
	}
	return true;
}
