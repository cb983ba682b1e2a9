#include "../output.h"

#include "framehouse/export.h"

#include <inttypes.h>

typedef bool (*RunExporter)(const Selection *selection, FrameRange frames, FILE *out,
			    Table *remarks, GError **error);

static bool
export_one_run(Invocation *call, RunExporter export, Table *remarks, GError **error)
{
	FrameRange frames = ALL_FRAMES;

	if (call->argument_count != 2)
		return fail(error, ERROR_USAGE, "usage: framehouse export %s RUN [-o FILE]",
			    call->arguments[0]);
	if (!option_frames(call, "frames", &frames, error))
		return false;

	g_autoptr(Selection) selection = open_selection(call, call->arguments[1], error);
	g_autoptr(Output) output = selection ? output_open(call, error) : NULL;

	return output && export(selection, frames, output->stream, remarks, error) &&
	       output_commit(output, error);
}

/* Adds the runs that @argument names, and are not among @ids yet. All must be of one @store. */
static bool
add_runs(Invocation *call, const char *argument, Store **store, GArray *ids, Table *remarks,
	 GError **error)
{
	g_autoptr(Selection) selection = open_selection(call, argument, error);
	g_autoptr(Table) runs = selection ? selection_runs(selection, error) : NULL;
	g_autoptr(GHashTable) known = integers_index(ids);

	if (!runs)
		return false;
	if (*store && *store != selection->store)
		return fail(error, ERROR_USAGE, "name stored runs or capture files, but not both");
	*store = selection->store;
	for (size_t row = 0; row < runs->rows; row++) {
		int64_t id = table_integer(runs, row, "id");

		if (g_hash_table_add(known, GSIZE_TO_POINTER(id)))
			integers_add(ids, id);
		if (table_integer(runs, row, "pruned"))
			table_warn(remarks, "some runs were pruned, and have only their summaries");
	}
	return true;
}

static bool
export_database(Invocation *call, Table *remarks, GError **error)
{
	const char *path = option_text(call, "output");
	g_autoptr(GArray) ids = integers_new();
	Store *store = NULL;

	if (!path || same_text(path, "-"))
		return fail(error, ERROR_USAGE, "a database needs a file: add -o FILE");
	if (option_given(call, "frames"))
		return fail(error, ERROR_USAGE, "--frames is for a trace or a profile");
	/* It might be a warehouse, or have a journal beside it. */
	if (g_file_test(path, G_FILE_TEST_EXISTS))
		return fail(error, ERROR_USAGE, "%s exists; remove it, or name another file", path);
	for (size_t i = 1; i < MAX(call->argument_count, 2); i++)
		if (!add_runs(call, call->arguments[i], &store, ids, remarks, error))
			return false;

	g_autoptr(Output) output = output_open(call, error);

	table_note(remarks, "wrote %u run%s to %s", ids->len, plural(ids->len), path);
	return output && export_plain_sqlite(store, ids, output->temporary, error) &&
	       output_commit(output, error);
}

static bool
export_programs(Invocation *call, Table *remarks, GError **error)
{
	const char *folder = option_text(call, "output");

	if (!folder || same_text(folder, "-") || call->argument_count > 2)
		return fail(error, ERROR_USAGE,
			    "usage: framehouse export shaders [workload=NAME] -o FOLDER");

	g_autoptr(Selection) selection = open_selection(call, call->arguments[1], error);

	return selection && require_only_workloads(selection, error) &&
	       export_shaders(selection, folder, remarks, error);
}

static bool
export_as(Invocation *call, const char *kind, Table *remarks, GError **error)
{
	if (same_text(kind, "trace"))
		return export_one_run(call, export_trace, remarks, error);
	if (same_text(kind, "profile"))
		return export_one_run(call, export_profile, remarks, error);
	if (same_text(kind, "sqlite"))
		return export_database(call, remarks, error);
	if (same_text(kind, "shaders"))
		return export_programs(call, remarks, error);
	return fail(error, ERROR_USAGE,
		    "export writes a trace, a profile, sqlite or shaders, not '%s'", kind);
}

static bool
run(Invocation *call, GError **error)
{
	g_autoptr(Table) remarks = table_new(NULL);

	if (!export_as(call, call->arguments[0], remarks, error))
		return false;
	print_remarks(remarks);
	return true;
}

#define KINDS "trace|profile|sqlite|shaders"

const Command export_command = {
	.name = "export",
	.arguments = KINDS " [RUN...]",
	.summary = "write runs for Perfetto, apitrace's tools, plain SQLite or shader-db",
	.description =
		"Writes runs in another tool's format.\n"
		"\n"
		"  trace    one run as Chrome trace JSON, which Perfetto opens: frames, calls,\n"
		"           GPU requests and counters on one time axis\n"
		"  profile  one run as glretrace's profile, with the call lines it printed\n"
		"  sqlite   the runs named, or all, as a new SQLite file with a row for each\n"
		"           call, for tools that cannot load framehouse's extension\n"
		"  shaders  the programs of the stored traces, as a folder for shader-db",
	.examples = "framehouse export trace 1 -o run.json\n"
		    "framehouse export profile 1 --frames 10-12\n"
		    "framehouse export sqlite build=b06 build=b07 -o builds.db",
	.least_arguments = 1,
	.most_arguments = ANY_NUMBER,
	.kinds = KINDS,
	.options =
		(const Option[]){
			{ "output", "FILE", "where to write; else standard output", 'o' },
			{ "frames", "N[-M]", "only these frames, in a trace or a profile" },
			NARROWING_OPTIONS,
			{ 0 },
		},
	.run = run,
};
