/* The output_file of Mesa's Vulkan overlay layer. A row sums up a window of frames. */
#include "log.h"

#include "framehouse/sample_range.h"

static const ChannelRule rules[] = {
	{ "fps", "fps" },
	{ "frame", "frame_count" },
	{ "frame_timing\\(us\\)", NULL, MICROSECONDS },
	{ "device", "device", 1, CHANNEL_ZERO_IS_ABSENT }, /* these two are only shown on screen */
	{ "format", "format", 1, CHANNEL_ZERO_IS_ABSENT },
	{ 0 },
};

typedef struct {
	Log *log;
	int fps, frame, frame_timing, gpu_timing; /* columns */
	double time;				  /* where the next window starts */
	double frames, weight;			  /* their quotient is the rate */
	bool per_frame;
} Overlay;

static bool
is_header(const Sheet *sheet)
{
	return sheet_has(sheet, "frame_timing(us)") ||
	       (sheet_has(sheet, "fps") && sheet_has(sheet, "device") &&
		sheet_has(sheet, "format"));
}

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return sheet_recognise(head, is_header);
}

/*
 * The sum of the times of a frame's command buffers, in nanoseconds. The layer prints 0 on a driver
 * whose timestamps it cannot read, such as lavapipe.
 */
static double
gpu_time(const Overlay *overlay)
{
	double ns = log_value(overlay->log, overlay->gpu_timing);

	return ns > 0 ? ns : NAN;
}

static bool
add_window(Overlay *overlay, GError **error)
{
	Log *log = overlay->log;
	double fps = log_value(log, overlay->fps), frames = log_value(log, overlay->frame);
	Interval window = { overlay->time, log_value(log, overlay->frame_timing) };

	if (isnan(window.duration) && fps > 0)
		window.duration = round(frames / fps * SECONDS);
	if (window.duration < 0 || window.start + window.duration > LONGEST_LOG_NS)
		return input_fail(log->sheet->input, error, "the row covers an impossible time");
	if (isnan(window.duration))
		window = log_periodic_interval(log, log->rows - 1);
	if (isnan(fps) && window.duration > 0)
		fps = frames / window.duration * SECONDS;
	log_add_row(log, log->values, NULL, window);
	if (fps > 0 && is_in_range(sample_range("fps"), fps)) {
		double weight = isnan(window.duration) ? 1 : window.duration;

		add_reading(log->capture, intern("frame_time_ns"), intern(""), window,
			    SECONDS / fps);
		overlay->frames += fps * weight;
		overlay->weight += weight;
	}
	overlay->time = window.start + window.duration;

	/* With fps_sampling_period=0 a row is a frame, except that the first is two. */
	overlay->per_frame &= frames == 1 || log->rows == 1;
	if (overlay->per_frame && frames == 1) {
		Frame frame = frame_blank(log->capture->frame_count);

		frame.start_ns = round_to_integer(window.start);
		frame.duration_ns = round_to_integer(window.duration);
		set_frame_work(&frame, NAN, gpu_time(overlay));
		capture_add_frame(log->capture, &frame);
	}
	return true;
}

static bool
read_overlay(Reading *reading, GError **error)
{
	g_autoptr(Log) log = log_open(reading, is_header, "mesa-overlay", error);

	if (!log)
		return false;

	Capture *capture = log->capture;
	Overlay overlay = { log,
			    sheet_column(log->sheet, "fps"),
			    sheet_column(log->sheet, "frame"),
			    sheet_column(log->sheet, "frame_timing(us)"),
			    sheet_column(log->sheet, "gpu_timing(ns)"),
			    .per_frame = true };

	log->stray_first_comma = true;
	log_map(log, rules);
	while (log_next_row(log))
		if (!add_window(&overlay, error))
			return false;
	capture->span_ns = round_to_integer(overlay.time);
	if (overlay.per_frame && capture->frame_count) {
		capture->rank = RANK_FRAME_LOG;
	} else {
		capture_drop_frames(capture);
		capture->rank = RANK_SAMPLED_FRAMES;
		capture->mode = intern("mesa-overlay-sampled");
		capture_measure(capture, "fps",
				overlay.weight > 0 ? overlay.frames / overlay.weight : NAN);
	}
	return log_finish(log, error);
}

const Format mesa_overlay_format = { "log of the Mesa overlay", recognise, read_overlay };
