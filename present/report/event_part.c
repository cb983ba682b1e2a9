/* What a report holds of one event: its culprit, all that moved, and how a picture changed. */
#include "report.h"

#include "framehouse/pictures.h"

static Table *
one_row(const Table *table, size_t row)
{
	Table *alone = table_with_columns(table->columns);

	table_add_row(alone, table_row(table, row));
	return alone;
}

/* The first of @moves is the step of a picture. */
static bool
add_picture_change(Parts *parts, Store *store, const Table *moves, GError **error)
{
	int64_t setup = table_integer(moves, 0, "setup_id");
	g_autoptr(Table) before =
		picture_of_build(store, setup, table_integer(moves, 0, "previous_build_id"), error);
	g_autoptr(Table) after =
		before ? picture_of_build(store, setup, table_integer(moves, 0, "build_id"), error)
		       : NULL;

	if (!after)
		return false;

	PictureChange change = compare_pictures(before, after);
	Table *table = table_new("judged varying changed");

	table_add_row(table, ROW(integer_value(change.judged), integer_value(change.varying),
				 integer_value(change.changed)));
	return part_take_table(parts, "picture", table);
}

bool
add_event(Parts *parts, Store *store, const Table *events, size_t row, const Bundle *steps,
	  GError **error)
{
	g_autoptr(Table) moves = bundle_first_table(steps, table_integer(events, row, "id"));

	part_take_table(parts, "event", mention_shaders(parts, one_row(events, row), 1));
	part_add_table(parts, "moves", moves);
	return table_cell(events, row, "first_frame")->null ||
	       add_picture_change(parts, store, moves, error);
}
