/*
 * Which of several GPUs did the work. The busiest will not do: the primary one has the display to
 * serve whichever renders. But a secondary one rests unless it is given work.
 */
#include "monitor.h"

#include "framehouse/sample_range.h"

/* A load between these decides nothing. */
#define IDLE_PCT 2
#define WORKING_PCT 10

static const Gpu *
gpu_at(const Readings *readings, size_t index)
{
	return &g_array_index(readings->gpus, Gpu, index);
}

const char *
card_of_client(const Readings *readings, const Client *client)
{
	for (size_t i = 0; client->slot && i < readings->gpus->len; i++)
		if (gpu_at(readings, i)->slot == client->slot)
			return gpu_at(readings, i)->card;
	if (readings->gpus->len > 1)
		return client->slot ? client->slot : client->driver;
	return readings->gpus->len ? gpu_at(readings, 0)->card : intern("");
}

/* Over the readings that were taken while the workload ran. */
static double
mean_level(const GArray *snapshots, const char *kind, const char *card)
{
	double sum = 0;
	int count = 0;

	for (size_t i = 1; i + 1 < snapshots->len; i++) {
		const SensorValue *reading =
			snapshot_value(&g_array_index(snapshots, Snapshot, i), kind, card);

		if (reading &&
		    is_in_range(sample_range(reading->kind->metric), sensor_level(reading))) {
			sum += sensor_level(reading);
			count++;
		}
	}
	return count ? sum / count : NAN;
}

static double
mean_rate(const GArray *snapshots, const char *kind, const char *card)
{
	if (!snapshots->len)
		return NAN;
	return sensor_rate(&g_array_index(snapshots, Snapshot, 0),
			   &g_array_index(snapshots, Snapshot, snapshots->len - 1), kind, card);
}

/* NAN for a GPU that was awake and does not say how busy, as under NVIDIA's driver. */
static double
load_pct(const GArray *snapshots, const char *card)
{
	double busy = mean_level(snapshots, "gpu_busy", card);
	double resting = mean_rate(snapshots, "rc6", card);

	if (!isnan(busy))
		return busy;
	if (!isnan(resting))
		return 100 - resting;
	return mean_rate(snapshots, "gpu_asleep", card) > 100 - IDLE_PCT ? 0 : NAN;
}

const char *
working_gpu(const Readings *readings)
{
	const char *primary = NULL, *busiest_secondary = NULL;
	double highest_load = WORKING_PCT;
	bool secondaries_idle = true;

	if (readings->gpus->len == 1)
		return gpu_at(readings, 0)->card;
	for (size_t i = 0; i < readings->gpus->len; i++) {
		const Gpu *gpu = gpu_at(readings, i);

		if (gpu->is_primary) {
			primary = gpu->card;
			continue;
		}

		double load = load_pct(readings->snapshots, gpu->card);

		if (isnan(load) || load > IDLE_PCT)
			secondaries_idle = false;
		if (load > highest_load) {
			highest_load = load;
			busiest_secondary = gpu->card;
		}
	}
	return secondaries_idle ? primary : busiest_secondary;
}

/* It takes a discrete i915 card, the only kind with a hwmon, before the integrated one. */
static const char *
card_of_gpu_top(const Readings *readings)
{
	const char *integrated = intern("i915");

	for (size_t i = 0; i < readings->gpus->len; i++) {
		const Gpu *gpu = gpu_at(readings, i);

		if (gpu->is_i915 && gpu->has_hwmon)
			return gpu->card;
		if (gpu->is_i915)
			integrated = gpu->card;
	}
	return integrated;
}

static const char *
source_on_card(const Sample *sample, const char *card)
{
	/* These are the processor's, whichever GPU works. */
	if (same_text(sample->metric, "package_power_w") ||
	    g_str_has_prefix(sample->metric, "memory_"))
		return sample->source;
	return *sample->source ? intern_printf("%s.%s", card, sample->source) : card;
}

static Capture *
copy_onto_card(const Capture *original, Spool *samples, const char *card, GError **error)
{
	g_autoptr(Capture) copy = capture_new(original->format, original->rank, original->mode);
	Sample sample;

	copy->hash = original->hash;
	copy->span_ns = original->span_ns;
	capture_degrade(copy, original->status, "%s", original->problem ? original->problem : "");
	if (!spool_rewind(samples, error))
		return NULL;
	while (!spool_at_end(samples)) {
		if (!spool_read(samples, &sample, sizeof(sample), error))
			return NULL;
		sample.source = source_on_card(&sample, card);
		capture_add_sample(copy, &sample);
	}
	return capture_finish(copy, error) ? g_steal_pointer(&copy) : NULL;
}

Capture *
attribute_gpu_top(Capture *gpu_top, const Readings *readings, GError **error)
{
	const char *card = card_of_gpu_top(readings);
	Spool *samples = capture_records(gpu_top, &sample_records);

	if (!samples || readings->gpus->len < 2 || card == working_gpu(readings))
		return gpu_top;

	Capture *copy = copy_onto_card(gpu_top, samples, card, error);

	capture_free(gpu_top);
	return copy;
}
