#include "../output.h"

#include "framehouse/report.h"

#define MEGABYTE 1e6
#define USUAL_SIZE (3 * MEGABYTE)
#define MOST_MEGABYTES 400

static bool
option_size(const Invocation *call, double *bytes, GError **error)
{
	const char *text = option_text(call, "size");

	if (text && !parse_size(text, MEGABYTE, bytes))
		return fail(error, ERROR_USAGE,
			    "--size takes a size such as 8MB or 500kB, not '%s'", text);
	if (*bytes > MOST_MEGABYTES * MEGABYTE)
		return fail(error, ERROR_USAGE, "--size goes up to %d MB, past which browsers fail",
			    MOST_MEGABYTES);
	return true;
}

static bool
run(Invocation *call, GError **error)
{
	g_autoptr(Table) remarks = table_new(NULL);
	double size = USUAL_SIZE;

	if (!option_given(call, "output"))
		return fail(error, ERROR_USAGE, "name the file to write: -o report.html");
	if (!option_size(call, &size, error))
		return false;

	g_autoptr(Selection) selection = open_selection(call, call->arguments[0], error);
	g_autoptr(Output) output = selection ? output_open(call, error) : NULL;

	if (!output || !report_write(selection, (size_t)size, output->stream, remarks, error) ||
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
			{ "size", "SIZE", "add no more details past this much data; else 3MB" },
			NARROWING_OPTIONS,
			{ 0 },
		},
	.run = run,
};
