#include "counter_names.h"

/* The numbers of fields, by message. */
enum {
	COUNTER_NAME = 2,
	COUNTER_NUMERATOR = 7,
	COUNTER_DENOMINATOR = 8,
};

#define UNIT_NONE 0
#define UNIT_COMPOUND UINT64_MAX

typedef struct {
	const char *suffix;
	double scale;
} Unit;

/* By Perfetto's numbers. */
static const Unit units[] = {
	[7] = { "_bytes", 1 },	[13] = { "_mhz", 1e-6 }, [14] = { "_mhz", 1e-3 },
	[15] = { "_mhz", 1 },	[19] = { "_ns", 1 },	 [20] = { "_ns", 1e3 },
	[21] = { "_ns", 1e6 },	[22] = { "_ns", 1e9 },	 [25] = { "_count", 1 },
	[26] = { "_count", 1 }, [27] = { "_count", 1 },	 [28] = { "_w", 1e-3 },
	[29] = { "_w", 1 },	[31] = { "_j", 1 },	 [34] = { "_c", 1 },
	[37] = { "_pct", 1 },	[38] = { "_count", 1 },	 [39] = { "_count", 1 },
	[40] = { "_count", 1 },
};

static const Unit no_unit = { "", 1 };

/* Drivers' names for the quantities that other tools record too. */
static const struct {
	const char *name;
	CounterMetric common;
} synonyms[] = {
	{ "avg_gpu_core_frequency_mhz", { "gpu_freq_mhz", 1 } },
	{ "gpu_frequency_mhz", { "gpu_freq_mhz", 1 } },
	{ "gpu_frequency_per_s", { "gpu_freq_mhz", 1e-6 } },
	{ "gpu_utilization_pct", { "gpu_busy_pct", 1 } },
	{ "gpu_temperature_c", { "gpu_temp_c", 1 } },
};

static uint64_t
multiply(uint64_t unit, uint64_t factor)
{
	if (unit == UNIT_NONE)
		return factor;
	return factor == UNIT_NONE ? unit : UNIT_COMPOUND;
}

/* The product of a repeated field, packed or not. */
static uint64_t
read_unit(Message specification, uint32_t number)
{
	uint64_t unit = UNIT_NONE;

	for (WireField field; message_next(&specification, &field);) {
		if (field.number != number)
			continue;
		unit = multiply(unit, field.value);
		for (uint64_t factor;
		     field.content.size && message_take_varint(&field.content, &factor);)
			unit = multiply(unit, factor);
	}
	return unit;
}

static Unit
unit_numbered(uint64_t number)
{
	return number < G_N_ELEMENTS(units) && units[number].suffix ? units[number] : no_unit;
}

static Unit
unit_of(Message specification)
{
	uint64_t above = read_unit(specification, COUNTER_NUMERATOR);
	uint64_t below = read_unit(specification, COUNTER_DENOMINATOR);
	Unit numerator = unit_numbered(above), denominator = unit_numbered(below);

	if (below == UNIT_NONE)
		return numerator;
	if (!same_text(denominator.suffix, "_ns"))
		return no_unit;

	double per_second = NS_PER_SECOND / denominator.scale;

	if (same_text(numerator.suffix, "_bytes"))
		return (Unit){ "_mib_per_s", per_second / (1024 * 1024) };
	if (above == UNIT_NONE || same_text(numerator.suffix, "_count"))
		return (Unit){ "_per_s", per_second };
	return no_unit;
}

/* "GpuBusy" and "GPU % Busy" both become "gpu_busy" and the unit's suffix. */
static char *
name_with_unit(const char *title, Unit unit)
{
	g_autofree char *words = g_regex_replace_literal(
		fixed_regex("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"), title, -1, 0,
		" ", 0, NULL);

	if (same_text(unit.suffix, "_pct"))
		g_strdelimit(words, "%", ' ');

	g_autofree char *stem = snake_case(words);

	/* "Counter C" is no temperature. */
	if (!*unit.suffix && g_regex_match(fixed_regex("_(c|w|ma)$"), stem, 0, NULL))
		unit.suffix = "_value";
	return g_strconcat(*stem ? stem : UNKNOWN,
			   g_str_has_suffix(stem, unit.suffix) ? "" : unit.suffix, NULL);
}

CounterMetric
counter_metric(Import *import, Message specification)
{
	const char *title = import_name(import, message_part(specification, COUNTER_NAME));
	Unit unit = unit_of(specification);
	g_autofree char *own_name = name_with_unit(title ? title : "", unit);
	CounterMetric metric = { own_name, unit.scale };

	for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
		if (same_text(own_name, synonyms[i].name))
			metric = (CounterMetric){ synonyms[i].common.name,
						  unit.scale * synonyms[i].common.scale };
	metric.name = import_name_of_length(import, metric.name, strlen(metric.name));
	return metric;
}
