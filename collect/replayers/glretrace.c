/* apitrace's glretrace, for traces of OpenGL. */
#include "../worker.h"
#include "metrics.h"

#include <inttypes.h>

/* Without this, glretrace leaves out short calls, and which ones differs from run to run. */
#define EVERY_CALL " --min-cpu-time=0"

static const Measure measures[] = {
	{ "benchmark", "benchmark", "-b" },
	{ "frame-times", "frame-times", "--pframe-times" },
	{ "cpu", "cpu", "--pcpu" EVERY_CALL },
	{ "gpu", "gpu", "--pgpu" },
	{ "cpu+gpu", "cpu+gpu", "--pcpu --pgpu" EVERY_CALL },
	{ "merged", "merged", "--pcpu" EVERY_CALL, "--pgpu" },
	{ 0 },
};

static GraphicsApi
api(G_GNUC_UNUSED const TraceFile *trace)
{
	return API_GL;
}

bool
glretrace_list_metrics(Worker *worker, const Task *task, Table *list, GError **error)
{
	g_autofree char *command =
		g_strdup_printf("%s --list-metrics " TRACE_PLACEHOLDER, task->workload->program);
	g_autofree char *output = worker_ask(worker, task, command, error);

	if (output)
		metric_list_add(list, worker->device->name, output);
	return output != NULL;
}

static bool
check_metrics(Worker *worker, const Task *task, GError **error)
{
	g_autoptr(Table) list = NULL;

	for (MetricScope scope = 0; scope < SCOPE_COUNT; scope++) {
		const char *selection = task->recipe->metrics[scope];

		if (!selection)
			continue;
		if (!list) {
			list = metric_list_new();
			if (!glretrace_list_metrics(worker, task, list, error))
				return false;
		}
		if (!metric_selection_check(selection, list, error))
			return false;
	}
	return true;
}

/* Only ChromeOS's glretrace can loop a range of frames. */
static bool
find_loop_switches(Worker *worker, Task *task, GError **error)
{
	const FrameLoop *loop = &task->workload->loop;

	if (!loop->count || takes_pictures(task->recipe))
		return true;
	if (task->workload->program) {
		g_autofree char *help = ask_for_help(worker, task, error);

		if (!help)
			return false;
		task->loops = strstr(help, "--loop-begin") != NULL;
	}
	if (task->loops)
		task->switches = texts_printf(&worker->texts,
					      "--loop-begin=%" PRId64 " --loop-end=%" PRId64
					      " --loop-repeat-cnt=%" PRId64,
					      loop->first, loop->last, loop->count);
	else
		worker_warn_once(
			worker,
			"its glretrace has no --loop-begin and so cannot loop frames; traces are replayed once through");
	return true;
}

static bool
prepare(Worker *worker, Task *task, GError **error)
{
	return check_metrics(worker, task, error) && find_loop_switches(worker, task, error);
}

const Replayer glretrace_replayer = {
	.name = "glretrace",
	.program_key = "glretrace",
	.program = "glretrace",
	.measures = measures,
	.plain_switches = "-b",
	.abilities = CAN_TAKE_PICTURES | CAN_READ_COUNTERS | CAN_LOOP,
	.api = api,
	.prepare = prepare,
};
