/* What two sides rendered, as a row of their comparison. */
#include "comparison.h"

#include "framehouse/pictures.h"

#include <inttypes.h>

/* Whether the group looks like a build whose change was accepted, dismissed or a revert. */
static bool
find_settled(const RunGroup *group, const Table *picture, bool *settled, GError **error)
{
	g_autoptr(Table) builds =
		store_query(group->store, "query/compare/pictures:settled_builds",
			    BIND({ "setup", integer_value(group->setup) }), error);

	*settled = false;
	for (size_t row = 0; builds && row < builds->rows && !*settled; row++) {
		g_autoptr(Table) theirs = picture_of_build(
			group->store, group->setup, table_integer(builds, row, "build_id"), error);

		if (!theirs)
			return false;
		*settled = same_picture(theirs, picture);
	}
	return builds != NULL;
}

static void
set_changed_frames(Compared *row, double frames, int64_t first_frame)
{
	row->base_value = 0;
	row->value = frames;
	row->difference = plain_difference(0, frames);
	row->first_frame = first_frame;
}

static bool
compare_sides(const Pair *pair, Compared *row, Table *remarks, GError **error)
{
	g_autoptr(Table) before = picture_of_runs(pair->base->store, pair->base->runs, error);
	g_autoptr(Table) after =
		before ? picture_of_runs(pair->other->store, pair->other->runs, error) : NULL;
	bool settled = false;

	if (!after)
		return false;

	PictureChange change = compare_pictures(before, after);

	if (change.changed && !find_settled(pair->other, after, &settled, error))
		return false;
	if (change.judged)
		set_changed_frames(row, (double)change.changed, change.first_frame);
	else
		row->verdict = VERDICT_INCONCLUSIVE;
	if (settled)
		row->criteria.better = BETTER_NEITHER;
	if (change.varying)
		table_warn(remarks,
			   "%" PRId64 " of %" PRId64 " frames of " GROUP_FORMAT
			   " look different from one repetition to the next, and are not judged",
			   change.varying, change.varying + change.judged, GROUP_NAME(pair->other));
	else if (!change.judged)
		table_warn(remarks, "the sides have checksums of other frames of " GROUP_FORMAT,
			   GROUP_NAME(pair->other));
	return true;
}

/* Against its series, a build fails for any change before it that nobody has accepted yet. */
static bool
add_open_change(const RunGroup *group, bool against_level, Compared *row, GError **error)
{
	g_autoptr(Table) open =
		store_query(group->store, "query/compare/pictures:open_change",
			    BIND({ "setup", integer_value(group->setup) },
				 { "branch", text_value(group->labels.text[LABEL_BRANCH]) },
				 { "position", integer_value(group->position) }),
			    error);

	if (!open)
		return false;
	if (!open->rows || !(against_level || row->value > 0))
		return true;
	row->event = table_integer(open, 0, "event_id");
	if (!against_level)
		return true;
	set_changed_frames(row, table_real(open, 0, "value"),
			   table_integer(open, 0, "first_frame"));
	row->base_build = intern(table_text(open, 0, "previous_build"));
	row->criteria.better = BETTER_LOWER;
	row->verdict = VERDICT_NONE;
	return true;
}

static void
note_change(const Comparer *comparer, const RunGroup *group, const Compared *row)
{
	g_autofree char *change = describe_picture_change(row->first_frame);
	g_autoptr(GString) note = g_string_new(NULL);

	g_string_printf(note, GROUP_FORMAT ": %s since %s, in %g frame%s", GROUP_NAME(group),
			change, row->base_build, row->value, plural((int64_t)row->value));
	if (row->criteria.better == BETTER_NEITHER)
		g_string_append(note, ", to a picture that is accepted");
	else if (row->event)
		g_string_append_printf(
			note, "; if that is right, run 'framehouse triage %" PRId64 " accepted'",
			row->event);
	else if (comparer->is_gate)
		g_string_append(note, "; to accept it, say where its branch starts with "
				      "'framehouse builds --branch NAME --from BUILD'");
	table_note(comparer->result->remarks, "%s", note->str);
}

bool
comparer_add_picture(Comparer *comparer, const Pair *pair, bool against_level, GError **error)
{
	Compared row;

	if (!(pair->base->flags & pair->other->flags & MODE_PICTURES) ||
	    !comparer_start_row(comparer, pair, PICTURE_METRIC, &row))
		return true;
	if (pair->base->labels.text[LABEL_DEVICE] != pair->other->labels.text[LABEL_DEVICE]) {
		table_note(comparer->result->remarks,
			   "pictures are not compared between devices, which round differently");
		return true;
	}
	if (!compare_sides(pair, &row, comparer->result->remarks, error) ||
	    !add_open_change(pair->other, against_level, &row, error))
		return false;
	if (row.first_frame != ABSENT)
		note_change(comparer, pair->other, &row);
	g_array_append_val(comparer->result->rows, row);
	return true;
}

static bool
same_replay(const Compared *a, const Compared *b)
{
	for (int label = 0; label <= LABEL_VARIANT; label++)
		if (a->labels.text[label] != b->labels.text[label])
			return false;
	return true;
}

void
doubt_gains_of_wrong_pictures(Comparison *comparison)
{
	for (size_t i = 0; i < comparison->rows->len; i++) {
		const Compared *picture = compared_at(comparison, i);

		if (picture->first_frame == ABSENT || picture->verdict != VERDICT_WORSE)
			continue;
		for (size_t j = 0; j < comparison->rows->len; j++) {
			Compared *row = compared_at(comparison, j);

			if (row->verdict != VERDICT_BETTER || !same_replay(row, picture))
				continue;
			row->verdict = VERDICT_INCONCLUSIVE;
			table_note(comparison->remarks,
				   "where rendering changed, what is faster is not called better");
		}
	}
}
