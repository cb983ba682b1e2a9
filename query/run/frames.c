/* A run's frames, one by one or as statistics. */
#include "../questions.h"

#include "framehouse/stats.h"

#include <inttypes.h>

static const char *const clock_columns[] = {
	[CLOCK_CPU] = "cpu_ns", [CLOCK_GPU] = "gpu_ns", [CLOCK_WALL] = "duration_ns"
};

const char *
clock_name(Clock clock)
{
	if (clock == CLOCK_WALL)
		return "wall";
	return call_clock_name(clock == CLOCK_GPU ? CALL_CLOCK_GPU : CALL_CLOCK_CPU);
}

/* The measured frames or, given a pattern, those of every stream that matches it. */
static Table *
read_frames(const Selection *selection, const char *stream, FrameRange range, GError **error)
{
	g_autoptr(Table) frames = table_new(
		"stream frame start_ns duration_ns cpu_ns gpu_ns calls draws pixels remark");
	g_autoptr(GRegex) pattern = pattern_new(stream, error);
	int64_t run;

	if (!pattern || !selection_one_run(selection, &run, frames, error))
		return NULL;

	g_autoptr(Cursor) cursor = store_stream(
		selection->store,
		stream ? "query/run/frames:of_streams" : "query/run/frames:measured",
		BIND({ "run", integer_value(run) }, { "first", integer_value(range.first) },
		     { "last", integer_value(range.last) }),
		error);

	while (cursor && cursor_next(cursor))
		if (!stream || g_regex_match(pattern, value_text(&cursor->row[0]), 0, NULL))
			table_add_row(frames, cursor->row);
	if (!cursor || !cursor_finish(cursor, error))
		return NULL;
	if (frames->rows)
		return g_steal_pointer(&frames);
	if (stream || range.first > 0)
		fail(error, ERROR_USAGE, "run %" PRId64 " has no such frames", run);
	else
		fail(error, ERROR_USAGE,
		     "run %" PRId64
		     " has no frames; ingest a glretrace profile, or a log with a row for each frame",
		     run);
	return NULL;
}

/* The column of a table of frames for @clock; for CLOCK_EITHER, the first that has any value. */
static const char *
frame_clock_column(const Table *frames, Clock clock)
{
	if (clock != CLOCK_EITHER)
		return clock_columns[clock];
	for (clock = CLOCK_CPU; clock < CLOCK_WALL; clock++)
		if (table_has_values(frames, clock_columns[clock]))
			break;
	return clock_columns[clock];
}

/* Unless a clock is named, frames without calls, such as a monitor's, are ranked by wall time. */
static const char *
ranking_column(const Table *frames, Clock clock)
{
	if (clock == CLOCK_EITHER && !table_has_values(frames, "calls") &&
	    table_has_values(frames, "duration_ns"))
		return "duration_ns";
	return frame_clock_column(frames, clock);
}

Table *
query_frames(const Selection *selection, const char *stream, FrameRange range,
	     const Clock *slowest_on, GError **error)
{
	Table *frames = read_frames(selection, stream, range, error);

	if (frames && slowest_on)
		table_rank_by(frames, ranking_column(frames, *slowest_on));
	return frames;
}

/* The rows from @first up to @end are one stream's. */
static void
add_statistics(Table *result, const Table *frames, size_t first, size_t end, bool with_startup,
	       int64_t warmup_ns)
{
	static const Clock clocks[] = { CLOCK_WALL, CLOCK_CPU, CLOCK_GPU };
	const char *stream = table_text(frames, first, "stream");

	for (double elapsed_ns = 0; first < end && elapsed_ns < (double)warmup_ns; first++)
		if (!same_text(table_text(frames, first, "remark"), "impossible"))
			elapsed_ns += fmax(0, table_real(frames, first, "duration_ns"));
	for (size_t i = 0; i < G_N_ELEMENTS(clocks); i++) {
		g_autoptr(GArray) times = reals_new();
		bool wall = clocks[i] == CLOCK_WALL;

		for (size_t row = first; row < end; row++) {
			const char *remark = table_text(frames, row, "remark");
			double ns = table_real(frames, row, clock_columns[clocks[i]]);

			if (!isnan(ns) &&
			    (!remark || (with_startup && same_text(remark, "start-up"))))
				reals_add(times, ns);
		}

		FrameStatistics s = frame_statistics(times);

		if (s.frames)
			table_add_row(result,
				      ROW(text_value(stream), text_value(clock_name(clocks[i])),
					  integer_value(s.frames), real_value(s.total_ns),
					  real_value(wall ? s.fps : NAN),
					  real_value(s.total_ns / (double)s.frames),
					  real_value(s.median_ns), real_value(s.p90_ns),
					  real_value(s.p99_ns), real_value(s.max_ns),
					  real_value(wall ? s.low_1pct_fps : NAN),
					  real_value(wall ? s.low_01pct_fps : NAN),
					  real_value(s.stutter_pct)));
	}
}

Table *
query_frame_statistics(const Selection *selection, const char *stream, const FrameRange *range,
		       int64_t warmup_ns, GError **error)
{
	g_autoptr(Table) frames =
		read_frames(selection, stream, range ? *range : ALL_FRAMES, error);

	if (!frames)
		return NULL;

	Table *result = table_new(
		"stream clock frames total_ns fps mean_ns median_ns p90_ns p99_ns max_ns low_1pct_fps low_01pct_fps stutter_pct");

	for (size_t first = 0, end = 1; first < frames->rows; first = end++) {
		while (end < frames->rows &&
		       table_integer(frames, end, "frame") >
			       table_integer(frames, end - 1, "frame") &&
		       same_text(table_text(frames, end, "stream"),
				 table_text(frames, first, "stream")))
			end++;
		add_statistics(result, frames, first, end, range != NULL, warmup_ns);
	}
	table_take_remarks(result, frames);
	if (!result->rows)
		table_note(result, "no frame with a time is left%s",
			   warmup_ns ? " after the warm-up, which needs wall times" : "");
	return result;
}
