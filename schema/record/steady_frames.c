/* Exact quantiles need every time in memory, so the clocks wait in spools and take turns. */
#include "framehouse/capture.h"
#include "framehouse/stats.h"

struct SteadyFrames {
	int64_t first_frame;
	Spool *wall, *cpu, *gpu; /* double */
};

SteadyFrames *
steady_frames_new(int64_t first_frame)
{
	SteadyFrames *steady = g_new(SteadyFrames, 1);

	*steady = (SteadyFrames){ first_frame, spool_new(), spool_new(), spool_new() };
	return steady;
}

void
steady_frames_free(SteadyFrames *steady)
{
	if (!steady)
		return;
	spool_free(steady->wall);
	spool_free(steady->cpu);
	spool_free(steady->gpu);
	g_free(steady);
}

static void
add_time(Spool *times, int64_t ns)
{
	double time = (double)ns;

	if (ns != ABSENT)
		spool_write(times, &time, sizeof(time));
}

void
steady_frames_add(SteadyFrames *steady, const Frame *frame)
{
	if (frame->frame < steady->first_frame || frame->impossible || frame->partial)
		return;
	add_time(steady->wall, frame->duration_ns);
	add_time(steady->cpu, frame->cpu_ns);
	add_time(steady->gpu, frame->gpu_ns);
}

static bool
summarise_clock(Spool *spooled, FrameStatistics *statistics, GError **error)
{
	g_autoptr(GArray) times = reals_new();

	if (!spool_rewind(spooled, error))
		return false;
	g_array_set_size(times, (guint)(spool_size(spooled) / sizeof(double)));
	for (size_t i = 0; i < times->len; i++)
		if (!spool_read(spooled, &reals_data(times)[i], sizeof(double), error))
			return false;
	*statistics = frame_statistics(times);
	return true;
}

bool
steady_frames_measure(SteadyFrames *steady, Capture *capture, GError **error)
{
	FrameStatistics wall, cpu, gpu;

	if (!summarise_clock(steady->wall, &wall, error) ||
	    !summarise_clock(steady->cpu, &cpu, error) ||
	    !summarise_clock(steady->gpu, &gpu, error))
		return false;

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
	return true;
}
