/* What a report holds of one shader: what the command `shader` says, and its steps. */
#include "report.h"

#include "framehouse/layouts.h"

/* The scope's devices and workloads narrow the answer, as far as labels can. */
static Selection *
by_labels(const Selection *scope, GError **error)
{
	g_autoptr(Selection) labelled = selection_new(scope->store);

	if (!scope->setups)
		return g_steal_pointer(&labelled);

	g_autoptr(Table) setups = scope_query(scope, "present/report/lists:setups", 0, error);

	if (!setups)
		return NULL;
	for (size_t row = 0; row < setups->rows; row++) {
		selection_add(labelled, LABEL_DEVICE, table_text(setups, row, "device"));
		selection_add(labelled, LABEL_WORKLOAD, table_text(setups, row, "workload"));
	}
	return g_steal_pointer(&labelled);
}

bool
add_shader(Parts *parts, const Selection *scope, const char *hash, GError **error)
{
	g_autoptr(Selection) labelled = by_labels(scope, error);
	GError *cause = NULL;

	if (!labelled)
		return false;

	g_autoptr(Table) shader = query_shader(labelled, hash, &cause);

	if (!shader)
		return part_take_table(parts, "missing", table_or_reason(NULL, &cause, error));
	for (size_t first = 0, end; first < shader->rows; first = end) {
		end = table_end_of_group(shader, first, "section");
		part_take_table(parts, table_text(shader, first, "section"),
				layout_shader_section(shader, first, end));
	}
	return part_take_table(parts, "steps",
			       selection_query(labelled, "present/report/shader_part",
					       BIND({ "hash", text_value(hash) }), error));
}
