#include "framehouse/pictures.h"

#include <inttypes.h>

Table *
picture_of_runs(Store *store, const GArray *runs, GError **error)
{
	return store_query(store, "track/pictures:of_runs",
			   BIND({ "runs", integer_list_value(runs) }), error);
}

Table *
picture_of_build(Store *store, int64_t setup, int64_t build, GError **error)
{
	g_autoptr(Table) runs = store_query(
		store, "track/pictures:runs_of_build",
		BIND({ "setup", integer_value(setup) }, { "build", integer_value(build) }), error);

	if (!runs)
		return NULL;

	g_autoptr(GArray) ids = table_integers(runs, "id");

	return picture_of_runs(store, ids, error);
}

PictureChange
compare_pictures(const Table *before, const Table *after)
{
	g_autoptr(GArray) earlier_frames = table_integers(before, "frame");
	g_autoptr(GString) outcome = g_string_new(NULL);
	PictureChange change = { .first_frame = ABSENT };

	for (size_t row = 0; row < after->rows; row++) {
		int64_t frame = table_integer(after, row, "frame");

		if (!integers_contain(earlier_frames, frame))
			continue;

		const char *was =
			table_text(before, integers_count_below(earlier_frames, frame), "checksum");
		const char *is = table_text(after, row, "checksum");

		if (!was || !is) {
			change.varying++;
			continue;
		}
		change.judged++;
		if (same_text(was, is))
			continue;
		if (!change.changed++)
			change.first_frame = frame;
		g_string_append_printf(outcome, "%" PRId64 " %s\n", frame, is);
	}
	change.outcome = hash_bytes(outcome->str, outcome->len);
	return change;
}

bool
same_picture(const Table *one, const Table *other)
{
	PictureChange change = compare_pictures(one, other);

	return change.judged && !change.changed;
}

char *
describe_picture_change(int64_t first_frame)
{
	return g_strdup_printf("rendering changed from frame %" PRId64, first_frame);
}
