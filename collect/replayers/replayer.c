#include "../worker.h"

#define MAGIC_SIZE 4

/* glretrace gets the rest: it reads several containers, and says best what is wrong with one. */
static const Replayer *const known_by_magic[] = { &gfxrecon_replayer, &renderdoc_replayer };

const Replayer *
replayer_of_trace(const char *path)
{
	g_autofree char *start = trace_file_start(path, MAGIC_SIZE);

	for (size_t i = 0; i < G_N_ELEMENTS(known_by_magic); i++)
		if (same_text(start, known_by_magic[i]->magic))
			return known_by_magic[i];
	return &glretrace_replayer;
}

char *
ask_for_help(Worker *worker, const Task *task, GError **error)
{
	const char *program = task->workload->program;
	g_autofree char *command =
		g_strdup_printf("command -v %s >/dev/null && %s --help 2>&1; :", program, program);

	return worker_ask(worker, task, command, error);
}
