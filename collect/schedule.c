/* What one device has to do, and in which order. */
#include "worker.h"

#include "framehouse/bisection.h"

/* The second shows which frames vary by themselves. */
#define PICTURE_REPETITIONS 2

static int64_t
repetitions_wanted(const Collection *collection, const Task *task)
{
	int64_t configured = MAX(collection->farm->repetitions, collection->least_repetitions);

	if (takes_pictures(task->recipe))
		return MAX(PICTURE_REPETITIONS - task->stored, 0);
	return MAX(configured - task->stored, 0) + collection->options->more;
}

bool
worker_survey(Worker *worker)
{
	Collection *collection = worker->collection;

	worker->total = 0;
	for (size_t i = 0; i < worker->tasks->len; i++) {
		Task *task = task_at(worker, i);
		g_autoptr(Table) runs = task_runs(collection, task);

		if (!runs)
			return false;
		task->stored = (int64_t)runs->rows;
		task->wanted = repetitions_wanted(collection, task);
		worker->total += task->wanted;
	}
	return true;
}

static bool
ask_build(Worker *worker, Task *task, GError **error)
{
	const char *tag = worker->collection->options->build_from;
	const char *command = worker->device->build_command;

	if (tag) {
		if (!task_describe(worker, task, error))
			return false;
		task->labels.text[LABEL_BUILD] = intern(tags_get(task->tags, tag));
		return task->labels.text[LABEL_BUILD] ||
		       fail(error, ERROR_DEVICE, "it has no tag '%s' to take the build from", tag);
	}

	g_autofree char *output = worker_ask(worker, NULL, command, error);

	if (!output)
		return false;
	if (!*g_strstrip(output) || strchr(output, '\n'))
		return fail(error, ERROR_DEVICE, "'%s' must print the build, on one line", command);
	for (size_t i = 0; i < worker->tasks->len; i++)
		if (!task_at(worker, i)->given_build)
			task_at(worker, i)->labels.text[LABEL_BUILD] = intern(output);
	return true;
}

static void
tell_why_stopped(Worker *worker, const GError *error)
{
	worker_disconnect(worker);
	worker_show(worker, "stopped");
	if (error && !worker_is_stopping(worker))
		worker_tell(worker, NEWS_FAILURE, "%s", error->message);
}

static bool
find_builds(Worker *worker)
{
	g_autoptr(GError) error = NULL;

	for (size_t i = 0; i < worker->tasks->len; i++) {
		Task *task = task_at(worker, i);

		if (!task->labels.text[LABEL_BUILD] &&
		    !(worker_connect(worker, &error) && ask_build(worker, task, &error))) {
			tell_why_stopped(worker, error);
			return false;
		}
	}
	return true;
}

static void
give_up(Worker *worker, Task *task)
{
	worker->total -= task->wanted;
	task->wanted = 0;
	task->given_up = true;
}

/* Returns false if the device is given up. */
static bool
take_turn(Worker *worker, Task *task)
{
	g_autoptr(GError) error = NULL;

	switch (repeat_task(worker, task, true, &error)) {
	case ATTEMPT_DONE:
	case ATTEMPT_FAILED:
		task->wanted--;
		break;
	case ATTEMPT_NOT_BUILT:
		for (size_t i = 0; i < worker->tasks->len; i++)
			if (task_at(worker, i)->given_build == task->given_build)
				give_up(worker, task_at(worker, i));
		break;
	case ATTEMPT_IMPOSSIBLE:
		worker_tell(worker, NEWS_FAILURE, "%s: %s", task->title, error->message);
		give_up(worker, task);
		break;
	case ATTEMPT_DEVICE_LOST:
		for (size_t i = 0; i < worker->tasks->len; i++)
			task_at(worker, i)->given_up = true;
		tell_why_stopped(worker, error);
		return false;
	}
	return true;
}

/*
 * The tasks of a workload take turns, so that a device that drifts does so for all of them. Some
 * passes go backwards, so that a device with a rhythm favours none.
 */
static bool
interleave(Worker *worker, const Workload *workload)
{
	size_t tasks = worker->tasks->len;
	bool more = true;

	for (size_t pass = 0; more; pass++) {
		more = false;
		for (size_t i = 0; i < tasks; i++) {
			Task *task = task_at(worker, is_turn_of_second(pass) ? tasks - 1 - i : i);

			if (task->workload != workload || !task->wanted || task->given_up)
				continue;
			if (!take_turn(worker, task))
				return false;
			more = true;
		}
	}
	return true;
}

void
worker_replay_wanted(Worker *worker)
{
	const GArray *workloads = worker->device->workloads;

	for (size_t i = 0; i < workloads->len; i++)
		if (!interleave(worker, &g_array_index(workloads, Workload, i)))
			return;
	worker_disconnect(worker);
	worker_show(worker, "done");
}

void
worker_collect(Worker *worker)
{
	if (find_builds(worker) && worker_survey(worker))
		worker_replay_wanted(worker);
}
