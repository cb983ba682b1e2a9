/* The measurements that a run gets from its frames, whatever their source. */
#include "summary.h"

#include <inttypes.h>

typedef struct {
	Capture *capture;
	SteadyFrames *steady;
	int64_t frames_seen;
	Frame first;
	double cpu_total_ns, gpu_total_ns; /* NAN until a frame has such a time */
} FrameSummary;

static bool
is_impossible(int64_t ns, int64_t longest_ns)
{
	return ns != ABSENT && !is_possible_time(ns, longest_ns);
}

/* A sum over calls may exceed the replay, since the GPU overlaps them; a reported time may not. */
static bool
has_impossible_time(const Capture *capture, const Frame *frame)
{
	int64_t longest_ns = capture->span_ns == ABSENT ? LONGEST_CALL_NS : capture->span_ns;
	int64_t longest_work_ns = frame->calls > 0 ? INT64_MAX : longest_ns;

	return is_impossible(frame->duration_ns, longest_ns) ||
	       is_impossible(frame->cpu_ns, longest_work_ns) ||
	       is_impossible(frame->gpu_ns, longest_work_ns);
}

static void
add_to_total(double *total_ns, int64_t ns)
{
	if (ns != ABSENT)
		*total_ns = (isnan(*total_ns) ? 0 : *total_ns) + (double)ns;
}

static bool
take_frame(Frame *frame, void *data, G_GNUC_UNUSED GError **error)
{
	FrameSummary *summary = data;

	frame->impossible |= has_impossible_time(summary->capture, frame);
	if (!summary->frames_seen++)
		summary->first = *frame;
	if (frame->impossible) {
		capture_diagnose(
			summary->capture, "impossible_frame_time", 1,
			"frames with impossible times are left out of the summaries; the first is frame %" PRId64,
			frame->frame);
	} else if (same_text(frame->stream, summary->capture->stream)) {
		steady_frames_add(summary->steady, frame);
		add_to_total(&summary->cpu_total_ns, frame->cpu_ns);
		add_to_total(&summary->gpu_total_ns, frame->gpu_ns);
	}
	return true;
}

static void
measure_time(Capture *capture, const char *metric, int64_t ns)
{
	capture_measure(capture, metric, ns == ABSENT ? NAN : (double)ns);
}

/* Totals and start-up mean something only for a replay, which does the same work every time. */
static void
measure_replay(Capture *capture, const FrameSummary *summary)
{
	const Frame *first = &summary->first;

	capture_measure(capture, "cpu_total_ns", summary->cpu_total_ns);
	capture_measure(capture, "gpu_total_ns", summary->gpu_total_ns);
	if (!first->impossible && !first->partial) {
		measure_time(capture, "startup_ns", first->duration_ns);
		measure_time(capture, "startup_cpu_ns", first->cpu_ns);
	}
}

bool
summarise_frames(Capture *capture, GError **error)
{
	if (!capture->frame_count)
		return true;

	g_autoptr(SteadyFrames) steady = steady_frames_new(capture->has_startup);
	FrameSummary summary = { capture, steady, .cpu_total_ns = NAN, .gpu_total_ns = NAN };

	if (!capture_revise_frames(capture, take_frame, &summary, error) ||
	    !steady_frames_measure(steady, capture, error))
		return false;
	if (capture->has_startup)
		measure_replay(capture, &summary);
	return true;
}
