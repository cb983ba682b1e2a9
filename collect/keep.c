/* The files of a replay that are kept on this machine, beside the warehouse. */
#include "worker.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define COPY_SIZE ((size_t)1 << 30)

/* As Harvest names them, so that `ingest` understands the folder. */
static int
create_file(const Task *task, const Replay *replay, const char *folder, const char *suffix,
	    char **path)
{
	g_autofree char *time = g_date_time_format(replay->started, "%Y%m%d-%H%M%S");
	g_autofree char *workload = g_strdelimit(g_strdup(task->workload->name), "/", '-');
	g_autofree char *ending = g_strdelimit(g_strdup(suffix), "/", '-');

	if (g_mkdir_with_parents(folder, 0777) != 0)
		return -1;
	for (int copy = 1;; copy++) {
		g_autofree char *number = copy > 1 ? g_strdup_printf(".%d", copy) : g_strdup("");

		g_free(*path);
		*path = g_strdup_printf("%s/%s.%s%s%s", folder, workload, time, number, ending);

		int file = open(*path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

		if (file >= 0 || errno != EEXIST)
			return file;
	}
}

char *
keep_file(Worker *worker, const Task *task, const Replay *replay, int content, const char *folder,
	  const char *suffix)
{
	g_autofree char *path = NULL;
	int file = create_file(task, replay, folder, suffix, &path);
	gssize count = -1;
	off_t done = 0;

	while (file >= 0 && (count = sendfile(file, content, &done, COPY_SIZE)) > 0)
		continue;
	if (count < 0)
		worker_tell(worker, NEWS_FAILURE, "cannot keep a file in %s: %s", folder,
			    g_strerror(errno));
	if (file >= 0)
		close(file);
	if (file >= 0 && count < 0)
		unlink(path);
	return count < 0 ? NULL : g_steal_pointer(&path);
}

void
open_gpuvis(Worker *worker, const char *trace, const char *counters)
{
	g_autofree char *absolute = g_canonicalize_filename(trace, NULL);
	g_autofree char *beside = counters ? g_canonicalize_filename(counters, NULL) : NULL;
	g_autoptr(GError) cause = NULL;

	if (!g_str_has_suffix(trace, ".dat"))
		worker_warn_once(
			worker,
			"gpuvis needs a trace.dat, which only trace-cmd on the device can make");
	else if (!g_spawn_async(NULL, (char *[]){ (char *)"gpuvis", absolute, beside, NULL }, NULL,
				G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
					G_SPAWN_STDERR_TO_DEV_NULL,
				NULL, NULL, NULL, &cause))
		worker_warn_once(worker, "cannot open gpuvis: %s", cause->message);
}
