/*
 * The series, steps and events of what was rendered. They need no statistics: each build is set
 * against the one before it, and the first of a branch against the build where that starts.
 */
#include "update.h"

#include "framehouse/pictures.h"
#include "framehouse/verdict.h"

#define SERIES_COLUMNS "id setup_id branch metric threshold_pct ignored"
#define POINT_COLUMNS "series_id build_id runs value mean level level_builds"
#define STEP_COLUMNS                                                                               \
	"series_id build_id previous_build_id base_value value clarity undone_build_id event_id rank first_frame"

typedef struct {
	int64_t id; /* 0 for none */
	const char *name, *look;
} PicturedBuild;

typedef struct {
	Store *store;
	int64_t setup;
	const char *branch;
	Treatment treatment;
	int64_t series;
	Table *builds, *events; /* as they are stored */
	Table *points, *steps;	/* as they will be */
	GArray *undoable;	/* the rows of the steps that a return would make good */
} Walk;

static void
walk_release(Walk *walk)
{
	table_free(walk->builds);
	table_free(walk->events);
	table_free(walk->points);
	table_free(walk->steps);
	g_array_unref(walk->undoable);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Walk, walk_release)

static Table *
ask(const Walk *walk, const char *statement, GError **error)
{
	return store_query(walk->store, statement,
			   BIND({ "setup", integer_value(walk->setup) },
				{ "branch", text_value(walk->branch) }),
			   error);
}

/* A return to the picture before a step undoes that step and those since. */
static bool
undo_steps(Walk *walk, int64_t build, const Table *picture, bool *undoes, GError **error)
{
	*undoes = false;
	for (guint i = walk->undoable->len; i-- > 0 && !*undoes;) {
		size_t row = (size_t)integer_at(walk->undoable, i);
		g_autoptr(Table) earlier = picture_of_build(
			walk->store, walk->setup,
			table_integer(walk->steps, row, "previous_build_id"), error);

		if (!earlier)
			return false;
		*undoes = same_picture(earlier, picture);
		if (!*undoes)
			continue;
		for (guint since = i; since < walk->undoable->len; since++)
			table_set(walk->steps, (size_t)integer_at(walk->undoable, since),
				  "undone_build_id", integer_value(build));
		g_array_set_size(walk->undoable, i);
	}
	return true;
}

/* Takes the first stored event whose @column is @text, so that no other step gets it. Else 0. */
static int64_t
take_event(Walk *walk, const char *column, const char *text)
{
	for (size_t row = 0; row < walk->events->rows; row++) {
		int64_t id = table_integer(walk->events, row, "id");

		if (id != ABSENT && same_text(table_text(walk->events, row, column), text)) {
			table_set(walk->events, row, "id", integer_value(ABSENT));
			return id;
		}
	}
	return 0;
}

/* An event follows its picture, however far a bisection moves that. Gives its `state`. */
static Table *
store_event(Walk *walk, const PicturedBuild *before, const PicturedBuild *build,
	    const PictureChange *change, Direction direction, int64_t *id, GError **error)
{
	const char *statement = "track/fit_pictures:update_event";

	*id = take_event(walk, "build", build->name);
	if (!*id)
		*id = take_event(walk, "picture", change->outcome.digits);
	if (!*id) {
		statement = "track/fit_pictures:add_event";
		if (!store_reserve_ids(walk->store, "event", 1, id, error))
			return NULL;
	}
	return store_query(walk->store, statement,
			   BIND({ "id", integer_value(*id) },
				{ "setup", integer_value(walk->setup) },
				{ "branch", text_value(walk->branch) },
				{ "direction", text_value(direction_name(direction)) },
				{ "build", text_value(build->name) },
				{ "previous_build", text_value(before->name) },
				{ "picture", text_value(change->outcome.digits) }),
			   error);
}

static bool
add_step(Walk *walk, const PicturedBuild *before, const PicturedBuild *build, const Table *picture,
	 const PictureChange *change, GError **error)
{
	bool undoes;
	int64_t id;

	if (!undo_steps(walk, build->id, picture, &undoes, error))
		return false;

	g_autoptr(Table) event =
		store_event(walk, before, build, change,
			    undoes ? DIRECTION_BETTER : DIRECTION_WORSE, &id, error);

	if (!event)
		return false;
	/* Once a picture is accepted, going back from it is a change like any other. */
	if (same_text(table_text(event, 0, "state"), "accepted"))
		g_array_set_size(walk->undoable, 0);
	else if (!undoes)
		integers_add(walk->undoable, (int64_t)walk->steps->rows);
	table_add_row(walk->steps,
		      ROW(integer_value(walk->series), integer_value(build->id),
			  integer_value(before->id), real_value(0),
			  real_value((double)change->changed), real_value(1 / LEAST_NOISE),
			  integer_value(ABSENT), integer_value(id), integer_value(1),
			  integer_value(change->first_frame)));
	return true;
}

static bool
compare_builds(Walk *walk, const PicturedBuild *before, const PicturedBuild *build, double *changed,
	       GError **error)
{
	*changed = 0;
	if (!before->id || (build->look && same_text(before->look, build->look)))
		return true;

	g_autoptr(Table) was = picture_of_build(walk->store, walk->setup, before->id, error);
	g_autoptr(Table) is =
		was ? picture_of_build(walk->store, walk->setup, build->id, error) : NULL;

	if (!is)
		return false;

	PictureChange change = compare_pictures(was, is);

	*changed = (double)change.changed;
	return !change.changed || walk->treatment.ignored ||
	       add_step(walk, before, build, is, &change, error);
}

static bool
walk_builds(Walk *walk, GError **error)
{
	g_autoptr(Table) origin =
		store_query(walk->store, "track/fit_pictures:origin",
			    BIND({ "setup", integer_value(walk->setup) },
				 { "build", *table_cell(walk->builds, 0, "build_id") }),
			    error);
	PicturedBuild before = { 0 };

	if (!origin)
		return false;
	if (origin->rows)
		before = (PicturedBuild){ table_integer(origin, 0, "id"),
					  table_text(origin, 0, "build") };
	for (size_t row = 0; row < walk->builds->rows; row++) {
		PicturedBuild build = { table_integer(walk->builds, row, "build_id"),
					table_text(walk->builds, row, "build"),
					table_text(walk->builds, row, "look") };
		double changed;

		if (!compare_builds(walk, &before, &build, &changed, error))
			return false;
		table_add_row(walk->points,
			      ROW(integer_value(walk->series), integer_value(build.id),
				  *table_cell(walk->builds, row, "runs"), real_value(changed),
				  real_value(changed), real_value(0), integer_value(1)));
		before = build;
	}
	return true;
}

static bool
write_walk(Walk *walk, GError **error)
{
	g_autoptr(Table) series = table_new(SERIES_COLUMNS);
	g_autoptr(GHashTable) metrics = g_hash_table_new(g_str_hash, g_str_equal);

	if (!last_series_id(walk->store, &walk->series, error))
		return false;
	walk->series++;
	if (!walk_builds(walk, error))
		return false;
	g_hash_table_add(metrics, (char *)PICTURE_METRIC);
	table_add_row(series, ROW(integer_value(walk->series), integer_value(walk->setup),
				  text_value(walk->branch), text_value(PICTURE_METRIC),
				  real_value(0), integer_value(walk->treatment.ignored)));
	return store_describe_metrics(walk->store, metrics, error) &&
	       store_load_table(walk->store, "series_records", series, error) &&
	       store_load_table(walk->store, "series_points", walk->points, error) &&
	       store_load_table(walk->store, "steps", walk->steps, error);
}

/* The position up to which the builds are those that were fitted before, with as many runs. */
static int64_t
unchanged_until(const Table *builds, const Table *stored)
{
	size_t row = 0;

	while (row < MIN(builds->rows, stored->rows) &&
	       table_integer(builds, row, "build_id") == table_integer(stored, row, "build_id") &&
	       table_integer(builds, row, "runs") == table_integer(stored, row, "runs"))
		row++;
	return row ? table_integer(builds, row - 1, "position") : 0;
}

/* Gives the branches that start from what has changed on this one. */
static Table *
fit_on_branch(Store *store, int64_t setup, const char *branch, Treatment treatment, GError **error)
{
	g_auto(Walk) walk = { store,
			      setup,
			      branch,
			      treatment,
			      .points = table_new(POINT_COLUMNS),
			      .steps = table_new(STEP_COLUMNS),
			      .undoable = integers_new() };
	g_autoptr(Table) points = NULL, series = NULL;

	if (!(walk.builds = ask(&walk, "track/fit_pictures:builds", error)) ||
	    !(walk.events = ask(&walk, "track/fit_pictures:events", error)) ||
	    !(points = ask(&walk, "track/fit_pictures:stored_points", error)) ||
	    !(series = ask(&walk, "track/fit_pictures:stored_series", error)))
		return NULL;

	g_autoptr(GArray) stale = table_integers(series, "id");

	if (!forget_series(store, stale, error) || (walk.builds->rows && !write_walk(&walk, error)))
		return NULL;
	return store_query(
		store, "track/fit_pictures:branches_from",
		BIND({ "setup", integer_value(setup) }, { "branch", text_value(branch) },
		     { "position", integer_value(unchanged_until(walk.builds, points)) }),
		error);
}

static bool
fit_setup(Store *store, const Table *policy, const Table *setups, size_t row, GError **error)
{
	int64_t setup = table_integer(setups, row, "setup_id");
	Treatment treatment = policy_treatment(policy, table_text(setups, row, "device"),
					       table_text(setups, row, "workload"), PICTURE_METRIC,
					       metric_from_name(PICTURE_METRIC));
	g_autoptr(Table) forks =
		fit_on_branch(store, setup, table_text(setups, row, "branch"), treatment, error);

	for (size_t i = 0; forks && i < forks->rows; i++) {
		g_autoptr(Table) fitted = fit_on_branch(
			store, setup, table_text(forks, i, "branch"), treatment, error);

		if (!fitted)
			return false;
	}
	return forks != NULL;
}

bool
refit_pictures(Store *store, const Table *policy, GError **error)
{
	g_autoptr(Table) setups = store_query(store, "track/fit_pictures:setups",
					      BIND({ "mode", text_value(PICTURE_MODE) }), error);

	for (size_t row = 0; setups && row < setups->rows; row++)
		if (!fit_setup(store, policy, setups, row, error))
			return false;
	return setups != NULL;
}
