/*
 * CapFrameX's own JSON. Each of its runs is a repetition, with an array for each of PresentMon's
 * columns, and others for the sensors, which are read on a clock of their own.
 */
#include "../document.h"
#include "presentmon.h"

/* A title is a sensor's name and the unit of its type, or a key of the older SensorData. */
static const ChannelRule sensor_rules[] = {
	{ "(?:Between)?MeasureTimes?" },
	{ "GPU Core MHz|GpuClock", "gpu_freq_mhz" },
	{ "GPU Memory MHz", "gpu_memory_freq_mhz" },
	{ "GPU Core %|GpuUsage", "gpu_busy_pct" },
	{ "GPU Core C|GpuTemp", "gpu_temp_c", 1, CHANNEL_ZERO_IS_ABSENT },
	{ "GPU (?:Power|Total|TDP|TBP)(?: \\(.*\\))? W|GpuPower", "gpu_power_w" },
	{ "GPU Memory Dedicated MiB|VRamUsage", "gpu_memory_used_bytes", MEBIBYTES },
	{ "GPU Memory Dedicated GiB|VRamUsageGB", "gpu_memory_used_bytes", GIBIBYTES },
	{ "CPU Max(?: Clock)? MHz|CpuMaxClock", "cpu_freq_mhz" },
	{ "CPU Total %|CpuUsage", "cpu_busy_pct" },
	{ "CPU Package(?: \\(.*\\))? C|CpuTemp", "cpu_temp_c", 1, CHANNEL_ZERO_IS_ABSENT },
	{ "CPU Package W|CpuPower", "package_power_w" },
	{ 0 },
};

static const Tag sensor_units[] = {
	{ "Clock", " MHz" }, { "Load", " %" },	      { "Temperature", " C" }, { "Power", " W" },
	{ "Data", " GiB" },  { "SmallData", " MiB" }, { "Voltage", " V" },     { "Fan", " RPM" },
};

/* Arrays of one length, read as the columns of a log. */
typedef struct {
	Log *log;
	json_object *arrays[MAX_COLUMNS];
	size_t rows;
} Arrays;

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(head, "\\A\\s*\\{") && head_matches(head, "\"Runs\"\\s*:\\s*\\[") &&
	       head_matches(head, "\"(CaptureData|SensorData2?)\"\\s*:");
}

/* What was not measured is an empty array, or one of zeros. */
static bool
is_measured(json_object *array)
{
	for (size_t i = 0; i < array_length(array); i++) {
		json_object *item = array_item(array, i);

		if (item && (json_object_is_type(item, json_type_string) ||
			     json_object_get_double(item) != 0))
			return true;
	}
	return false;
}

static void
add_column(Arrays *table, const char *title, json_object *array)
{
	Log *log = table->log;

	if (!is_measured(array))
		return;
	if (array_length(array) != table->rows || log->columns == MAX_COLUMNS) {
		capture_diagnose(log->capture, "unequal_array", 1,
				 "'%.40s' is left out: it has %zu values, and the others %zu",
				 title, array_length(array), table->rows);
		return;
	}
	table->arrays[log->columns] = array;
	log_add_column(log, title);
}

/* Gives NAN for null and "NaN". A flag is 0 or 1. */
static bool
parse_item(json_object *item, double *value)
{
	*value = NAN;
	if (json_object_is_type(item, json_type_array) ||
	    json_object_is_type(item, json_type_object))
		return false;
	if (json_object_is_type(item, json_type_string))
		return is_absent_text(json_object_get_string(item)) ||
		       parse_real(json_object_get_string(item), value);
	if (item)
		*value = json_object_get_double(item);
	return true;
}

/* Puts a row in the log's values. */
static bool
read_row(const Arrays *table, size_t row, GError **error)
{
	Log *log = table->log;

	for (int column = 0; column < log->columns; column++) {
		const LogChannel *channel = &log->channels[column];
		json_object *item = array_item(table->arrays[column], row);
		double value = NAN;

		if (!(channel->flags & CHANNEL_TEXT) &&
		    (!parse_item(item, &value) || fabs(value) > LARGEST_READING))
			return input_fail(log->reading->input, error,
					  "value %zu of '%.40s' is '%.40s', which is not a number",
					  row + 1, channel->title, json_object_get_string(item));
		log->values[column] = channel_value(channel, value);
	}
	return true;
}

/* Three arrays have other names than PresentMon's columns. */
static const char *
presentmon_title(const char *key)
{
	static const Tag renamed[] = {
		{ "GpuActive", "GPUBusy" },
		{ "CpuActive", "CPUBusy" },
		{ "PcLatency", "MsPCLatency" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++)
		if (same_text(key, renamed[i].key))
			return renamed[i].value;
	return key;
}

/* In seconds, as the file has it; NAN if there is none. */
static double
present_time(json_object *times, size_t index)
{
	return index < array_length(times) ? json_object_get_double(array_item(times, index)) : NAN;
}

/*
 * The frames are placed end to end, since TimeInSeconds marks a frame's end in a plain file and its
 * start in one that was cut or aggregated.
 */
static bool
add_frames(Log *log, json_object *data, GError **error)
{
	json_object *times = document_find(data, "/TimeInSeconds", json_type_array);
	json_object *durations = document_find(data, "/MsBetweenPresents", json_type_array);
	Arrays table = { log, .rows = array_length(durations) };
	json_object_iter member;

	if (!is_measured(durations))
		return input_fail(log->reading->input, error,
				  "a run has no frame times in 'MsBetweenPresents'");
	json_object_object_foreachC (data, member) {
		add_column(&table, presentmon_title(member.key), member.val);
	}
	present_map_channels(log->channels, log->columns);

	g_autoptr(Merger) samples = merger_new(log, NULL);
	int duration = sheet_column(log->sheet, "MsBetweenPresents");
	int cpu = sheet_column(log->sheet, "CPUBusy"), gpu = sheet_column(log->sheet, "GPUBusy");
	double span = (present_time(times, table.rows - 1) - present_time(times, 0)) * SECONDS;
	double longest = fmin(span + LONGEST_LEAD_NS, LONGEST_LOG_NS), elapsed = 0;

	for (size_t row = 0; row < table.rows; row++) {
		Frame frame = frame_blank((int64_t)row);

		if (!read_row(&table, row, error))
			return false;

		Interval interval = { elapsed, log->values[duration] };

		frame.start_ns = round_to_integer(interval.start);
		frame.duration_ns = round_to_integer(interval.duration);
		frame.impossible = interval.duration <= 0 || interval.duration > longest;
		set_frame_work(&frame, log_value(log, cpu), log_value(log, gpu));
		capture_add_frame(log->capture, &frame);
		if (frame.impossible || isnan(interval.duration))
			interval.duration = 0;
		merger_add_row(samples, interval);
		elapsed += interval.duration;
	}
	merger_flush(samples);
	log->capture->span_ns = round_to_integer(elapsed);
	return true;
}

/* A member of SensorData2 has a name, a type and values. One of SensorData is only values. */
static json_object *
sensor_values(json_object *sensor)
{
	json_object *values = document_find(sensor, "/Values", json_type_array);

	return values ? values : sensor;
}

static char *
sensor_title(const char *key, json_object *sensor)
{
	const char *name = document_text(sensor, "/Name"), *unit = "";

	for (size_t i = 0; i < G_N_ELEMENTS(sensor_units); i++)
		if (same_text(document_text(sensor, "/Type"), sensor_units[i].key))
			unit = sensor_units[i].value;
	return g_strconcat(*name ? name : key, unit, NULL);
}

/* A reading ends its interval. @origin is the time of the run's first frame, in seconds. */
static bool
add_sensors(Log *log, json_object *sensors, double origin, GError **error)
{
	Arrays table = { log, .rows = array_length(sensor_values(
				      json_object_object_get(sensors, "MeasureTime"))) };
	json_object_iter member;

	json_object_object_foreachC (sensors, member) {
		g_autofree char *title = sensor_title(member.key, member.val);

		add_column(&table, title, sensor_values(member.val));
	}
	log_map(log, sensor_rules);

	int end = sheet_column(log->sheet, "MeasureTime");
	int period = sheet_either_column(log->sheet, "BetweenMeasureTime", "BetweenMeasureTimes");

	for (size_t row = 0; row < table.rows; row++) {
		if (!read_row(&table, row, error))
			return false;

		Interval interval = { .duration = log_value(log, period) * SECONDS };

		if (interval.duration < 0 || interval.duration > LONGEST_LOG_NS)
			return input_fail(
				log->reading->input, error,
				"value %zu of 'BetweenMeasureTime' is not a possible time",
				row + 1);
		interval.start = (log_value(log, end) - origin) * SECONDS - interval.duration;
		if (fabs(interval.start) > LONGEST_LOG_NS)
			interval.start = NAN;
		log_add_row(log, log->values, NULL, interval);
	}
	return true;
}

static void
describe_session(Capture *capture, json_object *info, const char *path)
{
	const char *process = document_text(info, "/ProcessName");
	const char *created = document_text(info, "/CreationDate");
	json_object_iter member;

	present_time_from_name(capture, path);
	if (!info)
		return;

	/* .NET writes the year 1 for a time that was never set. */
	if (!g_str_has_prefix(created, "0001"))
		capture_set_time(capture, created);
	capture->labels.text[LABEL_WORKLOAD] = *process ? intern(process) : NULL;
	tags_set(&capture->tags, "driver_version", document_text(info, "/GPUDriverVersion"));
	json_object_object_foreachC (info, member) {
		if (json_object_is_type(member.val, json_type_string) &&
		    !head_matches(member.key, "^(Id|CreationDate|GPUDriverVersion)$"))
			present_set_tag(capture, member.key, json_object_get_string(member.val));
	}
}

static bool
add_run(Reading *reading, json_object *run, json_object *info, GError **error)
{
	/* It measures as PresentMon does, so the runs of the two can be compared. */
	g_autoptr(Log) frames = log_new(reading, sheet_new(reading->input),
					capture_new("capframex", RANK_FRAME_LOG, "presentmon"));
	json_object *data = document_find(run, "/CaptureData", json_type_object);
	json_object *sensors = document_find(run, "/SensorData2", json_type_object);
	double origin = present_time(document_find(data, "/TimeInSeconds", json_type_array), 0);

	describe_session(frames->capture, info, input_name(reading->input));
	if (!add_frames(frames, data, error))
		return false;

	g_autoptr(Log) readings =
		log_new(reading, sheet_new(reading->input), g_steal_pointer(&frames->capture));

	if (!sensors)
		sensors = document_find(run, "/SensorData", json_type_object);
	if (sensors && !add_sensors(readings, sensors, isnan(origin) ? 0 : origin, error))
		return false;
	return reading_add(reading, g_steal_pointer(&readings->capture), error);
}

static bool
read_capframex(Reading *reading, GError **error)
{
	g_autoptr(Document) session = document_read(reading->input, error);

	if (!session)
		return false;

	json_object *runs = document_find(session->root, "/Runs", json_type_array);
	json_object *info = document_find(session->root, "/Info", json_type_object);

	for (size_t i = 0; i < array_length(runs); i++)
		if (!add_run(reading, array_item(runs, i), info, error))
			return false;
	return long_arrays_check(session->long_arrays, error);
}

const Format capframex_format = { "CapFrameX session", recognise, read_capframex };
