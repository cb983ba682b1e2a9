/* One repetition of a task, from deploying its build to storing its run. */
#include "worker.h"

#include <inttypes.h>

#define NAP_US 50000

/* Each kind is told once, though its figures differ from replay to replay. */
static void
pass_on_warnings(Worker *worker, const Task *task, const Run *run)
{
	const Capture *primary = run_primary(run);
	g_autoptr(GPtrArray) warnings = run_warnings(run, &worker->diagnosed);
	g_autofree char *own_name = g_strconcat(worker->device->name, ": ", NULL);
	g_autofree char *primary_name = g_strconcat(primary->name, ": ", NULL);

	if (holds_unread_output(primary) &&
	    g_hash_table_add(worker->warned, g_strdup(task->workload->name)))
		worker_tell(worker, NEWS_WARNING,
			    "%s: its output is in no known format, so only its time is measured, "
			    "whether it worked or not; `framehouse show %" PRId64
			    "` has the output",
			    task->title, run->id);
	for (size_t i = 0; i < warnings->len; i++) {
		const char *warning = warnings->pdata[i];

		/* Those are the output itself, which is too long for a message. */
		if (holds_unread_output(primary) && g_str_has_prefix(warning, primary_name))
			continue;
		if (g_str_has_prefix(warning, own_name))
			warning += strlen(own_name);
		worker_warn_once(worker, "%s", warning);
	}
}

static void
announce(Worker *worker, const Task *task, const Run *run)
{
	double fps = capture_measurement(run_primary(run), "fps");
	double gpu_ns = capture_measurement(run_primary(run), "gpu_total_ns");

	if (!isnan(fps))
		worker_tell(worker, NEWS_NOTE, "%s: run %" PRId64 ", %.6g fps", task->title,
			    run->id, fps);
	else if (!isnan(gpu_ns))
		worker_tell(worker, NEWS_NOTE, "%s: run %" PRId64 ", %.4g ms on the GPU",
			    task->title, run->id, gpu_ns / 1e6);
	else
		worker_tell(worker, NEWS_NOTE, "%s: run %" PRId64, task->title, run->id);
}

static GPtrArray *
run_pass(Worker *worker, const Task *task, const char *command, GError **error)
{
	g_auto(Replay) replay = { 0 };

	worker_show(worker, "running %s", task->title);
	if (!replay_perform(worker, task, command, &replay, error) ||
	    !replay_check_driver(worker, task, &replay, error))
		return NULL;

	/* What the user cut short has not failed. */
	if (replay.error && worker_is_stopping(worker)) {
		g_propagate_error(error, g_steal_pointer(&replay.error));
		return NULL;
	}
	worker_show(worker, "reading %s", task->title);
	return replay_runs(worker, task, &replay);
}

static bool
succeeded(const GPtrArray *runs)
{
	return runs && run_primary(runs->pdata[0])->status == STATUS_COMPLETE;
}

static GPtrArray *
run_passes(Worker *worker, const Task *task, GError **error)
{
	g_autoptr(GPtrArray) first = run_pass(worker, task, task->recipe->command, error);

	if (!task->recipe->gpu_command || !succeeded(first))
		return g_steal_pointer(&first);

	g_autoptr(GPtrArray) second = run_pass(worker, task, task->recipe->gpu_command, error);

	return succeeded(second) ? merge_passes(worker, task, first->pdata[0], second->pdata[0])
				 : g_steal_pointer(&second);
}

static void
pause_between(Worker *worker)
{
	int64_t pause_us = worker->done ? worker->collection->farm->pause_ns / 1000 : 0;
	int64_t until_us = g_get_monotonic_time() + pause_us;

	while (g_get_monotonic_time() < until_us && !worker_is_stopping(worker)) {
		worker_show(worker, "pausing");
		g_usleep(NAP_US);
	}
}

/* After a fault it may have restarted, and lost what was put on it. */
static void
distrust_device(Worker *worker)
{
	worker_forget_driver(worker);
	worker->deployed = NULL;
}

static Attempt
store_and_tell(Worker *worker, Task *task, GPtrArray *runs, bool announces)
{
	const Run *run = runs->pdata[0];

	if (!store_replay(worker->collection, runs))
		return ATTEMPT_DEVICE_LOST;
	worker->done++;
	if (!succeeded(runs)) {
		task->failed++;
		worker_tell(worker, NEWS_FAILURE, "%s: run %" PRId64 " failed: %s", task->title,
			    run->id, run_primary(run)->problem);
		distrust_device(worker);
		return ATTEMPT_FAILED;
	}
	if (announces)
		announce(worker, task, run);
	pass_on_warnings(worker, task, run);
	return ATTEMPT_DONE;
}

/*
 * A replay that loses the connection is stored as failed, and the next one connects again. The
 * device is given up only when not even a new connection can start a replay.
 */
Attempt
repeat_task(Worker *worker, Task *task, bool announces, GError **error)
{
	Attempt deployment = worker_deploy(worker, task, error);

	if (deployment != ATTEMPT_DONE)
		return deployment;

	g_autoptr(GError) obstacle = NULL;
	bool was_connected = worker_is_connected(worker);

	pause_between(worker);
	if (worker_is_stopping(worker) || !worker_connect(worker, error))
		return ATTEMPT_DEVICE_LOST;

	g_autoptr(GPtrArray) runs =
		task_prepare(worker, task, &obstacle) ? run_passes(worker, task, &obstacle) : NULL;

	if (runs)
		return store_and_tell(worker, task, runs, announces);
	if (was_connected && !worker_is_connected(worker)) {
		distrust_device(worker);
		return repeat_task(worker, task, announces, error);
	}

	bool lost = worker_is_stopping(worker) || !worker_is_connected(worker);

	g_propagate_error(error, g_steal_pointer(&obstacle));
	return lost ? ATTEMPT_DEVICE_LOST : ATTEMPT_IMPOSSIBLE;
}
