/* The --measurement-file of gfxrecon-replay: the rate over a range, and each frame's wall time. */
#include "../document.h"
#include "gfxrecon.h"

#include <inttypes.h>

#define DEPTH_OF_DURATIONS 3

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(head, "\\A\\s*\\{\\s*\"frame_range\"\\s*:\\s*\\{");
}

static bool
add_frames(Capture *capture, const TimedRange *range, json_object *durations, const Input *input,
	   GError **error)
{
	for (size_t i = 0; i < array_length(durations); i++) {
		Frame frame = frame_blank(range->first_frame + (int64_t)i);

		frame.duration_ns = round_to_integer(document_number(array_item(durations, i), ""));
		if (frame.duration_ns == ABSENT)
			return input_fail(input, error,
					  "the duration of frame %" PRId64 " is not a number",
					  frame.frame);
		if (!capture_add_frame(capture, &frame))
			break;
	}
	if (durations && capture->frame_count != range->frames)
		capture_diagnose(capture, "frame_count", 1,
				 "the range has %" PRId64 " frames, but %" PRId64
				 " have a duration",
				 range->frames, capture->frame_count);
	return true;
}

static TimedRange
range_of(json_object *fields)
{
	double frames = document_number(fields, "/frame_count");
	double first = document_number(fields, "/start_frame");

	/* The keys are sorted, so a cut file loses the start before the end. */
	if (isnan(first))
		first = document_number(fields, "/end_frame") - frames;
	return (TimedRange){ .first_frame = round_to_integer(first),
			     .frames = round_to_integer(frames),
			     .seconds = document_number(fields, "/duration"),
			     .fps = document_number(fields, "/fps") };
}

static bool
read_measurements(Reading *reading, GError **error)
{
	g_autoptr(Document) document =
		document_read_maybe_cut(reading->input, DEPTH_OF_DURATIONS, error);

	if (!document)
		return false;

	/* It ranks below the standard output, which alone says whether the replay lived on. */
	g_autoptr(Capture) capture = gfxrecon_capture_new("gfxrecon-measurements", RANK_FRAME_LOG);
	json_object *fields = document_find(document->root, "/frame_range", json_type_object);
	json_object *durations = document_find(fields, "/frame_durations", json_type_array);
	const TimedRange range = range_of(fields);

	if (document->is_cut)
		capture_degrade(capture, STATUS_INCOMPLETE, "the file is cut off");
	if (timed_range_is_possible(&range)) {
		timed_range_measure(&range, capture);
		if (!add_frames(capture, &range, durations, reading->input, error))
			return false;
	} else if (!document->is_cut) {
		return input_fail(
			reading->input, error,
			"'frame_range' needs 'start_frame', 'frame_count', 'duration' and 'fps', as numbers that are not negative");
	}
	return long_arrays_check(document->long_arrays, error) &&
	       reading_add(reading, g_steal_pointer(&capture), error);
}

const Format gfxrecon_json_format = { "gfxreconstruct measurement file", recognise,
				      read_measurements };
