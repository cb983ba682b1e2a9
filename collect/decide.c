/* Collects a build, and repeats what the gate finds suspicious until it can tell. */
#include "worker.h"

#include "framehouse/decide.h"

#include <inttypes.h>

/* A round adds so many repetitions, and with fewer the gate would suspect too little. */
#define ROUND 3
/* Without a budget, a setup gets so many rounds. */
#define MOST_ROUNDS 5
/* After so many in turns with its baseline, the gate knows the machine from the build. */
#define ROUNDS_OF_CONTROL INT64_C(2)

typedef struct {
	Collection collection;
	const DecideRequest *request;
	Selection *build;
	int64_t budget; /* what is left of it */
	int64_t rounds, replays;
} Decision;

static void
decision_release(Decision *decision)
{
	collection_release(&decision->collection);
	selection_free(decision->build);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Decision, decision_release)

static const char *
branch_of(const Collection *collection)
{
	return collection->options->branch ? collection->options->branch : DEFAULT_BRANCH;
}

/* The branch that a pinned baseline is on, or will go on. */
static const char *
branch_of_baseline(const Decision *decision)
{
	const Selection *baseline = decision->request->baseline;
	g_autoptr(Table) runs = selection_runs(baseline, NULL);

	if (selection_value(baseline, LABEL_BRANCH))
		return selection_value(baseline, LABEL_BRANCH);
	return runs ? intern(table_text(runs, 0, "branch")) : branch_of(&decision->collection);
}

/* A pinned baseline gets its repetitions too, in turns with the build and before it. */
static bool
add_tasks(Decision *decision, GError **error)
{
	Collection *collection = &decision->collection;
	const Selection *baseline = decision->request->baseline;
	const char *base = baseline ? selection_value(baseline, LABEL_BUILD) : NULL;
	const char *build = collection->options->build;

	if (!build && collection->farm->builds->len)
		return fail(error, ERROR_USAGE,
			    "--until-decided checks one build; name it with --build");
	for (size_t i = 0; i < collection->worker_count; i++) {
		Worker *worker = &collection->workers[i];

		if (!build && !collection->options->build_from && !worker->device->build_command)
			return fail(error, ERROR_USAGE,
				    "--until-decided needs --build or --build-from");
		if (base && build && !same_text(base, build) && worker_can_provide(worker, base))
			worker_add_tasks(worker, branch_of_baseline(decision), &base, 1);
	}
	return collection_add_tasks(collection, error);
}

/* A worker's last task of the first ones is of the build that is checked. */
static bool
select_build(Decision *decision, GError **error)
{
	const Collection *collection = &decision->collection;
	const char *build = NULL;

	for (size_t i = 0; i < collection->worker_count; i++) {
		const Worker *worker = &collection->workers[i];
		const char *its = task_at(worker, worker->tasks->len - 1)->labels.text[LABEL_BUILD];

		if (build && its && its != build)
			return fail(
				error, ERROR_DEVICE,
				"the devices have different builds, %s and %s; check each with --device",
				build, its);
		build = its ? its : build;
	}
	if (!build)
		return fail(error, ERROR_DEVICE, "no device has named its build");
	decision->build = selection_copy(decision->request->narrowing);
	selection_set(decision->build, LABEL_BRANCH, branch_of(collection));
	selection_set(decision->build, LABEL_BUILD, build);
	return true;
}

static Comparison *
check(Decision *decision, GError **error)
{
	Collection *collection = &decision->collection;

	if (!collection_survived(collection, error) || !track_update(collection->store, error))
		return NULL;
	if (g_atomic_int_get(&collection->options->access->stopping)) {
		fail(error, ERROR_DEVICE, INTERRUPTED);
		return NULL;
	}
	if (!decision->build && !select_build(decision, error))
		return NULL;

	g_autoptr(Transaction) snapshot = store_begin_read(collection->store, error);

	return snapshot ? query_check(decision->build, decision->request->baseline,
				      decision->request->pattern, error)
			: NULL;
}

/* A workload's further results are named after it, and come with each of its repetitions. */
static bool
makes_runs_of(Collection *collection, const Task *task, const Compared *row)
{
	g_autofree char *prefix = g_strconcat(task->workload->name, "/", NULL);

	for (Label label = LABEL_VARIANT; label <= LABEL_BUILD; label++)
		if (!same_text(task->labels.text[label], row->labels.text[label]))
			return false;
	if (task->given_up ||
	    !same_text(task->labels.text[LABEL_DEVICE], row->labels.text[LABEL_DEVICE]))
		return false;
	if (g_str_has_prefix(row->labels.text[LABEL_WORKLOAD], prefix))
		return true;
	if (!same_text(task->workload->name, row->labels.text[LABEL_WORKLOAD]))
		return false;

	g_autoptr(Table) runs = task_runs(collection, task);

	return runs && runs->rows && table_integer(runs, 0, "setup_id") == row->setup;
}

/* The task that does for the row's baseline what @own does; NULL if that cannot be run. */
static Task *
baseline_task(Worker *worker, const Task *own, const Compared *row)
{
	if (!own->given_build || !row->base_build || !worker_can_provide(worker, row->base_build) ||
	    !worker_can_provide(worker, own->given_build))
		return NULL;
	for (size_t i = 0; i < worker->tasks->len; i++) {
		Task *task = task_at(worker, i);

		if (task->recipe == own->recipe && task->variant == own->variant &&
		    task->given_build == row->base_build)
			return task->given_up ? NULL : task;
	}
	return worker_add_like(worker, own, row->base_branch, row->base_build);
}

/* What fails on the first few runs is run again, so that bad luck fails no build. */
static bool
can_more_runs_help(const Decision *decision, const Compared *row, bool has_baseline)
{
	int64_t beyond_first = row->runs - MAX(decision->collection.farm->repetitions, ROUND);

	if (row->doubt == DOUBT_FEW_RUNS)
		return true;
	/* More pictures may show that a frame varies by itself. */
	if (row->criteria.exact)
		return row->first_frame != ABSENT && beyond_first <= 0;
	if (has_baseline)
		return beyond_first < ROUNDS_OF_CONTROL * ROUND;
	return row->verdict == VERDICT_WORSE && beyond_first <= 0;
}

static void
want_round(Decision *decision, Worker *worker, Task *own, Task *base)
{
	int64_t sides = base ? 2 : 1, repetitions = MIN(ROUND, decision->budget / sides);

	if (!repetitions || own->wanted)
		return;
	own->wanted = repetitions;
	if (base)
		base->wanted = repetitions;
	worker->total += sides * repetitions;
	decision->budget -= sides * repetitions;
	decision->replays += sides * repetitions;
	worker_tell(worker, NEWS_NOTE, "%s is suspicious; running it %" PRId64 " more time%s%s%s",
		    own->title, repetitions, plural(repetitions), base ? ", in turns with " : "",
		    base ? base->given_build : "");
}

static void
plan_for_row(Decision *decision, Worker *worker, const Compared *row)
{
	for (size_t i = 0; i < worker->tasks->len; i++) {
		Task *own = task_at(worker, i);

		if (!makes_runs_of(&decision->collection, own, row))
			continue;

		Task *base = baseline_task(worker, own, row);

		if (can_more_runs_help(decision, row, base != NULL))
			want_round(decision, worker, own, base);
	}
}

/* Whether the build fails whatever more runs show. */
static bool
is_settled(const Decision *decision, const Comparison *check)
{
	for (size_t i = 0; i < check->rows->len; i++) {
		const Compared *row = compared_at(check, i);

		if (row->verdict > VERDICT_WORSE ||
		    (row->verdict == VERDICT_WORSE && !can_more_runs_help(decision, row, true)))
			return true;
	}
	return false;
}

/* The most pressing rows come first, and so get the budget. Returns false if nothing is to run. */
static bool
plan_round(Decision *decision, const Comparison *check)
{
	Collection *collection = &decision->collection;
	int64_t before = decision->replays;

	if (is_settled(decision, check) ||
	    (decision->request->budget == ABSENT && decision->rounds == MOST_ROUNDS))
		return false;
	for (size_t i = 0; i < check->rows->len; i++) {
		const Compared *row = compared_at(check, i);

		for (size_t j = 0; j < collection->worker_count; j++)
			if (looks_worse(row))
				plan_for_row(decision, &collection->workers[j], row);
	}
	return decision->replays > before;
}

static void
note_effort(const Decision *decision, Comparison *check)
{
	bool could_go_on = false;

	for (size_t i = 0; i < check->rows->len; i++)
		could_go_on |= compared_at(check, i)->doubt == DOUBT_FEW_RUNS;
	if (decision->replays)
		table_note(check->remarks, "what was suspicious got %" PRId64 " more replay%s",
			   decision->replays, plural(decision->replays));
	if (could_go_on && check_outcome(check) == CHECK_UNDECIDED)
		table_note(check->remarks, "it stopped undecided; the same command runs more");
}

Comparison *
collect_until_decided(const Farm *farm, Store *store, const CollectOptions *options,
		      const DecideRequest *request, GError **error)
{
	g_auto(Decision) decision = {
		.request = request,
		.budget = request->budget == ABSENT ? INT64_MAX : request->budget,
	};
	g_autoptr(GRegex) checked_early = pattern_new(request->pattern, error);

	decision.collection.least_repetitions = ROUND;
	if (!checked_early || !collection_init(&decision.collection, farm, store, options, error) ||
	    !add_tasks(&decision, error) || !collection_store_traces(&decision.collection, error))
		return NULL;
	collection_work(&decision.collection, worker_collect);

	Comparison *result = check(&decision, error);

	for (; result && plan_round(&decision, result); decision.rounds++) {
		comparison_free(result);
		collection_work(&decision.collection, worker_replay_wanted);
		result = check(&decision, error);
	}
	if (result)
		note_effort(&decision, result);
	return result;
}
