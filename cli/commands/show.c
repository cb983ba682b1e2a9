#include "../command.h"

#include "framehouse/layouts.h"

/* People read a list of facts more easily than a table with two columns for their values. */
static Table *
as_list(Table *facts)
{
	for (size_t row = 0; row < facts->rows; row++) {
		const char *text = table_text(facts, row, "text");
		g_autofree char *number = readable_quantity(table_real(facts, row, "value"),
							    table_text(facts, row, "unit"));
		g_autofree char *both =
			text ? g_strjoin(": ", number, text, NULL) : g_strdup(number);

		table_set(facts, row, "value",
			  text_value(table_cell(facts, row, "value")->null ? text : both));
	}
	table_hide(facts, "text");
	return facts;
}

static bool
run(Invocation *call, GError **error)
{
	g_autoptr(Selection) selection = open_selection(call, call->arguments[0], error);
	Table *facts = selection ? layout_show(query_show(selection, error)) : NULL;

	return print_result(call, facts && call->format == RENDER_ALIGNED ? as_list(facts) : facts);
}

const Command show_command = {
	.name = "show",
	.arguments = "RUN",
	.summary = "show a run's labels, tags, captures and measurements",
	.description =
		"Shows all that is known of one run. Where a selector matches several, it takes\n"
		"the last complete run of the newest build, and says so.",
	.examples = "framehouse show 12\n"
		    "framehouse show portal.prof",
	.least_arguments = 1,
	.most_arguments = 1,
	.implied_runs = 1,
	.options =
		(const Option[]){
			NARROWING_OPTIONS,
			{ 0 },
		},
	.run = run,
};
