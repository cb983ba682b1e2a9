/*
 * PresentMon 1.x and 2.x, OCAT, FrameView and CapFrameX's CSV. A row is a present on one swap
 * chain, and the rows of all processes are interleaved.
 */
#include "presentmon.h"

#include "../streams.h"

#include "framehouse/stats.h"

#include <inttypes.h>

#define MAX_STREAMS 4096
#define COMPOSITOR "dwm.exe"

typedef struct {
	const char *name; /* application:pid:address */
	const char *application, *pid;
	int64_t frames;
	double clock, interval; /* of its latest row */
	int64_t timed;		/* its latest frame with a duration, among all of the capture's */
	bool was_generated;	/* whether that one was */
	double elapsed;		/* the sum of its frames, for a log without a clock */
	Merger *samples;
} SwapChain;

typedef struct {
	Log *log;
	PresentColumns columns;
	GPtrArray *streams;
	GHashTable *streams_by_name;
	GHashTable *streams_by_spelling; /* by the cells of their first row, which spares naming */
	GString *spelling;		 /* of the current row */
	double least_clock, greatest_clock;
	GArray *ticks_ns;	  /* how long the clock's tick seems from each frame */
	int64_t timed_by_display; /* rows */
} PresentMon;

static void
stream_free(void *data)
{
	merger_free(((SwapChain *)data)->samples);
	g_free(data);
}

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return sheet_recognise(head, is_present_header);
}

/* The zeros that pad an address vary. */
static const char *
stream_name(const PresentMon *reader)
{
	const Sheet *sheet = reader->log->sheet;
	const char *address = sheet_text(sheet, reader->columns.swap_chain);

	address += g_ascii_strncasecmp(address, "0x", 2) ? 0 : 2;
	address += strspn(address, "0");

	g_autofree char *digits = g_ascii_strdown(*address ? address : "0", -1);

	return intern_printf("%.100s:%.20s:0x%.20s", sheet_text(sheet, reader->columns.application),
			     sheet_text(sheet, reader->columns.pid), digits);
}

static const char *
spell_stream(const PresentMon *reader)
{
	const int columns[] = { reader->columns.application, reader->columns.pid,
				reader->columns.swap_chain };

	g_string_truncate(reader->spelling, 0);
	for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
		g_string_append(reader->spelling, sheet_text(reader->log->sheet, columns[i]));
		g_string_append_c(reader->spelling, '\r'); /* no cell can hold one */
	}
	return reader->spelling->str;
}

static SwapChain *
stream_of_row(PresentMon *reader, GError **error)
{
	const Sheet *sheet = reader->log->sheet;
	const char *spelling = spell_stream(reader);
	SwapChain *stream = g_hash_table_lookup(reader->streams_by_spelling, spelling);

	if (stream)
		return stream;

	const char *name = stream_name(reader);

	stream = g_hash_table_lookup(reader->streams_by_name, name);
	if (stream)
		return stream;
	if (reader->columns.pid != NO_COLUMN && !sheet_is_number(sheet, reader->columns.pid)) {
		input_fail(sheet->input, error, "the row has no process id, and so is no frame");
		return NULL;
	}
	if (reader->streams->len == MAX_STREAMS) {
		input_fail(sheet->input, error, "more than %d swap chains, which is the limit",
			   MAX_STREAMS);
		return NULL;
	}
	stream = g_new(SwapChain, 1);
	*stream = (SwapChain){
		.name = name,
		.application = intern(sheet_text(sheet, reader->columns.application)),
		.pid = intern(sheet_text(sheet, reader->columns.pid)),
		.clock = NAN,
		.samples = merger_new(reader->log, name),
	};
	g_ptr_array_add(reader->streams, stream);
	g_hash_table_insert(reader->streams_by_name, (char *)name, stream);
	g_hash_table_insert(reader->streams_by_spelling, g_strdup(spelling), stream);
	return stream;
}

static double
present_interval(const PresentMon *reader)
{
	const PresentColumns *columns = &reader->columns;

	if (columns->duration != NO_COLUMN)
		return reader->log->values[columns->duration];
	return log_value(reader->log, columns->cpu_busy) +
	       log_value(reader->log, columns->cpu_wait);
}

/* NVIDIA's frame generation presents its frames in bursts, and the display spaces them out. */
static bool
is_timed_by_display(const PresentMon *reader)
{
	return log_value(reader->log, reader->columns.multiplier) > 1 &&
	       reader->columns.between_displays != NO_COLUMN;
}

/* NAN for a frame that has no time of its own. */
static double
frame_duration(const PresentMon *reader, bool generated)
{
	if (is_timed_by_display(reader))
		return reader->log->values[reader->columns.between_displays];
	if (generated && present_interval(reader) == 0)
		return NAN;
	return present_interval(reader);
}

/* The rows of all frames made from one present repeat its interval. The program's own keeps it. */
static void
count_present_once(const PresentMon *reader, const SwapChain *stream, Frame *frame, bool generated)
{
	if (log_value(reader->log, reader->columns.clock) != stream->clock ||
	    present_interval(reader) != stream->interval || is_timed_by_display(reader))
		return;
	if (generated)
		frame->duration_ns = ABSENT;
	else if (stream->was_generated)
		capture_set_frame_duration(reader->log->capture, stream->timed, ABSENT);
}

static void
follow_clock(PresentMon *reader, SwapChain *stream)
{
	double clock = log_value(reader->log, reader->columns.clock);
	double interval = present_interval(reader);
	double between = reader->columns.clock_marks_start ? stream->interval : interval;

	if (clock > stream->clock && between > 0 && stream->frames > 2)
		reals_add(reader->ticks_ns, between / (clock - stream->clock));
	stream->clock = clock;
	stream->interval = interval;
	reader->least_clock = fmin(reader->least_clock, clock);
	reader->greatest_clock = fmax(reader->greatest_clock, clock);
}

/* Adds a frame that has no start yet, since the unit of the clock is not known. */
static bool
read_frame(PresentMon *reader, GError **error)
{
	Log *log = reader->log;
	SwapChain *stream = stream_of_row(reader, error);
	bool generated = present_is_generated(log, &reader->columns);

	if (!stream)
		return false;
	if (generated)
		present_forget_work(log);

	Frame frame = frame_blank(stream->frames++);
	double duration = frame_duration(reader, generated);

	frame.stream = stream->name;
	frame.duration_ns = round_to_integer(duration);
	frame.impossible = duration <= 0 || duration > LONGEST_LOG_NS;
	set_frame_work(&frame, log_value(log, reader->columns.cpu_busy),
		       log_value(log, reader->columns.gpu_busy));
	count_present_once(reader, stream, &frame, generated);
	if (frame.duration_ns != ABSENT) {
		stream->timed = log->capture->frame_count;
		stream->was_generated = generated;
	}
	if (!capture_add_frame(log->capture, &frame))
		return input_fail(log->sheet->input, error, "%s", log->capture->error->message);
	capture_diagnose(log->capture, "generated_frames", generated,
			 "generated frames have no CPU or GPU time");
	reader->timed_by_display += is_timed_by_display(reader);
	follow_clock(reader, stream);
	log_keep_row(log);
	return true;
}

/*
 * The file does not give the rate of the performance counter, and versions differ in time's unit.
 * A median is not misled by a gap or a wrapped counter.
 */
static double
tick_ns(const PresentMon *reader)
{
	double nominal = reader->columns.nominal_tick_ns;
	double measured = reader->ticks_ns->len ? median_of(reader->ticks_ns) : nominal;

	if (nominal >= MILLISECONDS)
		return measured > 30 * MILLISECONDS ? SECONDS : MILLISECONDS;
	return fabs(measured / nominal - 1) < 0.02 ? nominal : measured;
}

/* @time is the row's, on the capture's clock. */
static double
frame_start(const PresentMon *reader, const SwapChain *stream, double time, double duration)
{
	const PresentColumns *columns = &reader->columns;
	double until_displayed = log_value(reader->log, columns->until_displayed);

	if (columns->clock == NO_COLUMN)
		return stream->elapsed;
	if (columns->clock_marks_start)
		return time;
	if (is_timed_by_display(reader) && until_displayed < LONGEST_LEAD_NS)
		return time + until_displayed - duration;
	return time - duration;
}

/* Where frames are timed by the display, the intervals between presents are kept as samples. */
static void
note_display_timing(const PresentMon *reader)
{
	capture_diagnose(
		reader->log->capture, "timed_by_display", reader->timed_by_display,
		"with frame generation on, frames are timed by the display and not by their presents");
	if (reader->timed_by_display && reader->columns.duration != NO_COLUMN)
		reader->log->channels[reader->columns.duration].metric =
			intern("between_presents_ns");
}

/* What is known of the clock once every row has been seen. */
typedef struct {
	const PresentMon *reader;
	double tick, origin, last_time;
	double earliest, latest; /* that any frame so far covers */
} Placing;

static bool
place_frame(Frame *frame, void *data, GError **error)
{
	Placing *placing = data;
	const PresentMon *reader = placing->reader;
	const PresentColumns *columns = &reader->columns;
	Log *log = reader->log;

	if (!log_next_kept_row(log))
		return log_check(log, error);

	SwapChain *stream = g_hash_table_lookup(reader->streams_by_name, frame->stream);
	double time = (log_value(log, columns->clock) - placing->origin) * placing->tick;
	Interval interval = { .duration = (double)MAX(frame->duration_ns, 0) };

	/* No frame outlasts the log. A stream's first may be measured from nothing. */
	double room = placing->last_time;

	if (frame->frame == 0)
		room = columns->clock_marks_start ? placing->last_time - time : time;
	frame->impossible |= interval.duration > room + LONGEST_LEAD_NS;
	if (frame->impossible)
		interval.duration = 0;
	interval.start = frame_start(reader, stream, time, interval.duration);
	if (fabs(interval.start) > LONGEST_LOG_NS)
		interval.start = NAN;
	stream->elapsed += interval.duration;
	frame->start_ns = round_to_integer(interval.start);
	placing->earliest = fmin(placing->earliest, interval.start);
	placing->latest =
		fmax(fmax(placing->latest, stream->elapsed), interval.start + interval.duration);
	if (columns->gpu_busy != NO_COLUMN && !log->channels[columns->gpu_busy].had_nonzero)
		frame->gpu_ns = ABSENT;
	merger_add_row(stream->samples, interval);
	return true;
}

static bool
place_frames(const PresentMon *reader, GError **error)
{
	Log *log = reader->log;
	Placing placing = { reader, tick_ns(reader),
			    reader->columns.clock_is_absolute ? reader->least_clock : 0 };

	placing.last_time = (reader->greatest_clock - placing.origin) * placing.tick;
	log_rewind(log);
	if (!capture_revise_frames(log->capture, place_frame, &placing, error))
		return false;
	for (size_t i = 0; i < reader->streams->len; i++)
		merger_flush(((SwapChain *)reader->streams->pdata[i])->samples);
	log->capture->span_ns = round_to_integer(placing.latest - placing.earliest);
	return true;
}

static bool
is_called(const SwapChain *stream, const char *process)
{
	g_autofree char *program = g_strconcat(process, ".exe", NULL);

	return !g_ascii_strcasecmp(stream->application, process) ||
	       !g_ascii_strcasecmp(stream->application, program) ||
	       !g_ascii_strcasecmp(stream->name, process) || same_text(stream->pid, process);
}

/* The compositor often presents most, and is seldom what was meant. */
static int
compare_streams(const void *a, const void *b)
{
	const SwapChain *x = *(SwapChain *const *)a, *y = *(SwapChain *const *)b;
	int order = is_called(x, COMPOSITOR) - is_called(y, COMPOSITOR);

	return order ? order : COMPARE(y->frames, x->frames);
}

static bool
choose_stream(PresentMon *reader, GError **error)
{
	const Reading *reading = reader->log->reading;
	const char *process = reading->options->process;
	g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(StreamChoice));
	guint place;

	g_ptr_array_sort(reader->streams, compare_streams);
	for (guint i = 0; i < reader->streams->len; i++) {
		const SwapChain *chain = reader->streams->pdata[i];
		StreamChoice choice = { chain->name,
					*chain->application ? chain->application : NULL,
					chain->frames, process && is_called(chain, process) };

		g_array_append_val(choices, choice);
	}
	return measure_stream(reader->log->capture, choices, reading, &place, error);
}

static bool
read_presentmon(Reading *reading, GError **error)
{
	g_autoptr(Log) log = log_open(reading, is_present_header, "presentmon", error);

	if (!log)
		return false;

	g_autoptr(GPtrArray) streams = g_ptr_array_new_with_free_func(stream_free);
	g_autoptr(GHashTable) streams_by_name = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) streams_by_spelling =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GString) spelling = g_string_new(NULL);
	g_autoptr(GArray) ticks_ns = reals_new();
	PresentMon reader = {
		.log = log,
		.columns = present_map_columns(log),
		.streams = streams,
		.streams_by_name = streams_by_name,
		.streams_by_spelling = streams_by_spelling,
		.spelling = spelling,
		.least_clock = NAN,
		.greatest_clock = NAN,
		.ticks_ns = ticks_ns,
	};

	log->capture->rank = RANK_FRAME_LOG;
	while (log_next_row(log)) {
		if (log->rows == 1)
			present_describe_system(log);
		if (!read_frame(&reader, error))
			return false;
	}
	if (!log_check(log, error) || !choose_stream(&reader, error))
		return false;
	note_display_timing(&reader);
	return place_frames(&reader, error) && log_finish(log, error);
}

const Format presentmon_format = { "PresentMon log", recognise, read_presentmon };
