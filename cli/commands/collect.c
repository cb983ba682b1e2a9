#include "../farm.h"
#include "../gate.h"

#include "framehouse/decide.h"

static Table *
plan(Invocation *call, const Farm *farm, const CollectOptions *options, GError **error)
{
	bool exists = store_exists(warehouse_location(call));
	g_autoptr(Store) empty = exists ? NULL : store_open_temporary(error);
	Store *store = exists ? open_warehouse(call, STORE_EXISTING, error) : empty;

	return store ? collect_plan(farm, store, options, error) : NULL;
}

static Table *
replay(Invocation *call, FarmWork *work, GError **error)
{
	bool lists = option_given(call, "list-metrics");
	Store *store = lists ? NULL : open_warehouse(call, STORE_CREATE, error);

	if (!lists && !store)
		return NULL;
	farm_work_begin(work);

	Table *result = lists ? collect_metrics(work->farm, &work->options, error)
			      : collect(work->farm, store, &work->options, error);

	farm_work_end(work);
	return result;
}

static bool
start_branch(const Invocation *call, Store *store, GError **error)
{
	const char *start;

	if (!option_branch_start(call, &start, error))
		return false;
	return !start || track_fork_branch(store, option_text(call, "branch"), NULL, start, error);
}

/* The runs that --device and --workload leave. */
static Selection *
narrowing_of(const Invocation *call, Store *store)
{
	static const Label narrowed[] = { LABEL_DEVICE, LABEL_WORKLOAD };
	Selection *selection = selection_new(store);

	for (size_t i = 0; i < G_N_ELEMENTS(narrowed); i++)
		for (const char *const *name = option_texts(call, label_names[narrowed[i]]); *name;
		     name++)
			selection_add(selection, (int)narrowed[i], *name);
	return selection;
}

static bool
decide(Invocation *call, FarmWork *work, GError **error)
{
	const char *pinned = option_text(call, "baseline");
	Store *store = open_warehouse(call, STORE_CREATE, error);
	g_autoptr(Selection) narrowing = narrowing_of(call, store);
	g_autoptr(Selection) baseline = pinned ? selection_new(store) : NULL;
	DecideRequest request = { narrowing, baseline, option_text(call, "metric"), ABSENT };

	if (!store || (pinned && !selection_parse(baseline, pinned, error)) ||
	    !option_count(call, "budget", &request.budget, error) ||
	    !start_branch(call, store, error))
		return false;
	farm_work_begin(work);

	g_autoptr(Comparison) check =
		collect_until_decided(work->farm, store, &work->options, &request, error);

	farm_work_end(work);
	/* There is then nothing to check because of a device, not because of the command line. */
	if (!check && work->log.failures)
		call->failure_status = EXIT_STORE_OR_DEVICE;
	return check && report_check(call, check, error);
}

static bool
check_gate_options(const Invocation *call, GError **error)
{
	static const Option of_gate[] = { GATE_OPTIONS, { "from" }, { "budget" } };

	if (option_given(call, "until-decided"))
		return !option_given(call, "list-metrics") ||
		       fail(error, ERROR_USAGE, "give --until-decided or --list-metrics, not both");
	for (size_t i = 0; i < G_N_ELEMENTS(of_gate); i++)
		if (option_given(call, of_gate[i].name))
			return fail(error, ERROR_USAGE, "--%s goes with --until-decided",
				    of_gate[i].name);
	return true;
}

static bool
run(Invocation *call, GError **error)
{
	g_auto(FarmWork) work = { 0 };

	if (!check_gate_options(call, error) || !check_base_url(call, error) ||
	    !farm_work_init(&work, call, error))
		return false;
	if (option_given(call, "dry-run"))
		return print_result(call, plan(call, work.farm, &work.options, error));
	if (option_given(call, "until-decided"))
		return decide(call, &work, error);

	Table *result = replay(call, &work, error);

	if (work.log.failures)
		call->status = EXIT_STORE_OR_DEVICE;
	if (!print_result(call, result))
		return false;
	return !work.options.access->stopping || fail(error, ERROR_DEVICE, INTERRUPTED);
}

const Command collect_command = {
	.name = "collect",
	.arguments = "CONFIG",
	.summary = "replay workloads on devices over SSH, and store the results",
	.description =
		"Runs the workloads of a configuration on all its devices at once, and stores each\n"
		"replay with a description of the device and what its sensors showed. CONFIG is\n"
		"a JSON file in framehouse's form or in that of ChromeOS Harvest. A workload is a\n"
		"trace of apitrace, gfxreconstruct or RenderDoc, or any benchmark's command.\n\n"
		"Only what is missing is run. A device that fails costs only its own runs, and\n"
		"the exit status is then 4. It ends with the frame rates across the devices.\n\n"
		"With --until-decided it then checks the build, repeats what is suspicious, in\n"
		"turns with the baseline if that can be deployed, and ends as check does.",
	.examples =
		"framehouse collect farm.json --build b07 --dry-run\n"
		"framehouse collect farm.json --build b07 --trust-new-hosts\n"
		"framehouse collect farm.json --build b07 --device eve --more 5\n"
		"framehouse collect farm.json --build 3f9c2ab --branch mr-123 --from b07 --until-decided\n"
		"framehouse collect harvest.json --build-from os_build --kernel-trace",
	.least_arguments = 1,
	.most_arguments = 1,
	.options =
		(const Option[]){
			{ "build", "NAME", "the build that the devices have" },
			{ "build-from", "TAG", "take it from a tag, such as driver_version" },
			{ "branch", "NAME", "its branch; else main" },
			FARM_OPTIONS,
			{ "more", "N", "run N repetitions more than are configured or stored" },
			{ "dry-run", NULL, "print the plan, and contact no device" },
			{ "list-metrics", NULL, "list the metrics of each device's glretrace" },
			{ "kernel-trace", NULL, "record the kernel's GPU events in each replay" },
			{ "wait", NULL, "start each kernel capture when Enter is pressed" },
			{ "gpuvis", NULL, "open gpuvis on each kernel capture" },
			{ "until-decided", NULL, "check the build, and repeat what is suspicious" },
			{ "budget", "N", "for that: at most N more replays; else 5 rounds" },
			{ "from", "BUILD", "for that: the build that the branch starts from" },
			GATE_OPTIONS,
			ACCESS_OPTIONS,
			{ 0 },
		},
	.writes = true,
	.run = run,
};
