#include "joint_sides.h"

#include "framehouse/maintenance.h"

static GArray *
copy_summaries(const RunGroup *group, Store *to, GError **error)
{
	const RunChoice choice = { .runs = group->runs, .without_detail = true };
	g_auto(CopyReport) report = { 0 };

	if (!store_copy(group->store, to, &choice, false, &report, error))
		return NULL;
	if (report.problems->rows) {
		fail(error, ERROR_STORE, "%s", table_text(report.problems, 0, "problem"));
		return NULL;
	}
	return table_integers(report.runs, "copy");
}

bool
joint_sides_init(JointSides *sides, const Pair *pair, GError **error)
{
	if (pair->base->store == pair->other->store) {
		*sides = (JointSides){ pair->base->store,
				       { g_array_ref(pair->base->runs),
					 g_array_ref(pair->other->runs) } };
		return true;
	}
	sides->store = sides->temporary = store_open_temporary(error);
	if (!sides->store)
		return false;
	for (Side side = 0; side < SIDES; side++) {
		sides->runs[side] = copy_summaries(side_of(pair, side), sides->store, error);
		if (!sides->runs[side])
			return false;
		integers_make_set(sides->runs[side]);
	}
	return true;
}

void
joint_sides_release(JointSides *sides)
{
	for (Side side = 0; side < SIDES; side++)
		g_clear_pointer(&sides->runs[side], g_array_unref);
	store_close(sides->temporary);
}

Table *
joint_sides_query(const JointSides *sides, const char *statement, GError **error)
{
	const GArray *base = sides->runs[SIDE_BASE], *other = sides->runs[SIDE_OTHER];

	return store_query(sides->store, statement,
			   BIND({ "base_runs", integer_list_value(base) },
				{ "runs", integer_list_value(other) },
				{ "base_run", integer_value(integer_at(base, 0)) },
				{ "run", integer_value(integer_at(other, 0)) }),
			   error);
}

Table *
joint_sides_query_all(const JointSides *sides, const char *statement, GError **error)
{
	g_autoptr(GArray) runs = g_array_copy(sides->runs[SIDE_BASE]);

	g_array_append_vals(runs, sides->runs[SIDE_OTHER]->data, sides->runs[SIDE_OTHER]->len);
	return store_query(sides->store, statement, BIND({ "runs", integer_list_value(runs) }),
			   error);
}

bool
joint_sides_have_shaders(const JointSides *sides, bool *have, GError **error)
{
	g_autoptr(Table) lacking =
		joint_sides_query_all(sides, "query/compare/explain:without_shaders", error);

	*have = lacking && !lacking->rows;
	return lacking != NULL;
}
