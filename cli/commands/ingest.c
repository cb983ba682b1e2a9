#include "../access.h"
#include "../ingest_log.h"

static bool
read_options(const Invocation *call, IngestOptions *options, GError **error)
{
	options->labels = option_labels(call);
	options->layout = option_text(call, "layout");
	options->build_from = option_text(call, "build-from");
	options->one_run = option_given(call, "one-run");
	options->dry_run = option_given(call, "dry-run");
	options->encoding = option_text(call, "encoding");
	options->process = option_text(call, "process");
	options->columns = option_text(call, "columns");
	if (!option_count(call, "run", &options->add_to, error) ||
	    !option_count(call, "jobs", &options->jobs, error) ||
	    !option_duration(call, "offset", NS_PER_SECOND, &options->clock_offset_ns, error) ||
	    !option_duration(call, "period", NS_PER_SECOND / 1000, &options->period_ns, error))
		return false;
	if (options->period_ns < 0 || (option_given(call, "run") && !options->add_to))
		return fail(error, ERROR_USAGE, "--run and --period take a value above zero");
	if (option_given(call, "jobs") && (options->jobs < 1 || options->jobs > MAX_JOBS))
		return fail(error, ERROR_USAGE, "--jobs takes a number from 1 to %d", MAX_JOBS);
	if (options->columns && !*options->columns)
		return fail(error, ERROR_USAGE,
			    "--columns takes a list such as timestamp,power.draw");
	for (int label = 0; label < LABEL_COUNT; label++)
		if (options->add_to && options->labels.text[label])
			return fail(
				error, ERROR_USAGE,
				"with --run the labels are that run's; 'framehouse relabel' changes them");
	return true;
}

/* A device that fails costs only its own files. */
static bool
ingest_arguments(Invocation *call, Ingest *ingest, GError **error)
{
	g_autoptr(GPtrArray) local = g_ptr_array_new();
	Access access;

	if (!option_access(call, &access, error))
		return false;
	for (char **path = call->arguments; *path; path++) {
		g_autoptr(GError) cause = NULL;

		if (!is_remote_path(*path)) {
			g_ptr_array_add(local, *path);
			continue;
		}
		if (ingest_remote(ingest, *path, &access, &cause))
			continue;
		if (!error_is(cause, ERROR_DEVICE)) {
			g_propagate_error(error, g_steal_pointer(&cause));
			return false;
		}
		print_error("%s", cause->message);
		call->status = EXIT_STORE_OR_DEVICE;
	}
	g_ptr_array_add(local, NULL);
	return ingest_paths(ingest, (const char *const *)local->pdata, error);
}

static bool
run(Invocation *call, GError **error)
{
	g_autoptr(GArray) tags = NULL;
	IngestOptions options = { 0 };
	g_auto(IngestLog) log = { 0 };

	if (!option_tags(call, &tags, error) || !read_options(call, &options, error))
		return false;
	options.tags = tags;
	ingest_log_init(&log, options.dry_run);

	g_autoptr(Store) empty = NULL;
	Store *store;

	/* A dry run must not create the warehouse. */
	if (options.dry_run && !store_exists(warehouse_location(call))) {
		empty = store_open_temporary(error);
		store = empty;
	} else {
		store = open_warehouse(call, options.add_to ? STORE_EXISTING : STORE_CREATE, error);
	}
	if (!store)
		return false;

	g_autoptr(Ingest) ingest = ingest_new(store, &options, &log.observer, error);

	if (!ingest)
		return false;

	bool done = ingest_arguments(call, ingest, error) && ingest_finish(ingest, error);

	ingest_log_print(&log, call);
	return done;
}

const Command ingest_command = {
	.name = "ingest",
	.arguments = "PATH...",
	.summary = "store captures from files, folders, archives or standard input",
	.description =
		"Stores captures. A PATH is a file, a folder, a tar or zip archive, or - for\n"
		"standard input, plain or compressed. Formats are recognised by content. Each\n"
		"file is a run, and what is already stored under the same labels is left alone.\n"
		"ssh://[USER@]HOST[:PORT]/PATH is a file or a folder on a device.\n\n"
		"Options beat --layout, which beats what a capture says. In a layout, {device},\n"
		"{workload}, {build} and the other labels take part of a name, any other {name}\n"
		"makes a tag, * matches within a name and ** across folders.",
	.examples = "framehouse ingest --device eve --build b07 portal.prof\n"
		    "framehouse ingest --device lab --layout '{workload}/{build}/*' history/\n"
		    "framehouse ingest --device eve --build b07 ssh://root@eve/tmp/profiles\n"
		    "glretrace --pcpu portal.trace | framehouse ingest --workload portal -",
	.least_arguments = 1,
	.most_arguments = ANY_NUMBER,
	.options =
		(const Option[]){
			{ "device", "NAME", "where the runs ran" },
			{ "workload", "NAME", "what ran; else the file's stem" },
			{ "workload-version", "NAME", "which recording of it" },
			{ "variant", "NAME", "your label for other settings" },
			{ "build", "NAME", "the build that was tested" },
			{ "branch", "NAME", "its branch; else main" },
			{ "tag", "KEY=VALUE", "add a tag; may be repeated" },
			{ "layout", "PATTERN", "take labels from the paths below each folder" },
			{ "build-from", "TAG",
			  "take the build from a tag, such as driver_version" },
			{ "run", "ID", "add the captures to this stored run" },
			{ "one-run", NULL, "make one run of all the captures" },
			{ "offset", "TIME", "when these captures began on the run's clock" },
			{ "period", "TIME", "the time between rows, for a log that has none" },
			{ "process", "NAME", "whose frames count, where a log has several" },
			{ "columns", "LIST",
			  "the --query-gpu of an nvidia-smi log without a header" },
			{ "encoding", "NAME", "the encoding of text that is not UTF-8" },
			{ "jobs", "N", "how many threads read; else one for each core" },
			{ "dry-run", NULL, "show what would be stored, and store nothing" },
			ACCESS_OPTIONS,
			{ 0 },
		},
	.writes = true,
	.run = run,
};
