#include "farm.h"

#define MAX_MORE 10000

static Access reach;

static bool
read_options(const Invocation *call, CollectOptions *options, GError **error)
{
	options->build = option_text(call, "build");
	options->branch = option_text(call, "branch");
	options->build_from = option_text(call, "build-from");
	options->open_gpuvis = option_given(call, "gpuvis");
	if (!option_access(call, options->access, error) ||
	    !option_count(call, "more", &options->more, error))
		return false;
	if (same_text(options->build, "") || same_text(options->branch, ""))
		return fail(error, ERROR_USAGE, "--build and --branch take a name, not ''");
	return options->more <= MAX_MORE ||
	       fail(error, ERROR_USAGE, "--more takes at most %d", MAX_MORE);
}

bool
farm_work_init(FarmWork *work, const Invocation *call, GError **error)
{
	bool waits = option_given(call, "wait");

	work->options.access = &reach;
	work->options.observer = collect_log_observer(&work->log, waits);
	if (!option_tags(call, &work->tags, error) || !read_options(call, &work->options, error))
		return false;
	work->options.tags = work->tags;
	work->farm = farm_load(
		call->arguments[0],
		option_given(call, "kernel-trace") || waits || work->options.open_gpuvis, error);
	if (!work->farm || !farm_narrow(work->farm, option_texts(call, "device"),
					option_texts(call, "workload"), error))
		return false;
	for (size_t i = 0; i < farm_warnings(work->farm)->len; i++)
		print_warning("%s", (const char *)farm_warnings(work->farm)->pdata[i]);
	return true;
}

void
farm_work_release(FarmWork *work)
{
	farm_free(work->farm);
	g_clear_pointer(&work->tags, g_array_unref);
}

static void
stop_working(G_GNUC_UNUSED int signal_number)
{
	g_atomic_int_set(&reach.stopping, true);
}

void
farm_work_begin(FarmWork *work)
{
	const struct sigaction stop = { .sa_handler = stop_working,
					.sa_flags = (int)SA_RESETHAND | SA_RESTART };

	for (size_t i = 0; i < STOPPING_SIGNALS; i++)
		if (sigaction(stopping_signals[i], NULL, &work->before[i]) == 0 &&
		    work->before[i].sa_handler != SIG_IGN)
			sigaction(stopping_signals[i], &stop, NULL);
}

void
farm_work_end(FarmWork *work)
{
	for (size_t i = 0; i < STOPPING_SIGNALS; i++)
		sigaction(stopping_signals[i], &work->before[i], NULL);
	collect_log_release(&work->log);
}
