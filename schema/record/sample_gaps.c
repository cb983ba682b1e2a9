/*
 * In a log of snapshots, a row stands for the time between it and its neighbour. Where the logger
 * stopped for a while, that would make one reading stand for the whole pause.
 */
#include "summary.h"

#include "framehouse/stats.h"

/* A sample that lasts more usual periods than this spans a gap. */
#define MOST_PERIODS 10

/* Other logs give the length of each interval, or a row only when a value changes. */
static const struct {
	const char *mode;
	bool read_at_end;
} snapshot_logs[] = {
	{ "nvidia-smi", false },
	{ "mangohud-sampled", true },
	{ "intel_gpu_mon", true },
};

/* The lower median over the rows, each of which gives several samples. */
static bool
find_usual_period(Spool *samples, int64_t *period_ns, GError **error)
{
	g_autoptr(GArray) periods = reals_new();
	Sample sample, previous = { .time_ns = ABSENT };

	if (!spool_rewind(samples, error))
		return false;
	while (!spool_at_end(samples)) {
		if (!spool_read(samples, &sample, sizeof(sample), error))
			return false;
		if (sample.duration_ns > 0 && sample.time_ns != previous.time_ns) {
			reals_add(periods, (double)sample.duration_ns);
			previous = sample;
		}
	}
	reals_sort(periods);
	if (periods->len)
		*period_ns = round_to_integer(reals_data(periods)[(periods->len - 1) / 2]);
	return true;
}

bool
find_cadence(const char *mode, Spool *samples, Cadence *cadence, GError **error)
{
	*cadence = (Cadence){ .period_ns = ABSENT };
	for (size_t i = 0; i < G_N_ELEMENTS(snapshot_logs); i++) {
		if (same_text(mode, snapshot_logs[i].mode)) {
			cadence->read_at_end = snapshot_logs[i].read_at_end;
			return find_usual_period(samples, &cadence->period_ns, error);
		}
	}
	return true;
}

bool
trim_gap(const Cadence *cadence, Sample *sample, Gap *gap)
{
	if (cadence->period_ns == ABSENT || sample->time_ns == ABSENT ||
	    sample->duration_ns <= MOST_PERIODS * cadence->period_ns)
		return false;

	/* A count is a total over its interval, however long that is. */
	if (g_str_has_suffix(sample->metric, "_count"))
		return false;
	gap->duration_ns = sample->duration_ns - cadence->period_ns;
	if (gap->duration_ns <= SHORTEST_GAP_NS)
		return false;
	sample->duration_ns = cadence->period_ns;
	if (cadence->read_at_end) {
		gap->start_ns = sample->time_ns;
		sample->time_ns += gap->duration_ns;
	} else {
		gap->start_ns = sample->time_ns + sample->duration_ns;
	}
	return true;
}

void
capture_note_gap(Capture *capture, Gap gap)
{
	capture_diagnose(capture, "gap", 1,
			 "the log has a gap of %.6g s from %.6g s on, which no sample covers",
			 (double)gap.duration_ns / NS_PER_SECOND,
			 (double)gap.start_ns / NS_PER_SECOND);
}
