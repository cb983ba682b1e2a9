/*
 * What gfxrecon-replay prints, perhaps with its standard error mixed in. Each replay is a capture,
 * and ends with its rate or its death.
 */
#include "gfxrecon.h"
#include "lines.h"

#define RATE "\\b(?:Replay|Measurement\\h+range|Measured)\\h+FPS:"
#define RATE_FIGURES                                                                               \
	RATE "\\h*(\\S+)\\h+fps,\\h*(\\S+)\\h+seconds,\\h*(\\d+)\\h+frames?,.*"                    \
	     "framerange\\h+\\[?(\\d+)-\\d"
#define START_TIMER "=\\h+Start timer \\(Frame:"
#define LOAD_TIME "\\bLoad time:\\h*(\\S+)\\h+seconds"
#define TOTAL_TIME "\\bTotal time:\\h*\\S+\\h+seconds"
#define DEATH                                                                                      \
	"Replay (has encountered a fatal error|failed due to an unhandled exception)|"             \
	"File did not contain any frames|Measurements were never started"
#define LOGGED(levels) "\\[gfxrecon\\]\\h+(" levels ")\\h"

typedef struct {
	Reading *reading;

	/* The replay being read. */
	Capture *capture;
	bool has_rate, has_died;
	const char *first_error; /* the replayer survives most of those that it logs */
} ReplayLog;

static void
replay_log_release(ReplayLog *log)
{
	capture_free(log->capture);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReplayLog, replay_log_release)

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(head, RATE "|" START_TIMER "|^\\h*(" DEATH
				       "|" LOGGED("WARNING|ERROR|FATAL") ")");
}

static ReplayLog
start_replay(Reading *reading)
{
	return (ReplayLog){ reading, gfxrecon_capture_new("gfxrecon", RANK_BENCHMARK) };
}

static bool
end_replay(ReplayLog *log, GError **error)
{
	if (!log->has_rate && log->first_error)
		capture_degrade(log->capture, STATUS_FAILED, "%s", log->first_error);
	else if (!log->has_rate)
		capture_degrade(log->capture, STATUS_INCOMPLETE,
				"the output is cut off: it has no line with the FPS");
	return reading_add(log->reading, g_steal_pointer(&log->capture), error);
}

/* Warnings may trail a replay, and its death is told on both streams, in either order. */
static bool
starts_another_replay(const ReplayLog *log, const char *text)
{
	if (head_matches(text, START_TIMER "|" LOAD_TIME "|" TOTAL_TIME "|" RATE))
		return log->has_rate || log->has_died;
	return log->has_rate && head_matches(text, DEATH);
}

static bool
read_rate(ReplayLog *log, const Line *line, GError **error)
{
	g_auto(GStrv) figures = line_fields(line->text, RATE_FIGURES);
	TimedRange range;

	if (!figures && !line->ended)
		return true;
	if (!figures || !parse_real(figures[1], &range.fps) ||
	    !parse_real(figures[2], &range.seconds) || !parse_integer(figures[3], &range.frames) ||
	    !parse_integer(figures[4], &range.first_frame) || !timed_range_is_possible(&range))
		return input_fail(
			log->reading->input, error,
			"the line is not 'FPS: R fps, S seconds, N frames, framerange A-B', with decimal points");
	timed_range_measure(&range, log->capture);
	log->has_rate = true;
	return true;
}

/* A trimmed trace first restores its state. For any other, newer versions print a zero. */
static bool
read_load_time(ReplayLog *log, const char *text, GError **error)
{
	g_auto(GStrv) figures = line_fields(text, LOAD_TIME);
	double seconds;

	if (!parse_real(figures[1], &seconds) || seconds < 0)
		return input_fail(log->reading->input, error, "'%.40s' is not a time", figures[1]);
	if (seconds > 0)
		capture_measure(log->capture, "startup_ns", round(seconds * NS_PER_SECOND));
	return true;
}

static void
read_message(ReplayLog *log, const char *text)
{
	Capture *capture = log->capture;

	log->has_died |= head_matches(text, DEATH);
	if (head_matches(text, DEATH "|" LOGGED("FATAL")))
		capture_degrade(capture, STATUS_FAILED, "%s", text);
	else if (head_matches(text, LOGGED("WARNING|ERROR")))
		capture_diagnose(capture, "replay_warning", 1, "the replay said: %s", text);
	if (!log->first_error && head_matches(text, LOGGED("ERROR")))
		log->first_error = texts_keep(&capture->texts, text);
}

static bool
read_line(ReplayLog *log, const Line *line, GError **error)
{
	if (starts_another_replay(log, line->text)) {
		if (!end_replay(log, error))
			return false;
		*log = start_replay(log->reading);
	}
	if (head_matches(line->text, RATE))
		return read_rate(log, line, error);
	if (head_matches(line->text, LOAD_TIME))
		return read_load_time(log, line->text, error);
	read_message(log, line->text);
	return true;
}

static bool
read_output(Reading *reading, GError **error)
{
	g_auto(ReplayLog) log = start_replay(reading);
	Line line;

	while (next_plain_line(reading->input, &line))
		if (!read_line(&log, &line, error))
			return false;
	return end_replay(&log, error);
}

const Format gfxrecon_text_format = { "gfxreconstruct output", recognise, read_output };
