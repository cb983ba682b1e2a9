/* Puts a build on a device, with the configuration's command. */
#include "worker.h"

#include "framehouse/collected.h"

#include <inttypes.h>

/* As for "git bisect run". */
#define SKIP_STATUS "125"

bool
worker_can_provide(const Worker *worker, const char *build)
{
	return worker->device->deploy || farm_find_build(worker->collection->farm, build);
}

static Job *
run_deploy(Worker *worker, Link *here, const char *build, GError **error)
{
	const Device *device = worker->device;
	int64_t limit_ns = device->deploy_timeout_ns;
	g_autofree char *folder = g_canonicalize_filename(worker->collection->farm->folder, NULL);
	g_auto(Texts) texts = { 0 };
	const char *command = texts_printf(&texts, "%s%scd %s || exit\n%s",
					   shell_export(&texts, "FRAMEHOUSE_BUILD", build),
					   shell_export(&texts, "FRAMEHOUSE_DEVICE", device->name),
					   shell_word(&texts, folder), device->deploy);
	g_autoptr(Job) job = launch(here, &(Launch){ command, limit_ns }, error);

	if (!job || !job_await(job, "finished", limit_ns ? limit_ns : NO_LIMIT, error))
		return NULL;
	return g_steal_pointer(&job);
}

/* A run keeps the command's output. That of a skipped build is set aside, as it is no fault. */
static Attempt
record_failure(Worker *worker, Task *task, const Job *job, const char *failure)
{
	bool skipped = same_text(tags_get(job_facts(job), "status"), SKIP_STATUS);
	g_autofree char *problem = g_strconcat("deploy: ", failure, NULL);
	g_autoptr(GPtrArray) runs = runs_new();
	Run *run = undeployed_run(worker, task, job, problem);

	run->excluded = skipped;
	tags_set(&run->tags, DEPLOY_TAG, skipped ? DEPLOY_SKIPPED : "failed");
	g_ptr_array_add(runs, run);
	if (!store_replay(worker->collection, runs))
		return ATTEMPT_DEVICE_LOST;
	task->failed += !skipped;
	worker_tell(worker, skipped ? NEWS_WARNING : NEWS_FAILURE,
		    "%s %s: %s; `framehouse show %" PRId64 "` has the output", task->given_build,
		    skipped ? "is skipped" : "could not be deployed", failure, run->id);
	return ATTEMPT_NOT_BUILT;
}

Attempt
worker_deploy(Worker *worker, Task *task, GError **error)
{
	const char *build = task->given_build;

	if (!worker->device->deploy || !build || build == worker->deployed)
		return ATTEMPT_DONE;
	worker->deployed = NULL;
	worker_show(worker, "deploying %s", build);

	g_autoptr(Link) here = local_link_open(worker->collection->options->access);
	g_autoptr(Job) job = run_deploy(worker, here, build, error);

	if (!job)
		return ATTEMPT_DEVICE_LOST;

	g_autofree char *failure = failure_of(job, worker->device->deploy_timeout_ns);

	if (failure)
		return record_failure(worker, task, job, failure);
	worker->deployed = build;
	/* A build may be a whole system, which the device restarts into. */
	worker_check_connection(worker);
	return ATTEMPT_DONE;
}
