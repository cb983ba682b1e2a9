#include "counters.h"

#include "../monitors/channel.h"
#include "backlog.h"
#include "counter_names.h"

#define MAX_SERIES 10000

/* The numbers of fields, by message. */
enum {
	INTERNED_COUNTER_SET = 47,
	SET_ID = 1,
	SET_DESCRIPTOR = 2,
	SET_GPU = 3,

	DESCRIPTOR_COUNTER = 1,
	COUNTER_ID = 1,
	COUNTER_DIRECTION = 11,

	EVENT_DESCRIPTOR = 1,
	EVENT_VALUE = 2,
	EVENT_GPU = 3,
	EVENT_SET = 4,

	VALUE_OF_COUNTER = 1,
	VALUE_AS_INTEGER = 2,
	VALUE_AS_REAL = 3,

	FREQUENCY_GPU = 1,
	FREQUENCY_KHZ = 2,
};

#define DIRECTION_FORWARDS 2

/* Its id has that of its set in the upper half. */
typedef struct {
	uint64_t id;
	CounterMetric metric;
	bool looks_forwards;
} CounterType;

typedef struct {
	uint64_t id;
	uint32_t gpu;
} CounterSet;

/* A sequence that reads counters at intervals. */
typedef struct {
	uint64_t sequence;
	int64_t readings, latest_ns, previous_ns;
} Sampler;

typedef struct {
	const char *metric;
	uint32_t counter, gpu;
} SeriesKey;

typedef struct {
	SeriesKey key;
	bool looks_forwards; /* a value holds until the next, and not since the previous */
	const Sampler *sampler;
	Sample latest; /* its time is when it was read */
} Series;

/* One without a series only shows that its sampler was there. */
typedef struct {
	Series *series;
	Sampler *sampler;
	double value;
} CounterValue;

/* What the values of one event have in common. */
typedef struct {
	GHashTable *types;
	uint32_t set, gpu;
	Sampler *sampler;
	Stamp stamp;
} Readout;

struct Counters {
	Import *import;
	GHashTable *global_types, *samplers;
	GHashTable *series_by_key;
	GPtrArray *series;
	Backlog *values;
};

static guint
hash_series(const void *data)
{
	const SeriesKey *key = data;

	return g_direct_hash(key->metric) + key->counter * 31 + key->gpu;
}

static gboolean
same_series(const void *a, const void *b)
{
	const SeriesKey *x = a, *y = b;

	return x->metric == y->metric && x->counter == y->counter && x->gpu == y->gpu;
}

Counters *
counters_new(Import *import)
{
	Counters *counters = g_new(Counters, 1);

	*counters = (Counters){
		.import = import,
		.series_by_key = g_hash_table_new(hash_series, same_series),
		.series = g_ptr_array_new_with_free_func(g_free),
		.values = backlog_new(import, sizeof(CounterValue)),
	};
	return counters;
}

void
counters_free(Counters *counters)
{
	definitions_clear(counters->import, &counters->global_types);
	definitions_clear(counters->import, &counters->samplers);
	g_hash_table_unref(counters->series_by_key);
	g_ptr_array_unref(counters->series);
	backlog_free(counters->values);
	g_free(counters);
}

static uint64_t
type_id(uint32_t set, uint32_t counter)
{
	return (uint64_t)set << 32 | counter;
}

static void
read_descriptor(Import *import, GHashTable **types, uint32_t set, Message descriptor)
{
	for (Message counter; !import->capture->error &&
			      message_next_part(&descriptor, DESCRIPTOR_COUNTER, &counter);) {
		uint64_t id = type_id(set, (uint32_t)message_integer(counter, COUNTER_ID));
		CounterType *type = definition_get(import, types, id, sizeof(CounterType));

		type->metric = counter_metric(import, counter);
		type->looks_forwards =
			message_integer(counter, COUNTER_DIRECTION) == DIRECTION_FORWARDS;
	}
}

void
counters_read_interned(Counters *counters, Sequence *sequence, Message interned)
{
	Import *import = counters->import;

	for (Message entry; !import->capture->error &&
			    message_next_part(&interned, INTERNED_COUNTER_SET, &entry);) {
		uint32_t id = (uint32_t)message_integer(entry, SET_ID);
		CounterSet *set = definition_get(import, &sequence->tables[TABLE_COUNTER_SETS], id,
						 sizeof(CounterSet));

		set->gpu = (uint32_t)message_integer(entry, SET_GPU);
		read_descriptor(import, &sequence->tables[TABLE_COUNTERS], id,
				message_part(entry, SET_DESCRIPTOR));
	}
}

static Series *
series_of(Counters *counters, SeriesKey key, bool looks_forwards)
{
	Series *series = g_hash_table_lookup(counters->series_by_key, &key);

	if (series)
		return series;
	series = g_new(Series, 1);
	*series = (Series){ key, looks_forwards, .latest.time_ns = ABSENT };
	g_hash_table_add(counters->series_by_key, series);
	g_ptr_array_add(counters->series, series);
	import_check_limit(counters->import, counters->series->len, MAX_SERIES, "counters");
	return series;
}

static void
read_value(Counters *counters, const Readout *readout, Message message)
{
	Capture *capture = counters->import->capture;
	uint32_t counter = 0;
	double value = NAN;

	for (WireField field; message_next(&message, &field);) {
		if (field.number == VALUE_OF_COUNTER)
			counter = (uint32_t)field_integer(&field);
		else if (field.number == VALUE_AS_INTEGER)
			value = (double)(int64_t)field_integer(&field);
		else if (field.number == VALUE_AS_REAL)
			value = field_real(&field);
	}

	const CounterType *type = definition_find(readout->types, type_id(readout->set, counter));

	if (!type) {
		capture_diagnose(capture, "unresolved_counters", 1,
				 "values of counters that are not described were skipped");
		return;
	}

	SeriesKey key = { type->metric.name, counter, readout->gpu };

	backlog_add(counters->values, readout->stamp,
		    &(CounterValue){ series_of(counters, key, type->looks_forwards),
				     readout->sampler, value * type->metric.scale });
}

static Readout
readout_of(Counters *counters, const Packet *packet, Message event)
{
	Readout readout = {
		.types = counters->global_types,
		.gpu = (uint32_t)message_integer(event, EVENT_GPU),
		.sampler = definition_get(counters->import, &counters->samplers,
					  packet->sequence->id, sizeof(Sampler)),
		.stamp = packet->stamp,
	};
	WireField set_id;

	if (message_find(event, EVENT_SET, &set_id)) {
		readout.set = (uint32_t)field_integer(&set_id);
		readout.types = packet->sequence->tables[TABLE_COUNTERS];

		const CounterSet *set =
			definition_find(packet->sequence->tables[TABLE_COUNTER_SETS], readout.set);

		if (set && set->gpu)
			readout.gpu = set->gpu;
	}
	return readout;
}

void
counters_read(Counters *counters, const Packet *packet, Message event)
{
	Message descriptor = message_part(event, EVENT_DESCRIPTOR);
	bool has_values = false;

	read_descriptor(counters->import, &counters->global_types, 0, descriptor);

	Readout readout = readout_of(counters, packet, event);

	for (Message value;
	     !counters->import->capture->error && message_next_part(&event, EVENT_VALUE, &value);) {
		read_value(counters, &readout, value);
		has_values = true;
	}
	if (!has_values && !descriptor.data)
		backlog_add(counters->values, packet->stamp,
			    &(CounterValue){ .sampler = readout.sampler });
}

static void
set_level(Counters *counters, Stamp stamp, SeriesKey key, double value)
{
	backlog_add(counters->values, stamp,
		    &(CounterValue){ .series = series_of(counters, key, true), .value = value });
}

void
counters_set_frequency(Counters *counters, Stamp stamp, uint32_t gpu, double mhz)
{
	static const char metric[] = "gpu_freq_mhz";

	set_level(counters, stamp, (SeriesKey){ metric, .gpu = gpu }, mhz);
}

void
counters_set_memory(Counters *counters, Stamp stamp, uint32_t gpu, double bytes)
{
	static const char metric[] = "gpu_memory_used_bytes";

	set_level(counters, stamp, (SeriesKey){ metric, .gpu = gpu }, bytes);
}

void
counters_read_frequency(Counters *counters, const Packet *packet, Message event)
{
	counters_set_frequency(counters, packet->stamp,
			       (uint32_t)message_integer(event, FREQUENCY_GPU),
			       (double)message_integer(event, FREQUENCY_KHZ) / 1000);
}

static void
name_series(const GPtrArray *all)
{
	bool has_several_gpus = false;

	for (guint i = 1; i < all->len; i++)
		has_several_gpus |= ((const Series *)all->pdata[i])->key.gpu !=
				    ((const Series *)all->pdata[0])->key.gpu;
	for (guint i = 0; i < all->len; i++) {
		Series *series = all->pdata[i];

		series->latest.metric = intern(series->key.metric);
		series->latest.source =
			has_several_gpus ? intern_printf("gpu%u", series->key.gpu) : intern("");
	}
}

/* Adds the latest value, from one time to another. One of the two may be ABSENT. */
static void
add_sample(Capture *capture, const Series *series, int64_t from_ns, int64_t to_ns)
{
	Sample sample = series->latest;

	if (isnan(sample.value) || fabs(sample.value) > LARGEST_READING) {
		capture_diagnose(capture, "impossible_sample", 1,
				 "impossible readings are left out; the first is %s of %g",
				 sample.metric, sample.value);
		return;
	}
	sample.time_ns = from_ns == ABSENT ? to_ns : from_ns;
	sample.duration_ns = from_ns == ABSENT || to_ns == ABSENT ? ABSENT : to_ns - from_ns;
	capture_add_sample(capture, &sample);
}

/* Mesa leaves out a zero that follows a zero. */
static void
add_omitted_zeros(Capture *capture, Series *series, int64_t until_ns)
{
	Sample *latest = &series->latest;

	if (latest->value == 0 && latest->time_ns < until_ns) {
		add_sample(capture, series, latest->time_ns, until_ns);
		latest->time_ns = until_ns;
	}
}

static void
take_backwards(Capture *capture, int64_t time_ns, const CounterValue *value)
{
	Series *series = value->series;
	int64_t previous_ns = value->sampler->readings > 1 ? value->sampler->previous_ns : ABSENT;

	if (series->sampler == value->sampler)
		add_omitted_zeros(capture, series, previous_ns);
	if (series->latest.time_ns != ABSENT)
		previous_ns = series->latest.time_ns;
	series->sampler = value->sampler;
	series->latest.time_ns = time_ns;
	series->latest.value = value->value;
	add_sample(capture, series, previous_ns, time_ns);
}

static void
take_forwards(Capture *capture, int64_t time_ns, const CounterValue *value)
{
	Series *series = value->series;

	if (series->latest.time_ns != ABSENT)
		add_sample(capture, series, series->latest.time_ns, time_ns);
	series->latest.time_ns = time_ns;
	series->latest.value = value->value;
}

static void
note_reading(Sampler *sampler, int64_t time_ns)
{
	if (sampler->readings && sampler->latest_ns == time_ns)
		return;
	sampler->readings++;
	sampler->previous_ns = sampler->latest_ns;
	sampler->latest_ns = time_ns;
}

static void
take_value(void *capture, int64_t time_ns, const void *record)
{
	const CounterValue *value = record;

	if (value->sampler)
		note_reading(value->sampler, time_ns);
	if (!value->series)
		return;
	if (value->series->looks_forwards)
		take_forwards(capture, time_ns, value);
	else if (value->sampler)
		take_backwards(capture, time_ns, value);
}

static void
end_series(Capture *capture, Series *series, int64_t end_ns)
{
	int64_t latest_ns = series->latest.time_ns;

	if (latest_ns == ABSENT)
		return;
	if (series->looks_forwards)
		add_sample(capture, series, latest_ns, end_ns > latest_ns ? end_ns : ABSENT);
	else
		add_omitted_zeros(capture, series, series->sampler->latest_ns);
}

bool
counters_finish(Counters *counters, GError **error)
{
	Import *import = counters->import;

	name_series(counters->series);
	if (!backlog_replay(counters->values, take_value, import->capture, error))
		return false;
	for (guint i = 0; i < counters->series->len; i++)
		end_series(import->capture, counters->series->pdata[i],
			   clocks_latest_ns(import->clocks));
	return true;
}
