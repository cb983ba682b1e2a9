#include "../output.h"

#include "framehouse/kernel_query.h"

static bool
run(Invocation *call, GError **error)
{
	const char *path = option_text(call, "output");
	g_autoptr(Selection) selection = open_selection(call, call->arguments[0], error);

	if (!selection)
		return false;

	g_autoptr(Table) attachments = query_attachments(selection, call->arguments[1], error);

	if (!attachments || !path)
		return print_result(call, g_steal_pointer(&attachments));
	if (attachments->rows > 1)
		return fail(error, ERROR_USAGE,
			    "%zu attachments match; name one by its file or its capture's id",
			    attachments->rows);
	if (table_cell(attachments, 0, "size_bytes")->null)
		return fail(error, ERROR_USAGE, "%s was dropped when its run was pruned",
			    table_text(attachments, 0, "name"));
	print_remarks(attachments);

	g_autoptr(Output) output = output_open(call, error);

	return output &&
	       write_attachment(selection->store, attachments, 0, output->stream, error) &&
	       output_commit(output, error);
}

const Command attachment_command = {
	.name = "attachment",
	.arguments = "RUN [NAME]",
	.summary = "list the files that a run keeps, or write one out",
	.description =
		"Lists the files that were stored as they are, such as an .i915-dat of hardware\n"
		"counters. With --output it writes one out again, byte for byte. NAME is its\n"
		"file's name or its capture's id, and is needed only if the run has several.",
	.examples = "framehouse attachment 12\n"
		    "framehouse attachment 12 -o counters.i915-dat",
	.least_arguments = 1,
	.most_arguments = 2,
	.implied_runs = 1,
	.options =
		(const Option[]){
			{ "output", "FILE", "write it here; - is standard output", 'o' },
			NARROWING_OPTIONS,
			{ 0 },
		},
	.run = run,
};
