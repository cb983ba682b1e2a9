#include "../output.h"

#include "framehouse/report.h"

#define USUAL_MEGABYTES 3
#define MOST_MEGABYTES 400

static bool
run(Invocation *call, GError **error)
{
	g_autoptr(Table) remarks = table_new(NULL);
	int64_t megabytes = USUAL_MEGABYTES;

	if (!option_given(call, "output"))
		return fail(error, ERROR_USAGE, "name the file to write: -o report.html");
	if (!option_count(call, "size", &megabytes, error))
		return false;
	if (megabytes > MOST_MEGABYTES)
		return fail(error, ERROR_USAGE, "--size goes up to %d, past which browsers fail",
			    MOST_MEGABYTES);

	g_autoptr(Selection) selection = open_selection(call, call->arguments[0], error);
	g_autoptr(Output) output = selection ? output_open(call, error) : NULL;

	if (!output ||
	    !report_write(selection, (size_t)megabytes * 1000000, output->stream, remarks, error) ||
	    !output_commit(output, error))
		return false;
	print_remarks(remarks);
	return true;
}

const Command report_command = {
	.name = "report",
	.arguments = "[SELECTOR]",
	.summary = "write an HTML report that works offline",
	.description =
		"Writes one HTML file: open regressions with their culprits, the matrix, every\n"
		"history, builds compared, and runs, with a timeline for a kernel trace. It\n"
		"covers every build of the setups that a selector, a run or a file belongs to.\n"
		"Comparisons and runs get their details, the most pressing first, up to --size.",
	.examples = "framehouse report -o report.html\n"
		    "framehouse report build=b07 --workload desktop -o b07.html",
	.most_arguments = 1,
	.options =
		(const Option[]){
			{ "output", "FILE", "where to write; - for standard output", 'o' },
			{ "size", "MB", "add no more details past this much data; else 3" },
			NARROWING_OPTIONS,
			{ 0 },
		},
	.run = run,
};
