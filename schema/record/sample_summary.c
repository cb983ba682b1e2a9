/* Keeps a capture's samples, and gives the run the time-weighted means worth tracking. */
#include "summary.h"

typedef struct {
	const char *metric, *source;
	double weighted_sum, weight;
} SampleMean;

struct SampleMeans {
	GHashTable *index; /* the set of SampleMean, by metric and source */
	GPtrArray *series; /* the same, in the order they came */
};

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

void
sample_means_free(SampleMeans *means)
{
	if (!means)
		return;
	g_hash_table_unref(means->index);
	g_ptr_array_unref(means->series);
	g_free(means);
}

static SampleMean *
series_of(Capture *capture, const Sample *sample)
{
	SampleMean key = { .metric = sample->metric, .source = sample->source };

	if (!capture->sample_means) {
		capture->sample_means = g_new(SampleMeans, 1);
		capture->sample_means->index = g_hash_table_new(hash_series, same_series);
		capture->sample_means->series = g_ptr_array_new_with_free_func(g_free);
	}

	SampleMean *series = g_hash_table_lookup(capture->sample_means->index, &key);

	if (!series) {
		series = g_memdup2(&key, sizeof(key));
		g_hash_table_add(capture->sample_means->index, series);
		g_ptr_array_add(capture->sample_means->series, series);
	}
	return series;
}

void
capture_add_sample(Capture *capture, const Sample *sample)
{
	SampleMean *series = series_of(capture, sample);
	double weight = sample->duration_ns == ABSENT ? 1 : (double)sample->duration_ns;

	series->weighted_sum += weight * sample->value;
	series->weight += weight;
	capture_add(capture, &sample_records, sample);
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

void
summarise_samples(Capture *capture)
{
	for (size_t i = 0; capture->sample_means && i < capture->sample_means->series->len; i++) {
		const SampleMean *series = capture->sample_means->series->pdata[i];

		if (is_tracked(series->metric))
			measure_series(capture, series);
	}
}
