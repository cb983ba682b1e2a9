#include "presentmon.h"

/* Version 1 writes 0 for a frame that was not shown, or had no input. */
#define LATENCY MILLISECONDS, CHANNEL_ZERO_IS_ABSENT
#define SENSOR 1, CHANNEL_ZERO_IS_ABSENT
#define WORK MILLISECONDS, CHANNEL_OF_WORK
#define MS "(?:ms)?"

static const ChannelRule rules[] = {
	{ "Application|ProcessID|SwapChainAddress|(?:Present)?Runtime|PresentMode|FrameType|"
	  "GPU|CPU|Resolution|.*DateTime",
	  .flags = CHANNEL_TEXT },
	{ "TimeIn(?:Seconds|Ms|QPC)|QPCTime|CPUStart(?:Time|TimeInMs|QPC|QPCTime)" },
	{ "MsBetweenPresents", NULL, MILLISECONDS },
	{ MS "(?:CPUBusy|GPUBusy|GPUActive)", NULL, WORK },
	{ "FrameTime|MsBetweenAppStart", "between_app_start_ns", WORK },
	{ MS "CPUWait", "cpu_wait_ns", WORK },
	{ MS "GPULatency", "gpu_latency_ns", WORK },
	{ MS "GPUTime", "gpu_time_ns", WORK },
	{ MS "GPUWait", "gpu_wait_ns", WORK },
	{ MS "(?:VideoBusy|GPUVideoActive)", "video_busy_ns", WORK },
	{ "MsInPresentAPI", "in_present_api_ns", MILLISECONDS },
	{ "MsUntilRenderStart", "until_render_start_ns", MILLISECONDS },
	{ "MsUntilRenderComplete|MsRenderPresentLatency", "until_render_complete_ns",
	  MILLISECONDS },
	{ MS "AnimationError", "animation_error_ns", MILLISECONDS },
	{ MS "AnimationTime", "animation_time_ns", MILLISECONDS },
	{ "MsUntilDisplayed", "until_displayed_ns", LATENCY },
	{ "MsBetweenDisplayChange", "between_display_change_ns", LATENCY },
	{ "MsSinceInput", "since_input_ns", LATENCY },
	{ "MsPCLatency", "pc_latency_ns", LATENCY },
	{ "MsFlipDelay", "flip_delay_ns", LATENCY },
	{ MS "DisplayLatency", "display_latency_ns", LATENCY },
	{ MS "DisplayedTime", "displayed_time_ns", LATENCY },
	{ MS "ClickToPhotonLatency", "click_to_photon_latency_ns", LATENCY },
	{ MS "AllInputToPhotonLatency", "all_input_to_photon_latency_ns", LATENCY },
	{ MS "InstrumentedLatency", "instrumented_latency_ns", LATENCY },
	{ "SyncInterval", "sync_interval" },
	{ "PresentFlags", "present_flags" },
	{ "AllowsTearing", "allows_tearing" },
	{ "GPUFrequency|GPU0Clk ?\\(MHz\\)", "gpu_freq_mhz", SENSOR },
	{ "GPUMemoryFrequency|GPU0MemClk ?\\(MHz\\)", "gpu_memory_freq_mhz", SENSOR },
	{ "GPUTemperature|GPU0Temp ?\\(C\\)", "gpu_temp_c", SENSOR },
	{ "GPUPower|(?:NV|AMD) ?Pwr ?\\(W\\) ?\\(API\\)", "gpu_power_w", SENSOR },
	{ "GPUSustainedPowerLimit", "gpu_power_limit_w", SENSOR },
	{ "GPUMemorySizeUsed", "gpu_memory_used_bytes", SENSOR },
	{ "GPUUtilization|GPU0Util ?\\(%\\)", "gpu_busy_pct" },
	{ "CPUUtilization|CPUUtil ?\\(%\\)", "cpu_busy_pct" },
	{ "CPUFrequency|CPUClk ?\\(MHz\\)", "cpu_freq_mhz", SENSOR },
	{ "CPUTemperature|CPU Package Temp ?\\(C\\)", "cpu_temp_c", SENSOR },
	{ "CPUPower|CPU Package Power ?\\(W\\)", "package_power_w", SENSOR },
	{ 0 },
};

static const struct {
	const char *title;
	double tick_ns;
	bool marks_start, is_absolute;
} clocks[] = {
	{ "TimeInSeconds", SECONDS },
	{ "TimeInMs", MILLISECONDS },
	{ "TimeInQPC", 100, false, true },
	{ "CPUStartTime", MILLISECONDS, true },
	{ "CPUStartTimeInMs", MILLISECONDS, true },
	{ "CPUStartQPCTime", MILLISECONDS, true, true },
	{ "CPUStartQPC", 100, true, true },
};

bool
is_present_header(const Sheet *sheet)
{
	return sheet_has(sheet, "MsBetweenPresents") ||
	       (sheet_has(sheet, "Application") && sheet_has(sheet, "FrameTime")) ||
	       (sheet_has(sheet, "CPUBusy") && sheet_has(sheet, "CPUWait"));
}

/* "MsBetweenSimulationStart" is named as "Between Simulation Start (ms)" would be. */
static void
name_in_words(LogChannel *channel)
{
	const GRegex *word_end = fixed_regex("(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z])");
	g_autofree char *words =
		g_regex_replace_literal(word_end, channel->title, -1, 0, " ", 0, NULL);

	if (!words || same_text(words, channel->title))
		return;
	channel->metric = snake_case_name(words);
	channel->scale = 1;
	if (g_str_has_prefix(channel->metric, "ms_")) {
		channel->metric = intern_printf("%s_ns", channel->metric + strlen("ms_"));
		channel->scale = MILLISECONDS;
	}
}

void
present_map_channels(LogChannel *channels, int count)
{
	channels_map(channels, count, rules);
	for (int i = 0; i < count; i++)
		if (channels[i].flags & CHANNEL_UNKNOWN)
			name_in_words(&channels[i]);
}

PresentColumns
present_map_columns(Log *log)
{
	const Sheet *sheet = log->sheet;
	PresentColumns columns = {
		.application = sheet_column(sheet, "Application"),
		.pid = sheet_column(sheet, "ProcessID"),
		.swap_chain = sheet_column(sheet, "SwapChainAddress"),
		.duration = sheet_either_column(sheet, "MsBetweenPresents", "FrameTime"),
		.cpu_busy = sheet_either_column(sheet, "CPUBusy", "MsCPUBusy"),
		.cpu_wait = sheet_column(sheet, "CPUWait"),
		.gpu_busy = sheet_has(sheet, "msGPUActive")
				    ? sheet_column(sheet, "msGPUActive")
				    : sheet_either_column(sheet, "GPUBusy", "MsGPUBusy"),
		.frame_type = sheet_column(sheet, "FrameType"),
		.multiplier = sheet_column(sheet, "Frame Gen Multiplier"),
		.between_displays = sheet_column(sheet, "MsBetweenDisplayChange"),
		.until_displayed = sheet_column(sheet, "MsUntilDisplayed"),
		.clock = NO_COLUMN,
	};

	for (size_t i = 0; columns.clock == NO_COLUMN && i < G_N_ELEMENTS(clocks); i++) {
		columns.clock = sheet_column(sheet, clocks[i].title);
		columns.nominal_tick_ns = clocks[i].tick_ns;
		columns.clock_marks_start = clocks[i].marks_start;
		columns.clock_is_absolute = clocks[i].is_absolute;
	}
	present_map_channels(log->channels, log->columns);
	if (columns.duration != NO_COLUMN)
		log->channels[columns.duration] = (LogChannel){ .scale = MILLISECONDS };

	/* OCAT describes the hardware in further columns, which only the first row has. */
	if (sheet_column(sheet, "Motherboard") > MAX(columns.duration, columns.clock))
		log->full_width = sheet_column(sheet, "Motherboard");
	for (int column = log->full_width; column < log->columns; column++)
		log->channels[column].flags = CHANNEL_TEXT;
	return columns;
}

bool
present_is_generated(const Log *log, const PresentColumns *columns)
{
	static const char *const drawn[] = { "Application", "Repeated", "NotSet", "Unspecified",
					     "Unknown" };
	const char *type = sheet_text(log->sheet, columns->frame_type);

	for (size_t i = 0; *type && i < G_N_ELEMENTS(drawn); i++)
		if (g_ascii_strcasecmp(type, drawn[i]) == 0)
			return false;
	return !is_absent_text(type);
}

void
present_forget_work(Log *log)
{
	for (int column = 0; column < log->columns; column++)
		if (log->channels[column].flags & CHANNEL_OF_WORK)
			log->values[column] = NAN;
}

void
present_set_tag(Capture *capture, const char *title, const char *value)
{
	g_autofree char *key = snake_case(same_text(title, "GPU #") ? "GPU count" : title);

	if (*key && !is_absent_text(value))
		tags_set(&capture->tags, key, value);
}

/* As in FrameView_a.exe_2025_03_04T101500_Log.csv and CapFrameX-a.exe-2025-03-04T101500.csv. */
void
present_time_from_name(Capture *capture, const char *path)
{
	g_auto(GStrv) parts = g_regex_split_simple(
		"(\\d{4})[-_](\\d\\d)[-_](\\d\\d)T(\\d{6})(?!\\d)[^/]*$", path, G_REGEX_RAW, 0);

	if (g_strv_length(parts) < 5)
		return;

	g_autofree char *time = g_strconcat(parts[1], parts[2], parts[3], "T", parts[4], NULL);

	capture_set_time(capture, time);
}

/* Without the time of day, the file's name knows better. */
static void
time_from_tags(Capture *capture)
{
	const char *date = tags_get(capture->tags, "creationdate");
	const char *time_of_day = tags_get(capture->tags, "creationtime");

	if (!date || (!time_of_day && capture->captured_at))
		return;

	g_autofree char *time = g_strjoin("T", date, time_of_day, NULL);

	capture_set_time(capture, time);
}

void
present_describe_system(const Log *log)
{
	const Sheet *sheet = log->sheet;

	/* CapFrameX opens with lines of //Key=Value. */
	for (size_t i = 0; i < sheet->notes->len; i++) {
		g_auto(GStrv) cells = sheet_split(sheet, sheet->notes->pdata[i]);
		g_autofree char *note = g_strjoinv(", ", cells);
		g_auto(GStrv) pair = g_strsplit(note, "=", 2);

		if (g_str_has_prefix(note, "//") && pair[1])
			present_set_tag(log->capture, pair[0], pair[1]);
	}
	present_time_from_name(log->capture, input_name(sheet->input));
	time_from_tags(log->capture);
	for (int column = 0; column < log->columns; column++)
		if (column >= log->full_width ||
		    head_matches(sheet_title(sheet, column), "^(GPU|CPU|Resolution)$"))
			present_set_tag(log->capture, sheet_title(sheet, column),
					sheet_text(sheet, column));
}
