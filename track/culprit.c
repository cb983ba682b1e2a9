#include "framehouse/call_changes.h"

/* A stalled CPU inflates the GPU times around it, so those must show much more to come first. */
#define GPU_WEIGHT 0.2
/* What is slower in every frame is slower in the first too, and matters more. */
#define STARTUP_WEIGHT 0.2

Culprit
culprit_of_row(const Table *table, size_t row)
{
	return (Culprit){
		.function = intern(table_text(table, row, "function")),
		.program = table_integer(table, row, "program"),
		.clock = call_clock_from_name(table_text(table, row, "clock")),
		.phase = call_phase_from_name(table_text(table, row, "phase")),
		.shader = intern(table_text(table, row, "shader")),
	};
}

void
culprit_set_cells(const Culprit *culprit, Table *table, size_t row)
{
	if (!culprit->function)
		return;
	table_set(table, row, "function", text_value(culprit->function));
	table_set(table, row, "program", integer_value(culprit->program));
	table_set(table, row, "shader", text_value(culprit->shader));
	table_set(table, row, "clock", text_value(call_clock_name(culprit->clock)));
	table_set(table, row, "phase", text_value(call_phase_name(culprit->phase)));
}

Culprit
whole_function(const Culprit *culprit)
{
	return (Culprit){ culprit->function, ABSENT, culprit->clock, culprit->phase };
}

bool
same_function(const Culprit *a, const Culprit *b)
{
	return a->function == b->function && a->clock == b->clock;
}

bool
culprits_overlap(const Culprit *a, const Culprit *b)
{
	if (!same_function(a, b) || a->phase != b->phase)
		return false;
	if (a->program == ABSENT || b->program == ABSENT)
		return true;
	if (a->program != b->program)
		return false;
	/* Without a shader, a number stands for all under it. But 0 is then no program at all. */
	return a->shader == b->shader || (a->program && (!a->shader || !b->shader));
}

double
culprit_weight(const Culprit *culprit, double share_pct)
{
	double weight = fabs(share_pct);

	if (culprit->clock == CALL_CLOCK_GPU)
		weight *= GPU_WEIGHT;
	if (culprit->phase == CALL_PHASE_STARTUP)
		weight *= STARTUP_WEIGHT;
	return weight;
}
