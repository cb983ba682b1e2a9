#include "../access.h"
#include "../collect_log.h"

#include <signal.h>

#define MAX_MORE 10000

static Access reach;

static void
stop_collecting(G_GNUC_UNUSED int signal_number)
{
	g_atomic_int_set(&reach.stopping, true);
}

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

static Table *
plan(Invocation *call, const Farm *farm, const CollectOptions *options, GError **error)
{
	bool exists = store_exists(warehouse_location(call));
	g_autoptr(Store) empty = exists ? NULL : store_open_temporary(error);
	Store *store = exists ? open_warehouse(call, STORE_EXISTING, error) : empty;

	return store ? collect_plan(farm, store, options, error) : NULL;
}

/* The first Ctrl-C stops in good order. The second kills, and the devices tidy up by themselves. */
static Table *
work(Invocation *call, const Farm *farm, const CollectOptions *options, GError **error)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
	const struct sigaction stop = { .sa_handler = stop_collecting,
					.sa_flags = (int)SA_RESETHAND | SA_RESTART };
	struct sigaction before[G_N_ELEMENTS(signals)];
	Table *result;

	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
		if (sigaction(signals[i], NULL, &before[i]) == 0 && before[i].sa_handler != SIG_IGN)
			sigaction(signals[i], &stop, NULL);
	if (option_given(call, "list-metrics")) {
		result = collect_metrics(farm, options, error);
	} else {
		Store *store = open_warehouse(call, STORE_CREATE, error);

		result = store ? collect(farm, store, options, error) : NULL;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
		sigaction(signals[i], &before[i], NULL);
	return result;
}

static bool
run(Invocation *call, GError **error)
{
	g_autoptr(GArray) tags = NULL;
	CollectLog log = { 0 };
	CollectOptions options = {
		.access = &reach,
		.observer = collect_log_observer(&log, option_given(call, "wait")),
	};

	if (!option_tags(call, &tags, error) || !read_options(call, &options, error))
		return false;
	options.tags = tags;

	g_autoptr(Farm) farm = farm_load(call->arguments[0],
					 option_given(call, "kernel-trace") ||
						 option_given(call, "wait") || options.open_gpuvis,
					 error);

	if (!farm ||
	    !farm_narrow(farm, option_texts(call, "device"), option_texts(call, "workload"), error))
		return false;
	for (size_t i = 0; i < farm_warnings(farm)->len; i++)
		print_warning("%s", (const char *)farm_warnings(farm)->pdata[i]);

	Table *result;

	if (option_given(call, "dry-run"))
		result = plan(call, farm, &options, error);
	else
		result = work(call, farm, &options, error);
	collect_log_release(&log);
	if (log.failures)
		call->status = EXIT_STORE_OR_DEVICE;
	if (!print_result(call, result))
		return false;
	if (reach.stopping)
		return fail(error, ERROR_DEVICE,
			    "interrupted; the same command does what is missing");
	return true;
}

const Command collect_command = {
	.name = "collect",
	.arguments = "CONFIG",
	.summary = "replay workloads on devices over SSH, and store the results",
	.description =
		"Runs the workloads of a configuration on all its devices at once, and stores each\n"
		"replay with a description of the device and what its sensors showed. CONFIG is\n"
		"a JSON file in framehouse's form or in that of ChromeOS Harvest.\n\n"
		"Only what is missing is run. A device that fails costs only its own runs, and\n"
		"the exit status is then 4. It ends with the frame rates across the devices.",
	.examples = "framehouse collect farm.json --build b07 --dry-run\n"
		    "framehouse collect farm.json --build b07 --trust-new-hosts\n"
		    "framehouse collect farm.json --build b07 --device eve --more 5\n"
		    "framehouse collect harvest.json --build-from os_build --kernel-trace",
	.least_arguments = 1,
	.most_arguments = 1,
	.options =
		(const Option[]){
			{ "build", "NAME", "the build that the devices have" },
			{ "build-from", "TAG", "take it from a tag, such as driver_version" },
			{ "branch", "NAME", "its branch; else main" },
			{ "tag", "KEY=VALUE", "add a tag; may be repeated" },
			{ "device", "NAME", "only on this device; may be repeated" },
			{ "workload", "NAME", "only this workload; may be repeated" },
			{ "more", "N", "run N repetitions more than are configured or stored" },
			{ "dry-run", NULL, "print the plan, and contact no device" },
			{ "list-metrics", NULL, "list the metrics of each device's glretrace" },
			{ "kernel-trace", NULL, "record the kernel's GPU events in each replay" },
			{ "wait", NULL, "start each kernel capture when Enter is pressed" },
			{ "gpuvis", NULL, "open gpuvis on each kernel capture" },
			ACCESS_OPTIONS,
			{ 0 },
		},
	.writes = true,
	.run = run,
};
