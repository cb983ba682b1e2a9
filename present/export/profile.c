/* A run's calls as glretrace printed them. */
#include "framehouse/export.h"
#include "framehouse/shown_run.h"

#include <inttypes.h>

typedef struct {
	FILE *out;
	int64_t frame;	   /* the first that has not been ended */
	int64_t no_pixels; /* what glretrace prints for a call without a count */
} Profile;

static void
end_frames_before(Profile *profile, int64_t frame)
{
	for (; profile->frame < frame; profile->frame++)
		(void)fputs("frame_end\n", profile->out);
}

static bool
write_call(const Call *call, const char *function, void *data, G_GNUC_UNUSED GError **error)
{
	static const CallField printed[] = {
		CALL_NO,	 CALL_GPU_START,   CALL_GPU,	      CALL_CPU_START,
		CALL_CPU,	 CALL_VSIZE_START, CALL_VSIZE_CHANGE, CALL_RSS_START,
		CALL_RSS_CHANGE, CALL_PIXELS,	   CALL_PROGRAM,
	};
	Profile *profile = data;

	end_frames_before(profile, call->field[CALL_FRAME]);
	(void)fputs("call", profile->out);
	for (size_t i = 0; i < G_N_ELEMENTS(printed); i++) {
		int64_t value = call->field[printed[i]];

		if (value == ABSENT)
			value = printed[i] == CALL_PIXELS ? profile->no_pixels : 0;
		if (value)
			(void)fprintf(profile->out, " %" PRId64, value);
		else
			(void)fputs(" 0", profile->out);
	}
	(void)fprintf(profile->out, " %s\n", function);
	return true;
}

/* A cut-off profile stays without this line, so that it is not taken for a whole one. */
static void
write_summary(const Table *replay, FILE *out)
{
	double frames = table_real(replay, 0, "rendered"), fps = table_real(replay, 0, "fps");
	/* The reader lengthened the span by this much, to allow for the line's rounding. */
	double seconds = table_real(replay, 0, "span_ns") / (1 + 1e-5) / NS_PER_SECOND;

	if (same_text(table_text(replay, 0, "status"), "complete") && !isnan(frames + seconds))
		(void)fprintf(out, "Rendered %.0f frames in %g secs, average of %g fps\n", frames,
			      seconds, isnan(fps) ? 0 : fps);
}

bool
export_profile(const Selection *selection, FrameRange frames, FILE *out, Table *remarks,
	       GError **error)
{
	g_auto(ShownRun) run = { 0 };

	if (!shown_run_open(selection, &run, remarks, error))
		return false;

	g_autoptr(Table) replay =
		store_query(run.store, "present/export/profile:replay", BIND_RUN(&run), error);

	if (!replay)
		return false;
	if (!replay->rows || run.pruned)
		return shown_run_lacks_calls(&run, error);

	int64_t last_frame = table_integer(replay, 0, "frames") - 1;
	Profile profile = { out, frames.first,
			    strstr(table_text(replay, 0, "mode"), "pixels") ? -1 : 0 };

	if (frames.first > last_frame)
		return fail(error, ERROR_USAGE, "the frames of %s go from 0 to %" PRId64, run.name,
			    last_frame);
	(void)fputs(
		"# call no gpu_start gpu_dura cpu_start cpu_dura vsize_start vsize_dura rss_start rss_dura pixels program name\n",
		out);
	if (!store_each_call(run.store, run.id, frames.first, frames.last, write_call, &profile,
			     error))
		return false;
	end_frames_before(&profile, MIN(table_integer(replay, 0, "whole_frames"),
					MIN(frames.last, last_frame) + 1));
	if (frames.first == 0 && frames.last >= last_frame)
		write_summary(replay, out);
	return true;
}
