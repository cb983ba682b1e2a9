/*
 * MangoHud's log. It does not say whether frame times are in microseconds or milliseconds, nor
 * whether a row is a frame or a periodic snapshot; both follow from the rows as a whole.
 */
#include "log.h"

/* Frames fill the time that passed, to within this share. Snapshots show a fraction of them. */
#define PER_FRAME_TOLERANCE 0.05

static const ChannelRule rules[] = {
	{ "fps|frametime|elapsed" },
	{ "cpu_load", "cpu_busy_pct" },
	{ "cpu_power", "package_power_w" },
	{ "cpu_temp", "cpu_temp_c" },
	{ "cpu_mhz", "cpu_freq_mhz" },
	{ "gpu_load", "gpu_busy_pct" },
	{ "gpu_power", "gpu_power_w" },
	{ "gpu_temp", "gpu_temp_c" },
	{ "gpu_core_clock", "gpu_freq_mhz" },
	{ "gpu_mem_clock", "gpu_memory_freq_mhz" },
	{ "gpu_vram_used", "gpu_memory_used_bytes", GIBIBYTES },
	{ "ram_used", "memory_used_bytes", GIBIBYTES },
	{ "swap_used", "swap_used_bytes", GIBIBYTES },
	{ "process_rss", "process_rss_bytes", GIBIBYTES },
	{ 0 },
};

typedef struct {
	Log *log;
	int fps, frametime; /* columns; 0.5 has no frametime */
	double first_time, last_time;
	double later_frametimes; /* their sum after the first row, in the log's unit */
	int64_t microsecond_rows, millisecond_rows;
	int64_t adjoining_rows; /* those whose frame began as the one before ended */
} MangoHud;

static bool
is_header(const Sheet *sheet)
{
	return sheet_has(sheet, "fps") && sheet_has(sheet, "elapsed") &&
	       (sheet_has(sheet, "frametime") || sheet_has(sheet, "cpu_load"));
}

static bool
is_system_header(const Sheet *sheet)
{
	return sheet_column(sheet, "os") == 0 && sheet_column(sheet, "cpu") == 1 &&
	       sheet_column(sheet, "gpu") == 2 && sheet_column(sheet, "ram") == 3;
}

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return sheet_recognise(head, is_header) || sheet_recognise(head, is_system_header);
}

/* Nothing is quoted, so "llvmpipe (LLVM 15.0.6, 256 bits)" arrives as two cells. */
static char *
take_system_field(char ***cells)
{
	GString *field = g_string_new(*(*cells)++);

	while (**cells && strrchr(field->str, '(') && !strchr(strrchr(field->str, '('), ')'))
		g_string_append_printf(field, ", %s", *(*cells)++);
	return g_string_free(field, FALSE);
}

static void
describe_system(const Sheet *sheet, Capture *capture)
{
	for (size_t i = 0; i + 1 < sheet->notes->len; i++) {
		g_auto(GStrv) names = sheet_split(sheet, sheet->notes->pdata[i]);
		g_auto(GStrv) values = sheet_split(sheet, sheet->notes->pdata[i + 1]);
		char **next = values;

		if (!names[0] || g_ascii_strcasecmp(names[0], "os") != 0)
			continue;
		for (char **name = names; *name && *next; name++) {
			g_autofree char *value = take_system_field(&next);
			const char *key = snake_case_name(*name), *mesa = strstr(value, "Mesa ");

			if (*key)
				tags_set(&capture->tags, same_text(key, "ram") ? "ram_kib" : key,
					 value);
			if (same_text(key, "driver"))
				tags_set(&capture->tags, "driver_version",
					 mesa ? mesa + strlen("Mesa ") : value);
		}
	}
}

/* MangoHud names a log PROGRAM_2024-03-05_09-15-00.csv, in local time. */
static void
read_file_name(const char *path, Capture *capture)
{
	g_auto(GStrv) parts = g_regex_split_simple(
		"([^/]+)_(\\d{4}-\\d\\d-\\d\\d)_(\\d\\d)-(\\d\\d)-(\\d\\d)\\.[^/]*$", path,
		G_REGEX_RAW, 0);

	if (g_strv_length(parts) < 6)
		return;

	g_autofree char *text =
		g_strdup_printf("%sT%s:%s:%s", parts[2], parts[3], parts[4], parts[5]);

	capture->labels.text[LABEL_WORKLOAD] = intern(parts[1]);
	capture_set_time(capture, text);
}

static double
frametime_unit(const MangoHud *hud)
{
	return hud->microsecond_rows > hud->millisecond_rows ? MICROSECONDS : MILLISECONDS;
}

static bool
fills(double frames_ns, double passed_ns)
{
	return fabs(frames_ns - passed_ns) < PER_FRAME_TOLERANCE * passed_ns;
}

static void
survey_row(MangoHud *hud)
{
	Log *log = hud->log;
	double frametime = log_value(log, hud->frametime);

	/* A thousand or a million, but only roughly where fps is a running average. */
	double product = frametime * log->values[hud->fps];

	hud->microsecond_rows += product > 3e4;
	hud->millisecond_rows += product > 0 && product <= 3e4;
	hud->adjoining_rows +=
		fills(frametime * frametime_unit(hud), log->values[log->clock] - hud->last_time);
	hud->last_time = log->values[log->clock];
	if (log->rows == 1)
		hud->first_time = hud->last_time;
	else if (frametime > 0)
		hud->later_frametimes += frametime;
	log_keep_row(log);
}

/* Rounded times spoil the test of each row, and a gap or a wild frame time that of their sum. */
static bool
is_per_frame(const MangoHud *hud)
{
	return (hud->log->rows > 1 && 10 * hud->adjoining_rows > 9 * hud->log->rows) ||
	       fills(hud->later_frametimes * frametime_unit(hud), hud->last_time - hud->first_time);
}

static double
frame_time(const MangoHud *hud)
{
	return hud->frametime == NO_COLUMN ? SECONDS / hud->log->values[hud->fps]
					   : hud->log->values[hud->frametime] * frametime_unit(hud);
}

/* With autostart, the first frame time can be the system's uptime. */
static bool
is_impossible(double frame_ns, double end)
{
	return frame_ns <= 0 || frame_ns > end + LONGEST_LEAD_NS;
}

static void
add_frames(const MangoHud *hud)
{
	Log *log = hud->log;
	g_autoptr(Merger) sensors = merger_new(log, NULL);
	double previous_end = NAN;

	log->capture->rank = RANK_FRAME_LOG;
	for (int64_t number = 0; log_next_kept_row(log); number++) {
		double duration = frame_time(hud), end = log->values[log->clock];
		Frame frame = frame_blank(number);

		frame.impossible = is_impossible(duration, end);
		frame.duration_ns = round_to_integer(duration);
		if (!frame.impossible)
			frame.start_ns = round_to_integer(end - duration);
		if (number == 0) {
			previous_end = frame.start_ns == ABSENT ? end : end - duration;
			log->capture->span_ns =
				round_to_integer(hud->last_time - MIN(previous_end, 0));
		}
		capture_add_frame(log->capture, &frame);

		/* Rows are missing where far more time passed than the frame took. */
		if (!frame.impossible && end - duration - previous_end > SHORTEST_GAP_NS)
			previous_end = end - duration;
		merger_add_row(sensors, (Interval){ previous_end, end - previous_end });
		previous_end = end;
	}
	merger_flush(sensors);
}

static void
add_snapshots(const MangoHud *hud)
{
	Log *log = hud->log;
	const char *device = intern(""), *fps = intern("fps"),
		   *frame_time_ns = intern("frame_time_ns");
	double period = (hud->last_time - hud->first_time) / (double)MAX(log->rows - 1, 1);
	double previous_end = period > 0 ? MAX(hud->first_time - period, 0) : 0;
	double total_ns = 0, frames = 0;

	log->capture->rank = RANK_SAMPLED_FRAMES;
	log->capture->mode = intern("mangohud-sampled");
	log->capture->span_ns = round_to_integer(hud->last_time);
	while (log_next_kept_row(log)) {
		double duration = frame_time(hud), end = log->values[log->clock];
		Interval interval = { previous_end, end - previous_end };

		log_add_row(log, log->values, NULL, interval);
		if (is_impossible(duration, end)) {
			interval.duration = 0;
			capture_diagnose(
				log->capture, "impossible_frame_time", 1,
				"a frame time of %.4g s, logged %.4g s in, is left out of the summaries",
				duration / SECONDS, end / SECONDS);
		} else if (!isnan(duration)) {
			total_ns += duration;
			frames++;
		}
		add_reading(log->capture, fps, device, interval, log->values[hud->fps]);
		add_reading(log->capture, frame_time_ns, device, interval, duration);
		previous_end = end;
	}
	capture_measure(log->capture, "fps", frames > 0 ? frames * SECONDS / total_ns : NAN);
}

static bool
read_mangohud(Reading *reading, GError **error)
{
	g_autoptr(Log) log = log_open(reading, is_header, "mangohud", NULL);

	if (!log)
		return fail(
			error, ERROR_INPUT,
			"%s: no line names the columns 'fps' and 'elapsed'; logs of MangoHud before 0.5 cannot be read",
			input_name(reading->input));

	MangoHud hud = { log, sheet_column(log->sheet, "fps"),
			 sheet_column(log->sheet, "frametime") };

	describe_system(log->sheet, log->capture);
	read_file_name(input_name(reading->input), log->capture);
	log_map(log, rules);
	log->clock = sheet_column(log->sheet, "elapsed");
	if (hud.frametime == NO_COLUMN)
		log->channels[log->clock].scale = MICROSECONDS;
	while (log_next_row(log))
		survey_row(&hud);
	if (!log_check(log, error))
		return false;
	if (hud.frametime != NO_COLUMN && !hud.microsecond_rows && !hud.millisecond_rows)
		return input_fail(
			reading->input, error,
			"no row has both fps and frametime, so the unit of frametime is unknown");

	/* A sensor that is missing reads 0. */
	for (int column = 0; column < log->columns; column++)
		if (!log->channels[column].had_nonzero)
			log->channels[column].metric = NULL;
	log_rewind(log);
	if (is_per_frame(&hud))
		add_frames(&hud);
	else
		add_snapshots(&hud);
	return log_finish(log, error);
}

const Format mangohud_format = { "MangoHud log", recognise, read_mangohud };

static bool
is_summary_header(const Sheet *sheet)
{
	return sheet_has(sheet, "1% Min FPS") && sheet_has(sheet, "Average FPS");
}

static bool
recognise_summary(const char *head, G_GNUC_UNUSED size_t size)
{
	return sheet_recognise(head, is_summary_header);
}

const Format mangohud_summary_format = { "MangoHud summary", recognise_summary, NULL };
