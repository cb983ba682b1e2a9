/* A capture's frames. They wait in a spool as other records do, but can be revised there. */
#include "summary.h"

Frame
frame_blank(int64_t number)
{
	return (Frame){
		.stream = "",
		.frame = number,
		.start_ns = ABSENT,
		.duration_ns = ABSENT,
		.cpu_ns = ABSENT,
		.gpu_ns = ABSENT,
		.calls = ABSENT,
		.draws = ABSENT,
		.pixels = ABSENT,
	};
}

bool
fail_on_frames(GError **error)
{
	return fail(error, ERROR_INPUT, "more than %d frames, which is the limit", MAX_FRAMES);
}

bool
capture_add_frame(Capture *capture, const Frame *frame)
{
	if (capture->error)
		return false;
	if (capture->frame_count == MAX_FRAMES)
		return fail_on_frames(&capture->error);
	spool_write(capture_spool(capture, &frame_records), frame, sizeof(*frame));
	capture->frame_count++;
	return true;
}

void
capture_set_frame_duration(Capture *capture, int64_t place, int64_t duration_ns)
{
	spool_amend(capture_spool(capture, &frame_records),
		    (size_t)place * sizeof(Frame) + offsetof(Frame, duration_ns), &duration_ns,
		    sizeof(duration_ns));
}

void
capture_drop_frames(Capture *capture)
{
	capture_drop_records(capture, &frame_records);
	capture->frame_count = 0;
}

bool
capture_revise_frames(Capture *capture, FrameReviser revise, void *data, GError **error)
{
	Spool *frames = capture_records(capture, &frame_records);

	if (!frames)
		return true;
	if (!spool_rewind(frames, error))
		return false;
	for (size_t offset = 0; !spool_at_end(frames); offset += sizeof(Frame)) {
		Frame before, frame;

		if (!spool_read(frames, &before, sizeof(before), error))
			return false;
		frame = before;
		if (!revise(&frame, data, error))
			return false;
		if (memcmp(&frame, &before, sizeof(frame)) != 0)
			spool_amend(frames, offset, &frame, sizeof(frame));
	}
	return spool_rewind(frames, error);
}
