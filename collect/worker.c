/* A device's connection, and the commands that run on it. */
#include "worker.h"

#include "replayers/instruments.h"

#define LONGEST_ANSWER ((size_t)16 << 20)
#define LONGEST_REMARK 300

void
worker_tell(const Worker *worker, NewsKind kind, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	collection_tell(worker->collection, kind, "%s: %s", worker->device->name, text);
}

void
worker_warn_once(Worker *worker, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (g_hash_table_add(worker->warned, g_strdup(text)))
		worker_tell(worker, NEWS_WARNING, "%s", text);
}

void
worker_show(Worker *worker, const char *format, ...)
{
	const CollectObserver *observer = &worker->collection->options->observer;
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	g_autofree char *activity = g_strdup_printf("%" G_GINT64_FORMAT "/%" G_GINT64_FORMAT "  %s",
						    worker->done, worker->total, text);
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker =
		g_mutex_locker_new(&worker->collection->observer_lock);

	if (!same_text(activity, worker->activity))
		observer->progress(worker->device->name, activity, observer->data);
	g_free(worker->activity);
	worker->activity = g_steal_pointer(&activity);
}

bool
worker_is_stopping(const Worker *worker)
{
	return g_atomic_int_get(&worker->collection->options->access->stopping);
}

bool
worker_is_connected(const Worker *worker)
{
	return worker->link && !worker->link->lost &&
	       !(worker->host_link && worker->host_link->lost);
}

void
worker_disconnect(Worker *worker)
{
	worker_unstage(worker);
	g_clear_pointer(&worker->link, link_free);
	g_clear_pointer(&worker->host_link, link_free);
}

static bool
open_links(Worker *worker, GError **error)
{
	const Device *device = worker->device;
	const Address *via = device->via.host ? &device->via : NULL;
	Access *access = worker->collection->options->access;

	worker->link = device->address.host ? ssh_link_open(&device->address, via, access, error)
					    : local_link_open(access);
	if (!worker->link)
		return false;
	worker->link->exports = device->exports;

	/* A guest's kernel capture is taken on its host, whose kernel has the GPU's driver. */
	if (!via || !worker->collection->farm->kernel.wanted)
		return true;
	worker->host_link = ssh_link_open(via, NULL, access, error);
	return worker->host_link != NULL;
}

static bool
describe(Worker *worker, GError **error)
{
	g_autoptr(Job) job = job_run(worker->link, "describe", NULL, 0, error);

	if (!job)
		return false;
	g_clear_pointer(&worker->description, g_array_unref);
	tags_set_all(&worker->description, job_facts(job));
	tags_set_all(&worker->description, worker->device->tags);
	return true;
}

bool
worker_connect(Worker *worker, GError **error)
{
	if (worker_is_connected(worker))
		return true;
	worker_disconnect(worker);
	worker_forget_driver(worker);
	worker_show(worker, "connecting");
	if (open_links(worker, error) && describe(worker, error))
		return true;
	worker_disconnect(worker);
	return false;
}

void
worker_check_connection(Worker *worker)
{
	if (worker_is_connected(worker) && !describe(worker, NULL))
		worker_disconnect(worker);
}

/* A placeholder becomes a variable, so that no path is ever read as shell text. */
static char *
fill_placeholder(const char *command, const char *placeholder, const char *variable)
{
	g_autofree char *pattern = g_strdup_printf("(?:\"\\Q%s\\E\"|'\\Q%s\\E'|\\Q%s\\E)",
						   placeholder, placeholder, placeholder);
	g_auto(GStrv) pieces = g_regex_split_simple(pattern, command, G_REGEX_RAW, 0);

	return g_strjoinv(variable, pieces);
}

Job *
launch(Link *link, const Launch *what, GError **error)
{
	int64_t interval_ns = what->monitor_interval_ns;
	g_auto(Texts) texts = { 0 };

	return job_start(
		link, "driver run",
		VARIABLES({ "COMMAND", what->command }, { "TRACE", what->trace },
			  { "LIMIT_SECONDS", shell_seconds(&texts, what->limit_ns) },
			  { "WORK_FOLDER", what->work_folder },
			  { "DRIVER_FOLDER", what->driver_folder },
			  { "CHECK_DRIVER", what->checks_driver ? "yes" : NULL },
			  { "SCRIPT", what->script }, { "KILL_COMMAND", what->kill_command },
			  { "MONITOR",
			    interval_ns ? embedded_file("collect/device/monitor.sh") : NULL },
			  { "INTERVAL_SECONDS", shell_seconds(&texts, interval_ns) },
			  { "INTERVAL_MS",
			    texts_printf(&texts, "%" G_GINT64_FORMAT, interval_ns / 1000000) }),
		error);
}

Job *
worker_start(Worker *worker, const Task *task, const char *command, int64_t limit_ns, bool replays,
	     GError **error)
{
	g_autofree char *half =
		fill_placeholder(command, TRACE_PLACEHOLDER, "\"$FRAMEHOUSE_TRACE\"");
	g_autofree char *filled =
		fill_placeholder(half, OUTPUT_PLACEHOLDER, "\"$FRAMEHOUSE_OUTPUT\"");
	g_autofree char *preamble =
		instrument_preamble(task && replays ? task->recipe->instrument : NULL);
	g_autofree char *whole = g_strconcat(task ? task->exports : "", preamble, filled, NULL);
	Launch what = { whole, limit_ns, worker->staged_path, worker->device->work_folder,
			task ? task->driver_folder : NULL };

	if (task && replays) {
		const Replayer *replayer = task->workload->replayer;

		if (replayer && replayer->script)
			what.script = embedded_file(replayer->script);
		what.checks_driver = task->driver_folder != NULL;
		what.kill_command = worker->device->kill_command;
		if (!takes_pictures(task->recipe))
			what.monitor_interval_ns = worker->collection->farm->monitor_interval_ns;
	}
	return launch(worker->link, &what, error);
}

/* The last line that says anything. */
static const char *
last_words(const Job *job, Texts *texts)
{
	static const char *const files[] = { "stderr", "output", "stdout" };

	for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
		g_autoptr(GString) text = job_text(job, files[i], LONGEST_REMARK);
		const char *line = strrchr(g_strchomp(text->str), '\n');

		if (*text->str)
			return texts_printf(texts, ": %s", line ? line + 1 : text->str);
	}
	return "";
}

char *
failure_of(const Job *job, int64_t limit_ns)
{
	const char *status = tags_get(job_facts(job), "status");
	g_auto(Texts) texts = { 0 };

	if (same_text(status, "0"))
		return NULL;
	if (same_text(status, "late"))
		return g_strdup_printf("it was ended after its timeout of %g s",
				       (double)limit_ns / NS_PER_SECOND);
	return g_strdup_printf("exit status %s%s", status ? status : UNKNOWN,
			       last_words(job, &texts));
}

char *
worker_ask(Worker *worker, const Task *task, const char *command, GError **error)
{
	return worker_ask_within(worker, task, command, QUESTION_NS, error);
}

char *
worker_ask_within(Worker *worker, const Task *task, const char *command, int64_t limit_ns,
		  GError **error)
{
	g_autoptr(Job) job = worker_start(worker, task, command, limit_ns, false, error);

	if (!job || !job_await(job, "finished", limit_ns ? limit_ns : NO_LIMIT, error))
		return NULL;

	g_autofree char *failure = failure_of(job, limit_ns);

	if (!failure)
		return g_string_free(job_text(job, "stdout", LONGEST_ANSWER), FALSE);
	fail(error, ERROR_DEVICE, "'%s' failed: %s", command, failure);
	return NULL;
}
