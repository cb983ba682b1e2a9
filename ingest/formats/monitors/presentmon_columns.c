#include "presentmon.h"

/* Version 1 writes 0 for a frame that was not shown, or had no input. */
#define LATENCY MILLISECONDS, CHANNEL_ZERO_IS_ABSENT
#define SENSOR 1, CHANNEL_ZERO_IS_ABSENT
#define MS "(?:ms)?"

static const ChannelRule rules[] = {
	{ "Application|ProcessID|SwapChainAddress|(?:Present)?Runtime|PresentMode|FrameType|"
	  "GPU|CPU|Resolution|.*DateTime",
	  .flags = CHANNEL_TEXT },
	{ "TimeIn(?:Seconds|Ms|QPC)|QPCTime|CPUStart(?:Time|TimeInMs|QPC|QPCTime)" },
	{ "MsBetweenPresents|" MS "(?:CPUBusy|GPUBusy|GPUActive)", NULL, MILLISECONDS },
	{ "FrameTime|MsBetweenAppStart", "between_app_start_ns", MILLISECONDS },
	{ MS "CPUWait", "cpu_wait_ns", MILLISECONDS },
	{ MS "GPULatency", "gpu_latency_ns", MILLISECONDS },
	{ MS "GPUTime", "gpu_time_ns", MILLISECONDS },
	{ MS "GPUWait", "gpu_wait_ns", MILLISECONDS },
	{ MS "(?:VideoBusy|GPUVideoActive)", "video_busy_ns", MILLISECONDS },
	{ "MsInPresentAPI", "in_present_api_ns", MILLISECONDS },
	{ "MsUntilRenderStart", "until_render_start_ns", MILLISECONDS },
	{ "MsUntilRenderComplete|MsRenderPresentLatency", "until_render_complete_ns",
	  MILLISECONDS },
	{ MS "AnimationError", "animation_error_ns", MILLISECONDS },
	{ MS "AnimationTime", "animation_time_ns", MILLISECONDS },
	{ "MsUntilDisplayed", "until_displayed_ns", LATENCY },
	{ "MsBetweenDisplayChange", "between_display_change_ns", LATENCY },
	{ "MsSinceInput", "since_input_ns", LATENCY },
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

static int
either_column(const Sheet *sheet, const char *title, const char *other)
{
	return sheet_column(sheet, sheet_has(sheet, title) ? title : other);
}

bool
is_present_header(const Sheet *sheet)
{
	return sheet_has(sheet, "MsBetweenPresents") ||
	       (sheet_has(sheet, "Application") && sheet_has(sheet, "FrameTime")) ||
	       (sheet_has(sheet, "CPUBusy") && sheet_has(sheet, "CPUWait"));
}

/* "MsPCLatency" is named as "PC Latency (ms)" would be. */
static void
name_in_words(LogChannel *channel)
{
	g_autoptr(GRegex) word_end = g_regex_new("(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z])",
						 G_REGEX_RAW, 0, NULL);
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

PresentColumns
present_map_columns(Log *log)
{
	const Sheet *sheet = log->sheet;
	PresentColumns columns = {
		.application = sheet_column(sheet, "Application"),
		.pid = sheet_column(sheet, "ProcessID"),
		.swap_chain = sheet_column(sheet, "SwapChainAddress"),
		.duration = either_column(sheet, "MsBetweenPresents", "FrameTime"),
		.cpu_busy = either_column(sheet, "CPUBusy", "MsCPUBusy"),
		.cpu_wait = sheet_column(sheet, "CPUWait"),
		.gpu_busy = sheet_has(sheet, "msGPUActive")
				    ? sheet_column(sheet, "msGPUActive")
				    : either_column(sheet, "GPUBusy", "MsGPUBusy"),
		.clock = NO_COLUMN,
	};

	for (size_t i = 0; columns.clock == NO_COLUMN && i < G_N_ELEMENTS(clocks); i++) {
		columns.clock = sheet_column(sheet, clocks[i].title);
		columns.nominal_tick_ns = clocks[i].tick_ns;
		columns.clock_marks_start = clocks[i].marks_start;
		columns.clock_is_absolute = clocks[i].is_absolute;
	}
	log_map(log, rules);
	if (columns.duration != NO_COLUMN)
		log->channels[columns.duration] = (LogChannel){ .scale = MILLISECONDS };

	/* OCAT describes the hardware in further columns, which only the first row has. */
	if (sheet_column(sheet, "Motherboard") > MAX(columns.duration, columns.clock))
		log->full_width = sheet_column(sheet, "Motherboard");
	for (int column = 0; column < log->columns; column++) {
		if (column >= log->full_width)
			log->channels[column].flags = CHANNEL_TEXT;
		else if (log->channels[column].flags & CHANNEL_UNKNOWN)
			name_in_words(&log->channels[column]);
	}
	return columns;
}

static void
set_tag(Capture *capture, const char *title, const char *value)
{
	g_autofree char *key = snake_case(same_text(title, "GPU #") ? "GPU count" : title);

	if (*key && !is_absent_text(value))
		tags_set(&capture->tags, key, value);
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
			set_tag(log->capture, pair[0], pair[1]);
	}
	for (int column = 0; column < log->columns; column++)
		if (column >= log->full_width ||
		    head_matches(sheet_title(sheet, column), "^(GPU|CPU|Resolution)$"))
			set_tag(log->capture, sheet_title(sheet, column),
				sheet_text(sheet, column));
}
