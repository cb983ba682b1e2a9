/* The measurements that a run gets from its frames, whatever their source. */
#include "summary.h"

#include "framehouse/stats.h"

#include <inttypes.h>

static int64_t
time_of(const Frame *frame, size_t clock)
{
	return G_STRUCT_MEMBER(int64_t, frame, (glong)clock);
}

static bool
is_impossible(int64_t ns, int64_t longest_ns)
{
	return ns != ABSENT && !is_possible_time(ns, longest_ns);
}

/* A sum over calls may exceed the replay, since the GPU overlaps them; a reported time may not. */
static void
mark_impossible_frames(Capture *capture)
{
	int64_t longest_ns = capture->span_ns == ABSENT ? LONGEST_CALL_NS : capture->span_ns;

	for (size_t i = 0; i < capture->frames->len; i++) {
		Frame *frame = &g_array_index(capture->frames, Frame, i);
		int64_t longest_work_ns = frame->calls > 0 ? INT64_MAX : longest_ns;

		frame->impossible |= is_impossible(frame->duration_ns, longest_ns) ||
				     is_impossible(frame->cpu_ns, longest_work_ns) ||
				     is_impossible(frame->gpu_ns, longest_work_ns);
		if (frame->impossible)
			capture_diagnose(
				capture, "impossible_frame_time", 1,
				"frames with impossible times are left out of the summaries; the first is frame %" PRId64,
				frame->frame);
	}
}

static FrameStatistics
statistics_of(const Capture *capture, const GArray *frames, size_t clock, int64_t first_frame,
	      bool with_partial)
{
	g_autoptr(GArray) times = reals_new();

	for (size_t i = 0; i < frames->len; i++) {
		const Frame *frame = &g_array_index(frames, Frame, i);

		if (frame->frame >= first_frame && !frame->impossible &&
		    (with_partial || !frame->partial) && time_of(frame, clock) != ABSENT &&
		    same_text(frame->stream, capture->stream))
			reals_add(times, (double)time_of(frame, clock));
	}
	return frame_statistics(times);
}

void
measure_steady_frames(Capture *capture, const GArray *frames, int64_t first_frame)
{
	FrameStatistics wall =
		statistics_of(capture, frames, offsetof(Frame, duration_ns), first_frame, false);
	FrameStatistics cpu =
		statistics_of(capture, frames, offsetof(Frame, cpu_ns), first_frame, false);
	FrameStatistics gpu =
		statistics_of(capture, frames, offsetof(Frame, gpu_ns), first_frame, false);

	/* A replay's rate is glretrace's own figure, which covers loading too. */
	if (!capture->has_startup)
		capture_measure(capture, "fps", wall.fps);
	capture_measure(capture, "frame_time_median_ns", wall.median_ns);
	capture_measure(capture, "frame_time_p99_ns", wall.p99_ns);
	capture_measure(capture, "low_1pct_fps", wall.low_1pct_fps);
	capture_measure(capture, "low_01pct_fps", wall.low_01pct_fps);
	capture_measure(capture, "stutter_pct", wall.stutter_pct);
	capture_measure(capture, "frame_cpu_median_ns", cpu.median_ns);
	capture_measure(capture, "frame_cpu_p99_ns", cpu.p99_ns);
	capture_measure(capture, "frame_gpu_median_ns", gpu.median_ns);
	capture_measure(capture, "frame_gpu_p99_ns", gpu.p99_ns);
}

static void
measure_time(Capture *capture, const char *metric, int64_t ns)
{
	capture_measure(capture, metric, ns == ABSENT ? NAN : (double)ns);
}

/* Totals and start-up mean something only for a replay, which does the same work every time. */
static void
measure_replay(Capture *capture)
{
	const GArray *frames = capture->frames;
	const Frame *first = &g_array_index(frames, Frame, 0);

	capture_measure(capture, "cpu_total_ns",
			statistics_of(capture, frames, offsetof(Frame, cpu_ns), 0, true).total_ns);
	capture_measure(capture, "gpu_total_ns",
			statistics_of(capture, frames, offsetof(Frame, gpu_ns), 0, true).total_ns);
	if (!first->impossible && !first->partial) {
		measure_time(capture, "startup_ns", first->duration_ns);
		measure_time(capture, "startup_cpu_ns", first->cpu_ns);
	}
}

void
summarise_frames(Capture *capture)
{
	if (!capture->frames->len)
		return;
	mark_impossible_frames(capture);
	measure_steady_frames(capture, capture->frames, capture->has_startup);
	if (capture->has_startup)
		measure_replay(capture);
}
