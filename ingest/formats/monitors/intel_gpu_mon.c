/* The table of intel_gpu_mon, and of intel_gpu_top -o up to IGT 1.22. */
#include "log.h"

static const ChannelRule rules[] = {
	{ "time", NULL, SECONDS },
	{ "user%", "cpu_user_pct" },
	{ "sys%", "cpu_system_pct" },
	{ "volts", "battery_rate_ma" },
	{ "render%|bits.*%|blit.*%|ops" }, /* told apart by position, in map_rings() */
	{ "vert f", "vertex_fetch_count" },
	{ "prim f", "primitive_fetch_count" },
	{ "VS inv", "vs_invocation_count" },
	{ "GS inv", "gs_invocation_count" },
	{ "GS prim?", "gs_primitive_count" },
	{ "CL inv", "clipper_invocation_count" },
	{ "CL prim?", "clipper_primitive_count" },
	{ "PS inv", "ps_invocation_count" },
	{ "PS d(?:pt|ep)", "ps_depth_pass_count" },
	{ 0 },
};

static bool
is_header(const Sheet *sheet)
{
	return sheet_has(sheet, "time") && sheet_has(sheet, "render%") && sheet_has(sheet, "ops");
}

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return sheet_recognise(head, is_header);
}

/* The header is printed once, but rows gain pipeline counts, in this order, as units wake up. */
static void
add_late_columns(Log *log)
{
	static const char *const titles[] = { "ops",	 "vert f", "prim f",  "VS inv", "GS inv",
					      "GS prim", "CL inv", "CL prim", "PS inv", "PS dpt" };
	const char *last = sheet_title(log->sheet, log->columns - 1);
	bool past_header = false;

	for (size_t i = 0; i < G_N_ELEMENTS(titles); i++) {
		if (past_header)
			log_add_column(log, titles[i]);
		past_header |= g_ascii_strncasecmp(last, titles[i], strlen("GS pri")) == 0;
	}
}

static const char *
engine_of_ring(const char *title)
{
	if (head_matches(title, "^render"))
		return "rcs0";
	if (head_matches(title, "^bits"))
		return "vcs0";
	return "bcs0";
}

/*
 * Each ring has a busy column and then "ops", the mean number of bytes waiting in it. The two
 * bitstream rings are the one video engine at the addresses of different generations.
 */
static bool
map_rings(Log *log, GError **error)
{
	const char *engine = NULL;

	for (LogChannel *channel = log->channels; channel < log->channels + log->columns;
	     channel++) {
		bool is_queue = g_ascii_strcasecmp(channel->title, "ops") == 0;

		if (channel->metric || channel == &log->channels[log->clock])
			continue;
		if (!is_queue)
			engine = engine_of_ring(channel->title);
		if (!engine)
			return input_fail(log->sheet->input, error,
					  "a column 'ops' must follow the column of its ring");
		channel->metric = intern(is_queue ? "ring_queued_bytes" : "engine_busy_pct");
		channel->source = intern(engine);
	}
	return true;
}

/* @status is as wait() gives it. */
static void
note_failure(Capture *capture, int64_t status)
{
	int signal_number = (int)(status & 0x7f), exit_status = (int)(status >> 8 & 0xff);

	if (signal_number)
		capture_degrade(capture, STATUS_FAILED,
				"the profiled command was killed by signal %d", signal_number);
	else
		capture_degrade(capture, STATUS_FAILED,
				"the profiled command exited with status %d", exit_status);
}

static void
read_comments(const Sheet *sheet, Capture *capture)
{
	static const char command[] = "# Profiling: ", ending[] = " exited with status ";

	for (size_t i = 0; i < sheet->notes->len; i++) {
		g_auto(GStrv) cells = sheet_split(sheet, sheet->notes->pdata[i]);
		const char *note = cells[0] ? cells[0] : "", *exited = g_strrstr(note, ending);
		int64_t status;

		if (g_str_has_prefix(note, command))
			tags_set(&capture->tags, "command", note + strlen(command));
		else if (exited && parse_integer(exited + strlen(ending), &status) && status)
			note_failure(capture, status);
	}
}

static bool
read_legacy(Reading *reading, GError **error)
{
	g_autoptr(Log) log = log_open(reading, is_header, "intel_gpu_mon", error);

	if (!log)
		return false;

	int user = sheet_column(log->sheet, "user%"), system = sheet_column(log->sheet, "sys%");
	g_autofree double *since = g_new0(double, MAX_COLUMNS);
	double start = 0;

	log->clock = sheet_column(log->sheet, "time");
	add_late_columns(log);
	log_map(log, rules);
	if (!map_rings(log, error))
		return false;
	for (int column = 0; column < log->columns; column++)
		log->channels[column].flags |= CHANNEL_NEGATIVE_IS_ABSENT;
	while (log_next_row(log)) {
		double end = round(log->values[log->clock]);

		for (int column = 0; column < log->columns; column++) {
			const LogChannel *channel = &log->channels[column];

			/* The first count of a late column covers all the time since the start. */
			if (channel->metric)
				add_reading(log->capture, channel->metric, channel->source,
					    (Interval){ since[column], end - since[column] },
					    log->values[column]);
			if (column < log->full_width || channel->had_number)
				since[column] = end;
		}
		add_reading(log->capture, intern("cpu_busy_pct"), intern(""),
			    (Interval){ start, end - start },
			    log_value(log, user) + log_value(log, system));
		start = end;
	}
	log->capture->span_ns = round_to_integer(start);
	read_comments(log->sheet, log->capture);
	return log_finish(log, error);
}

const Format intel_legacy_format = { "log of intel_gpu_mon", recognise, read_legacy };
