/* Keeps how a bisection ended, and the runs that it rests on, in the warehouse. */
#include "bisect.h"

#include "framehouse/collected.h"

bool
is_placed(const Bearing *bearing)
{
	for (size_t i = 0; i < bearing->step_count; i++)
		if (!bearing->steps[i].confirmed ||
		    bearing->steps[i].after - bearing->steps[i].before > 1)
			return false;
	return true;
}

static const char *
outcome_name(const Bearing *bearing)
{
	if (bearing->current < bearing->step_count)
		return "unfinished";
	return is_placed(bearing) ? "found" : "range";
}

static Value
place_if_confirmed(const Bracket *step, size_t commit)
{
	return integer_value(step->confirmed ? (int64_t)commit : ABSENT);
}

static Table *
turns_of(const Bisection *bisection, const Finding *finding, const Signal *signal)
{
	const Probe *probe = finding->probe;
	double base = change_of_signal(probe, signal, 0, bad_end(bisection)).base;
	Table *turns = table_new("bisection_id turn run_id place percent");

	for (size_t i = 0; i < probe->runs->len; i++) {
		double value = g_array_index(signal->values, double, i);
		double percent = finding->kind == FINDING_PICTURE
					 ? 100 * value
					 : signal_percent(signal, base, value - base);

		table_add_row(turns, ROW(integer_value(ABSENT), integer_value((int64_t)i + 1),
					 integer_value(integer_at(probe->runs, i)),
					 integer_value(integer_at(probe->commits, i)),
					 real_value(percent)));
	}
	return turns;
}

bool
record_bisection(const Bisection *bisection, const Finding *finding, const Signal *signal,
		 const Bearing *bearing, double percent, const char *conclusion, GError **error)
{
	const Bracket *first = &bearing->steps[0], *second = &bearing->steps[1];
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *finished_at = format_time(now);
	g_autoptr(Table) turns = turns_of(bisection, finding, signal);
	g_autoptr(Table) record =
		table_new("id pattern commits metric function program shader outcome conclusion "
			  "place previous_place second_place percent finished_at");

	table_add_row(record,
		      ROW(integer_value(ABSENT), text_value(g_regex_get_pattern(bisection->wanted)),
			  integer_value((int64_t)bad_end(bisection)), text_value(finding->metric),
			  text_value(finding->culprit.function),
			  integer_value(finding->culprit.program),
			  text_value(finding->culprit.shader), text_value(outcome_name(bearing)),
			  text_value(conclusion), place_if_confirmed(first, first->after),
			  place_if_confirmed(first, first->before),
			  place_if_confirmed(second, second->after), real_value(percent),
			  text_value(finished_at)));
	return store_add_bisection(bisection->collection.store, record, turns, error);
}
