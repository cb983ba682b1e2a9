/* Any one part of a whole warehouse, by its name: a kind, and up to three numbers. */
#include "framehouse/report.h"

#include "report.h"

#include "framehouse/history.h"

#include <inttypes.h>

#define NEWEST_RUNS 1000
#define MOST_NUMBERS 3
#define SHADER_PREFIX "shader-"

typedef struct {
	Parts *parts;
	Selection *scope;
	int64_t numbers[MOST_NUMBERS];
} Request;

/* The row that the first number names. The statement is named for what that is. */
static Table *
find(const Request *request, const char *statement, GError **error)
{
	g_autoptr(Table) found = scope_query(request->scope, statement, request->numbers[0], error);

	if (found && !found->rows) {
		fail(error, ERROR_USAGE, "there is no %s %" PRId64, strchr(statement, ':') + 1,
		     request->numbers[0]);
		return NULL;
	}
	return g_steal_pointer(&found);
}

static bool
give_catalogue(Request *request, GError **error)
{
	return add_catalogue(request->parts, request->scope, NULL, error);
}

static bool
give_regressions(Request *request, GError **error)
{
	return add_regressions(request->parts, request->scope, request->numbers[0], error);
}

/* Unless the first number is 0. */
static bool
narrow_to_build(Request *request, GError **error)
{
	if (!request->numbers[0])
		return true;

	g_autoptr(Table) build = find(request, "present/report/live:build", error);

	if (!build)
		return false;
	selection_set(request->scope, LABEL_BRANCH, table_text(build, 0, "branch"));
	selection_set(request->scope, LABEL_BUILD, table_text(build, 0, "build"));
	return true;
}

static bool
give_matrix(Request *request, GError **error)
{
	return narrow_to_build(request, error) && add_matrix(request->parts, request->scope, error);
}

static bool
give_run_list(Request *request, GError **error)
{
	int64_t limit = request->numbers[0] ? 0 : NEWEST_RUNS;

	return narrow_to_build(request, error) &&
	       part_take_table(request->parts, "runs", list_runs(request->scope, limit, error));
}

static bool
give_series_list(Request *request, GError **error)
{
	return add_series_list(request->parts, request->scope, error);
}

static bool
give_bisection_list(Request *request, GError **error)
{
	return add_bisection_list(request->parts, request->scope, error);
}

static bool
give_from_bundle(Request *request, const char *const *statements, GError **error)
{
	g_autoptr(Bundle) bundle =
		bundle_read(request->scope, statements, request->numbers[0], error);

	if (bundle)
		add_from_bundle(request->parts, bundle, request->numbers[0]);
	return bundle != NULL;
}

static bool
narrow_to_setup(Request *request, GError **error)
{
	g_autoptr(Table) setup = find(request, "present/report/live:setup", error);

	request->scope->setups = integers_of_one(request->numbers[0]);
	return setup != NULL;
}

/* Its measurements are many, and a view needs only those of one run or one series. */
static bool
give_setup(Request *request, GError **error)
{
	static const char *const statements[] = { "present/report/bundles:runs", NULL };

	return narrow_to_setup(request, error) && give_from_bundle(request, statements, error);
}

static bool
give_measurements(Request *request, GError **error)
{
	int64_t run = request->numbers[0], series = request->numbers[1];
	const char *statement = run ? "present/report/live:measurements_of_run"
				    : "present/report/live:measurements_of_series";

	return part_take_table(request->parts, "measurements",
			       scope_query(request->scope, statement, run ? run : series, error));
}

static bool
give_history(Request *request, GError **error)
{
	return narrow_to_setup(request, error) &&
	       give_from_bundle(request, history_statements, error);
}

static bool
give_bisection(Request *request, GError **error)
{
	g_autoptr(Table) found = find(request, "present/report/live:bisection", error);

	return found && give_from_bundle(request, bisection_statements, error);
}

static bool
give_event(Request *request, GError **error)
{
	Store *store = request->scope->store;
	int64_t id = request->numbers[0];
	g_autoptr(Table) event = query_event(store, id, error);
	g_autoptr(Bundle) steps =
		event ? bundle_read(request->scope, event_statements, id, error) : NULL;

	return steps && add_event(request->parts, store, event, 0, steps, error);
}

static bool
give_run(Request *request, GError **error)
{
	g_autoptr(Table) run = find(request, "present/report/live:run", error);
	g_auto(RunBatch) batch = { request->scope->store, run };

	return run && add_run(request->parts, &batch, 0, error);
}

static bool
give_frame(Request *request, GError **error)
{
	g_autoptr(Table) found = find(request, "present/report/live:run", error);
	const Selection run = { .store = request->scope->store, .run = request->numbers[0] };

	return found &&
	       add_frame(request->parts, &run, request->numbers[1], request->numbers[2], error);
}

static bool
give_comparison(Request *request, GError **error)
{
	Store *store = request->scope->store;
	g_autoptr(Table) pair =
		store_query(store, "present/report/live:pair",
			    BIND({ "setup", integer_value(request->numbers[0]) },
				 { "base_build", integer_value(request->numbers[1]) },
				 { "build", integer_value(request->numbers[2]) }),
			    error);
	g_auto(PairBatch) batch = { store, pair };

	if (pair && !pair->rows)
		return fail(error, ERROR_USAGE, "there is no such setup or build");
	return pair && add_comparison(request->parts, &batch, 0, error);
}

typedef struct {
	const char *name;
	size_t numbers;
	bool (*give)(Request *request, GError **error);
} Kind;

static const Kind kinds[] = {
	{ "warehouse", 0, give_catalogue },
	{ "regressions", 1, give_regressions },
	{ "matrix", 1, give_matrix },
	{ "runs", 1, give_run_list },
	{ "series", 0, give_series_list },
	{ "setup", 1, give_setup },
	{ "measurements", 2, give_measurements },
	{ "history", 1, give_history },
	{ "event", 1, give_event },
	{ "bisections", 0, give_bisection_list },
	{ "bisection", 1, give_bisection },
	{ "run", 1, give_run },
	{ "frame", 3, give_frame },
	{ "compare", 3, give_comparison },
};

static bool
is_of_kind(char **words, const Kind *kind, int64_t *numbers)
{
	if (!same_text(words[0], kind->name) || g_strv_length(words) != kind->numbers + 1)
		return false;
	for (size_t i = 0; i < kind->numbers; i++)
		if (!parse_integer(words[i + 1], &numbers[i]))
			return false;
	return true;
}

static bool
give(Request *request, const char *name, GError **error)
{
	if (g_str_has_prefix(name, SHADER_PREFIX))
		return add_shader(request->parts, request->scope, name + strlen(SHADER_PREFIX),
				  error);

	g_auto(GStrv) words = g_strsplit(name, "-", -1);

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (is_of_kind(words, &kinds[i], request->numbers))
			return kinds[i].give(request, error);
	return fail(error, ERROR_USAGE, "the report has no such part");
}

GString *
report_part(Store *store, const char *name, GError **error)
{
	g_autoptr(Selection) scope = selection_new(store);
	g_auto(Parts) parts = parts_new();

	g_string_append_c(parts.json, '{');
	if (!give(&(Request){ &parts, scope }, name, error))
		return NULL;
	return g_string_append_c(g_steal_pointer(&parts.json), '}');
}
