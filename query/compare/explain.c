/* The answers of `explain`. */
#include "explain.h"

#include "statistics.h"

#include "framehouse/api_trace.h"

#include <inttypes.h>

#define PAIR_EXPLANATION_COLUMNS                                                                   \
	SETUP_COLUMNS " clock phase function program engine process share_pct effect_ns percent"   \
		      " confidence_pct difference_ns base_cost_ns cost_ns base_calls calls"        \
		      " base_median_ns median_ns cause clear shader statistics"

char *
describe_culprit(const Culprit *culprit, const char *cause)
{
	GString *text = g_string_new(culprit->function);

	/* GPU work has no programs, and all of it is under 0. */
	if (culprit->program > 0 || (culprit->program == 0 && culprit->clock == CALL_CLOCK_CPU))
		g_string_append_printf(text, ", program %" PRId64, culprit->program);
	if (culprit->shader)
		g_string_append_printf(text, ", shader %.*s", short_hash_length(culprit->shader),
				       culprit->shader);
	g_string_append_printf(text, ": %s (%s%s)", cause, call_clock_name(culprit->clock),
			       culprit->phase == CALL_PHASE_STARTUP ? " start-up" : "");
	return g_string_free(text, FALSE);
}

static void
add_part(Table *table, const Pair *pair, const Part *part)
{
	const double *cost_ns = part->cost_ns;
	const Parameter cells[] = {
		{ "clock", text_value(call_clock_name(part->culprit.clock)) },
		{ "phase", text_value("requests") },
		{ "engine", text_value(part->engine) },
		{ "process", text_value(part->process) },
		{ "share_pct", real_value(part->share_pct) },
		{ "effect_ns", real_value(part->effect_ns) },
		{ "percent", real_value(part->percent) },
		{ "confidence_pct", real_value(100 * (1 - part->p_value)) },
		{ "difference_ns", real_value(cost_ns[SIDE_OTHER] - cost_ns[SIDE_BASE]) },
		{ "base_cost_ns", real_value(cost_ns[SIDE_BASE]) },
		{ "cost_ns", real_value(cost_ns[SIDE_OTHER]) },
		{ "base_calls", real_value(part->calls[SIDE_BASE]) },
		{ "calls", real_value(part->calls[SIDE_OTHER]) },
		{ "base_median_ns", real_value(part->median_ns[SIDE_BASE]) },
		{ "median_ns", real_value(part->median_ns[SIDE_OTHER]) },
		{ "cause", text_value(cause_of_part(part)) },
		{ "clear", integer_value(part_is_sure(part)) },
	};
	size_t row = add_setup_row(table, pair->other);

	for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
		table_set(table, row, cells[i].name, cells[i].value);
	culprit_set_cells(&part->culprit, table, row);
	if (pair->other->has_work)
		table_set(table, row, "program", integer_value(ABSENT));
}

/* If anything is sure, only that is listed. Otherwise what matters is, so that there is a lead. */
static bool
is_listed(const Part *part, const Part *top, const ExplainQuestion *question, const GRegex *pattern)
{
	if (pattern)
		return part->culprit.function &&
		       g_regex_match(pattern, part->culprit.function, 0, NULL);
	if (question->all)
		return true;
	if (part_is_sure(top))
		return part_is_sure(part);
	return part->matters || !top->matters;
}

static Table *
explain_parts(const Pair *pair, const GArray *parts, const ExplainQuestion *question,
	      const GRegex *pattern)
{
	Table *table = table_new(PAIR_EXPLANATION_COLUMNS);

	for (size_t i = 0; i < parts->len; i++)
		if (is_listed(part_at(parts, i), part_at(parts, 0), question, pattern))
			add_part(table, pair, part_at(parts, i));
	return table;
}

/* Beside a draw's time, what the compiler says of its shader. */
static bool
add_statistics(const Pair *pair, Table *parts, GError **error)
{
	for (size_t row = 0; row < parts->rows; row++) {
		const char *shader = table_text(parts, row, "shader");
		g_autofree char *changes = NULL;
		bool now_spills;

		if (!shader)
			continue;
		if (!pair->other->has_work && !is_draw(table_text(parts, row, "function")))
			continue;
		if (!describe_statistics(pair, shader, &changes, &now_spills, error))
			return false;

		g_autofree char *cause =
			g_strconcat(table_text(parts, row, "cause"), ", and now spills", NULL);

		table_set(parts, row, "statistics", text_value(changes));
		if (now_spills)
			table_set(parts, row, "cause", text_value(cause));
	}
	return true;
}

static bool
add_details(const Pair *pair, Explanation by, Table *rows, GError **error)
{
	if (by == EXPLAIN_BY_PAIR)
		return add_statistics(pair, rows, error);
	return by != EXPLAIN_BY_CALL || add_arguments(pair, rows, error);
}

static Table *
explain_pair(const Pair *pair, const ExplainQuestion *question, const GRegex *pattern,
	     Table *remarks, GError **error)
{
	g_autoptr(GArray) parts = rank_parts(pair, question->clock, remarks, error);

	if (!parts)
		return NULL;

	const Part *top = parts->len ? part_at(parts, 0) : NULL;

	if (top && !part_is_sure(top) && !isnan(top->p_value))
		table_note(remarks,
			   "nothing surely changed for " GROUP_FORMAT
			   ", so this ranks what may be noise",
			   GROUP_NAME(pair->other));
	if (question->by == EXPLAIN_BY_FRAME)
		return explain_frames(pair, top, question->clock, error);
	if (question->by == EXPLAIN_BY_CALL)
		return explain_calls(pair, top, pattern, error);
	return explain_parts(pair, parts, question, pattern);
}

Table *
query_explain(const Selection *base, const Selection *other, const ExplainQuestion *question,
	      GError **error)
{
	static const char *const columns[] = {
		[EXPLAIN_BY_PAIR] = PAIR_EXPLANATION_COLUMNS,
		[EXPLAIN_BY_FRAME] = FRAME_EXPLANATION_COLUMNS,
		[EXPLAIN_BY_CALL] = CALL_EXPLANATION_COLUMNS,
	};
	g_autoptr(Table) table = table_new(columns[question->by]);
	g_autoptr(GRegex) regex = pattern_new(question->pattern, error);

	if (!regex)
		return NULL;

	g_autoptr(Pairing) pairing = pairing_for_comparison(base, other, table, error);

	if (!pairing)
		return NULL;
	for (size_t i = 0; i < pairing->pairs->len; i++) {
		g_autoptr(Table) rows =
			explain_pair(pair_at(pairing->pairs, i), question,
				     question->pattern ? regex : NULL, table, error);

		if (!rows)
			return NULL;
		table_limit(rows, question->limit);
		if (!add_details(pair_at(pairing->pairs, i), question->by, rows, error))
			return NULL;
		for (size_t row = 0; row < rows->rows; row++)
			table_add_row(table, table_row(rows, row));
		table->omitted += rows->omitted;
	}
	if (!table->rows)
		table_note(
			table,
			"nothing differs that could be ranked; that takes glretrace profiles, GPU work or kernel traces on both sides");
	return g_steal_pointer(&table);
}
