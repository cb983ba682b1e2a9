/* Checks a capture's samples, and gives the run the time-weighted means worth tracking. */
#include "summary.h"

#include "framehouse/sample_range.h"

typedef struct {
	const char *metric, *source;
	SampleRange range;
	double weighted_sum, weight;
} SampleMean;

typedef struct {
	Capture *capture;
	GHashTable *index; /* the set of SampleMean, by metric and source */
	GPtrArray *series; /* the same, in the order they came */
	Cadence cadence;
	int64_t gaps_until_ns; /* where the latest gap ends */
} SampleMeans;

static guint
hash_series(const void *data)
{
	const SampleMean *series = data;

	return g_direct_hash(series->metric) * 31 + g_direct_hash(series->source);
}

static gboolean
same_series(const void *a, const void *b)
{
	const SampleMean *x = a, *y = b;

	return x->metric == y->metric && x->source == y->source;
}

static SampleMean *
series_of(SampleMeans *means, const Sample *sample)
{
	SampleMean key = { .metric = sample->metric, .source = sample->source };
	SampleMean *series = g_hash_table_lookup(means->index, &key);

	if (!series) {
		key.range = sample_range(key.metric);
		series = g_memdup2(&key, sizeof(key));
		g_hash_table_add(means->index, series);
		g_ptr_array_add(means->series, series);
	}
	return series;
}

/* Every series of a log meets the same gap, which counts once. */
static void
note_gap(SampleMeans *means, Gap gap)
{
	if (gap.start_ns < means->gaps_until_ns)
		return;
	capture_note_gap(means->capture, gap);
	means->gaps_until_ns = gap.start_ns + gap.duration_ns;
}

static void
take_sample(SampleMeans *means, int64_t position, Sample sample)
{
	SampleMean *series = series_of(means, &sample);
	bool impossible = !is_in_range(series->range, sample.value);
	Gap gap;
	bool trimmed = trim_gap(&means->cadence, &sample, &gap);

	if (trimmed)
		note_gap(means, gap);
	if (trimmed || impossible)
		capture_add(means->capture, &sample_correction_records,
			    &(SampleCorrection){ position, impossible, sample.time_ns,
						 sample.duration_ns });
	if (impossible) {
		capture_diagnose(
			means->capture, "impossible_sample", 1,
			"impossible readings are left out; the first is %s of %g, outside %g to %g",
			sample.metric, sample.value, series->range.least, series->range.greatest);
		return;
	}

	double weight = sample.duration_ns == ABSENT ? 1 : (double)sample.duration_ns;

	series->weighted_sum += weight * sample.value;
	series->weight += weight;
}

/*
 * Every measurement is tracked over builds, so few metrics get one: those of the hardware, whose
 * sources keep their names from run to run.
 */
static bool
is_tracked(const char *metric)
{
	static const char *const tracked[] = {
		"gpu_freq_mhz",		 "gpu_freq_requested_mhz",
		"gpu_memory_freq_mhz",	 "gpu_busy_pct",
		"engine_busy_pct",	 "rc6_pct",
		"gpu_power_w",		 "gpu_power_limit_w",
		"package_power_w",	 "gpu_temp_c",
		"gpu_memory_used_bytes", "cpu_busy_pct",
		"cpu_freq_mhz",		 "cpu_temp_c",
		"memory_used_bytes",	 "process_rss_bytes",
		"memory_read_mib_per_s", "memory_write_mib_per_s",
		"battery_rate_ma",	 NULL,
	};

	return g_strv_contains(tracked, metric);
}

static void
measure_series(Capture *capture, const SampleMean *series)
{
	const char *source = series->source;

	/* In a log of several processes' frames, only the samples of the measured one count. */
	if (*capture->stream && *source) {
		if (!same_text(source, capture->stream))
			return;
		source = "";
	}

	/* Some GPUs have a power counter that never moves. */
	if (series->weight > 0 &&
	    (series->weighted_sum != 0 || !g_str_has_suffix(series->metric, "_w")))
		capture_measure(
			capture,
			intern_printf("monitor.%s%s%s", source, *source ? "." : "", series->metric),
			series->weighted_sum / series->weight);
}

bool
summarise_samples(Capture *capture, GError **error)
{
	Spool *samples = capture_records(capture, &sample_records);

	if (!samples)
		return true;

	g_autoptr(GHashTable) index = g_hash_table_new(hash_series, same_series);
	g_autoptr(GPtrArray) all_series = g_ptr_array_new_with_free_func(g_free);
	SampleMeans means = { capture, index, all_series, .gaps_until_ns = INT64_MIN };
	Sample sample;

	if (!find_cadence(capture->mode, samples, &means.cadence, error) ||
	    !spool_rewind(samples, error))
		return false;
	for (int64_t position = 0; !spool_at_end(samples); position++) {
		if (!spool_read(samples, &sample, sizeof(sample), error))
			return false;
		take_sample(&means, position, sample);
	}
	for (size_t i = 0; i < all_series->len; i++) {
		const SampleMean *series = all_series->pdata[i];

		if (is_tracked(series->metric))
			measure_series(capture, series);
	}
	return true;
}
