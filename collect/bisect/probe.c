/* Runs commits in one setup, and reads what is stored of them. */
#include "bisect.h"

#include "framehouse/collected.h"

/* Of the runs from before it began, older ones are not read: time grows by the cube of their
 * number. */
#define MOST_RUNS 500
#define CRASHES_TO_SKIP 2

Probe *
probe_new(const Bisection *bisection, Worker *worker, const Task *model)
{
	Probe *probe = g_new(Probe, 1);

	*probe = (Probe){
		worker,
		model,
		.tasks = g_hash_table_new(NULL, NULL),
		.runs = integers_new(),
		.commits = integers_new(),
		.good_runs = integers_new(),
		.bad_runs = integers_new(),
		.set_aside = g_array_new(FALSE, FALSE, sizeof(Culprit)),
		.skipped = g_new0(bool, bisection->builds->len),
	};
	return probe;
}

void
probe_free(Probe *probe)
{
	g_hash_table_unref(probe->tasks);
	g_array_unref(probe->runs);
	g_array_unref(probe->commits);
	g_array_unref(probe->good_runs);
	g_array_unref(probe->bad_runs);
	g_array_unref(probe->set_aside);
	g_free(probe->skipped);
	g_free(probe);
}

Task *
probe_task(const Bisection *bisection, Probe *probe, size_t commit)
{
	if (!g_hash_table_contains(probe->tasks, GSIZE_TO_POINTER(commit)))
		g_hash_table_insert(
			probe->tasks, GSIZE_TO_POINTER(commit),
			worker_add_like(probe->worker, probe->model,
					table_text(bisection->commits, commit, "branch"),
					name_of_commit(bisection, commit)));
	return g_hash_table_lookup(probe->tasks, GSIZE_TO_POINTER(commit));
}

static Table *
stored_runs(const Bisection *bisection, const Task *model, GError **error)
{
	const char *const *labels = model->labels.text;

	return store_query(bisection->collection.store, "collect/bisect/bisect:runs",
			   BIND({ "device", text_value(labels[LABEL_DEVICE]) },
				{ "workload", text_value(labels[LABEL_WORKLOAD]) },
				{ "workload_version", text_value(labels[LABEL_WORKLOAD_VERSION]) },
				{ "variant", text_value(labels[LABEL_VARIANT]) },
				{ "builds", text_list_value(bisection->builds) },
				{ "recipe", text_value(model->name) },
				{ "recipe_tag", text_value(RECIPE_TAG) },
				{ "deploy_tag", text_value(DEPLOY_TAG) },
				{ "skipped", text_value(DEPLOY_SKIPPED) },
				{ "environment_tag", text_value(ENVIRONMENT_TAG) },
				{ "most", integer_value(MOST_RUNS + bisection->replays) }),
			   error);
}

/* A deploy that failed may have been the network's fault, so a later bisection tries it again. */
bool
probe_read(Bisection *bisection, Probe *probe, GError **error)
{
	g_autoptr(Table) runs = stored_runs(bisection, probe->model, error);
	g_autofree int *crashes = g_new0(int, bisection->builds->len);

	if (!runs)
		return false;
	g_array_set_size(probe->runs, 0);
	g_array_set_size(probe->commits, 0);
	for (size_t row = runs->rows; row--;) {
		size_t commit = GPOINTER_TO_SIZE(
			g_hash_table_lookup(bisection->places, table_text(runs, row, "build")));
		const char *deploy = table_text(runs, row, "deploy");
		const char *environment = table_text(runs, row, "environment_hash");

		if (deploy) {
			probe->skipped[commit] |= same_text(deploy, DEPLOY_SKIPPED);
			continue;
		}
		if (!same_text(environment, probe_task(bisection, probe, commit)->environment_hash))
			continue;
		if (status_from_name(table_text(runs, row, "status")) != STATUS_COMPLETE) {
			probe->skipped[commit] |= ++crashes[commit] >= CRASHES_TO_SKIP;
			continue;
		}
		integers_add(probe->runs, table_integer(runs, row, "id"));
		integers_add(probe->commits, (int64_t)commit);
	}
	return true;
}

GArray *
probe_runs_of(const Probe *probe, size_t commit)
{
	GArray *runs = integers_new();

	for (size_t i = 0; i < probe->runs->len; i++)
		if (integer_at(probe->commits, i) == (int64_t)commit)
			integers_add(runs, integer_at(probe->runs, i));
	return runs;
}

void
probe_fix_ends(const Bisection *bisection, Probe *probe)
{
	g_array_unref(probe->good_runs);
	g_array_unref(probe->bad_runs);
	probe->good_runs = probe_runs_of(probe, 0);
	probe->bad_runs = probe_runs_of(probe, bad_end(bisection));
}

GArray *
probe_signals(const Bisection *bisection, const Probe *probe, GError **error)
{
	const Task *model = probe->model;

	return read_signals(&(SignalSource){ bisection->collection.store, bisection->policy,
					     model->labels.text[LABEL_DEVICE],
					     model->labels.text[LABEL_WORKLOAD],
					     takes_pictures(model->recipe), probe->runs,
					     probe->commits, probe->good_runs, probe->bad_runs,
					     probe->set_aside },
			    error);
}

Attempt
probe_replay(Bisection *bisection, Probe *probe, size_t commit, GError **error)
{
	Collection *collection = &bisection->collection;
	Task *task = probe_task(bisection, probe, commit);
	g_autoptr(GError) obstacle = NULL;
	Attempt attempt = repeat_task(probe->worker, task, false, &obstacle);

	if (!collection_survived(collection, error))
		return ATTEMPT_DEVICE_LOST;
	if (attempt == ATTEMPT_IMPOSSIBLE || attempt == ATTEMPT_DEVICE_LOST) {
		if (obstacle && !worker_is_stopping(probe->worker))
			fail(error, ERROR_DEVICE, "%s: %s: %s", probe->worker->device->name,
			     task->title, obstacle->message);
		else
			fail(error, ERROR_DEVICE, INTERRUPTED);
		return ATTEMPT_DEVICE_LOST;
	}
	bisection->replays += attempt != ATTEMPT_NOT_BUILT;
	probe->skipped[commit] |= attempt == ATTEMPT_NOT_BUILT;
	/* Fitting also applies the policy's warm-up, without which old and new runs would differ.
	 */
	if (!track_update(collection->store, error) || !probe_read(bisection, probe, error))
		return ATTEMPT_DEVICE_LOST;
	return attempt;
}
