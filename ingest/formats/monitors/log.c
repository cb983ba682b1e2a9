#include "log.h"

#include <inttypes.h>

void
log_add_column(Log *log, const char *title)
{
	if (log->columns == MAX_COLUMNS)
		return;
	if (log->columns == sheet_columns(log->sheet))
		g_ptr_array_add(log->sheet->titles, g_strdup(title));
	log->channels[log->columns++].title = texts_keep(&log->titles, title);
}

Log *
log_new(Reading *reading, Sheet *sheet, Capture *capture)
{
	Log *log = g_new(Log, 1);
	int columns = sheet_columns(sheet);

	*log = (Log){
		.reading = reading,
		.sheet = sheet,
		.capture = capture,
		.full_width = columns,
		.previous_width = columns,
		.clock = NO_COLUMN,
		.kept_rows = spool_new(),
	};
	for (int column = 0; column < columns; column++)
		log_add_column(log, sheet_title(sheet, column));
	return log;
}

Log *
log_open(Reading *reading, HeaderTest is_header, const char *format, GError **error)
{
	Sheet *sheet = sheet_open(reading->input, is_header, error);

	return sheet ? log_new(reading, sheet, capture_new(format, RANK_MONITOR, format)) : NULL;
}

void
log_free(Log *log)
{
	if (!log)
		return;
	sheet_free(log->sheet);
	texts_release(&log->titles);
	capture_free(log->capture);
	spool_free(log->kept_rows);
	g_clear_error(&log->error);
	g_free(log);
}

void
log_map(Log *log, const ChannelRule *rules)
{
	channels_map(log->channels, log->columns, rules);
}

/* Hexadecimal, and small enough for a double to hold it exactly. */
static bool
parse_mask(const char *text, uint64_t *mask)
{
	char *end;

	if (!g_str_has_prefix(text, "0x"))
		return false;
	*mask = strtoull(text, &end, 16);
	return !*end && *mask <= UINT64_C(1) << 53;
}

/* Besides numbers, an unknown column may hold masks and flags, such as a GPU's throttle reasons. */
static bool
read_unknown_cell(Log *log, int column, double *value, GError **error)
{
	const char *text = sheet_text(log->sheet, column);
	uint64_t mask;

	if (sheet_is_number(log->sheet, column))
		return sheet_number(log->sheet, column, value, error);
	if (parse_mask(text, &mask))
		*value = (double)mask;
	else if (!g_ascii_strcasecmp(text, "Active") || !g_ascii_strcasecmp(text, "Not Active"))
		*value = !g_ascii_strcasecmp(text, "Active");
	else if (!is_absent_text(text))
		capture_diagnose(log->capture, "text_among_numbers",
				 log->channels[column].had_number,
				 "line %" PRId64 ": '%.40s' in column '%.40s' is taken as absent",
				 input_line_number(log->sheet->input), text,
				 sheet_title(log->sheet, column));
	return true;
}

static bool
read_cell(Log *log, int column, GError **error)
{
	const LogChannel *channel = &log->channels[column];
	double value = NAN;
	bool readable;

	if (channel->flags & CHANNEL_TEXT)
		readable = true;
	else if (channel->flags & CHANNEL_UNKNOWN)
		readable = read_unknown_cell(log, column, &value, error);
	else
		readable = sheet_number(log->sheet, column, &value, error);
	if (!readable)
		return false;
	log->values[column] = channel_value(channel, value);
	return !(fabs(value) > LARGEST_READING) ||
	       input_fail(log->sheet->input, error, "'%.40s' in column '%.40s' is too large",
			  sheet_text(log->sheet, column), sheet_title(log->sheet, column));
}

static bool
check_clock(Log *log, GError **error)
{
	double time = log_value(log, log->clock);

	if (log->clock == NO_COLUMN)
		return true;
	if (!(time >= 0 && time <= LONGEST_LOG_NS))
		return input_fail(
			log->sheet->input, error, "'%.40s' in column '%.40s' is not a time",
			sheet_text(log->sheet, log->clock), sheet_title(log->sheet, log->clock));
	if (time < log->previous_time)
		return input_fail(
			log->sheet->input, error,
			"time runs backwards; the rows must be those of one log, in order");
	log->previous_time = time;
	return true;
}

static bool
read_row(Log *log, GError **error)
{
	const Sheet *sheet = log->sheet;
	int width = MIN(sheet_filled_width(sheet), log->full_width);

	if (sheet->width < log->full_width || (!sheet->ended && width < log->previous_width))
		return input_fail(sheet->input, error, "the row has %d cell%s and %s %d", width,
				  plural(width), sheet->titled_by, log->full_width);
	log->previous_width = width;
	for (int column = 0; column < log->columns; column++)
		if (!read_cell(log, column, error))
			return false;
	return check_clock(log, error);
}

static bool
is_row_of_units(const Sheet *sheet)
{
	for (int column = 0; column < sheet->width; column++)
		if (strpbrk(sheet->cells[column], "0123456789"))
			return false;
	return sheet->width > 1;
}

void
note_message(Capture *capture, const Input *input, const char *text)
{
	capture_degrade(capture, STATUS_INCOMPLETE, "line %" PRId64 " says: %.200s",
			input_line_number(input), text);
}

/* Words where a row should be. Aligned rows start with a number, and others have one somewhere. */
static bool
is_message(const Log *log)
{
	const Sheet *sheet = log->sheet;
	const char *first = sheet_text(sheet, 0);
	int width = sheet_filled_width(sheet);

	if (g_ascii_isdigit(*first) || is_absent_text(first) || sheet_is_number(sheet, 0))
		return false;
	if (sheet->separator == ' ')
		return true;
	for (int column = 1; column < width; column++)
		if (sheet_is_number(sheet, column))
			return false;
	return width == 1 || width < log->full_width;
}

/* Steps over a row of units, and over what the tool or the shell said when something broke. */
static bool
next_row_of_readings(Log *log)
{
	Sheet *sheet = log->sheet;

	for (bool first = !log->rows; sheet_next_row(sheet); first = false) {
		if (first && is_row_of_units(sheet))
			continue;
		if (!is_message(log))
			return true;

		g_autofree char *text = sheet_row_text(sheet);

		note_message(log->capture, sheet->input, text);
	}
	return false;
}

bool
log_next_row(Log *log)
{
	Sheet *sheet = log->sheet;

	if (log->error || !next_row_of_readings(log))
		return false;
	if (log->stray_first_comma && !*sheet->cells[0] &&
	    (sheet_filled_width(sheet) > log->columns || !sheet->ended))
		memmove(sheet->cells, sheet->cells + 1, (size_t)--sheet->width * sizeof(char *));
	if (!sheet_check_width(sheet, &log->error))
		return false;
	if (!read_row(log, &log->error) || (!sheet->ended && input_was_cut(sheet->input))) {
		if (!sheet->ended) {
			g_clear_error(&log->error);
			capture_degrade(log->capture, STATUS_INCOMPLETE,
					"the last row, on line %" PRId64 ", is cut off",
					input_line_number(sheet->input));
		}
		return false;
	}
	for (int column = 0; column < log->columns; column++) {
		log->channels[column].had_number |= !isnan(log->values[column]);
		log->channels[column].had_nonzero |= fabs(log->values[column]) > 0;
	}
	channels_use_spares(log->channels, log->columns);
	return ++log->rows <= MAX_FRAMES ||
	       input_fail(sheet->input, &log->error, "more than %d rows, which is the limit",
			  MAX_FRAMES);
}

bool
log_check(const Log *log, GError **error)
{
	if (log->error) {
		g_propagate_error(error, g_error_copy(log->error));
		return false;
	}
	if (!sheet_check(log->sheet, error))
		return false;
	if (!log->rows && log->capture->problem)
		return input_fail(log->sheet->input, error, "the log has no whole row; %s",
				  log->capture->problem);
	return log->rows || input_fail(log->sheet->input, error, "the log has no whole row");
}

/* Most cells repeat the row above, so a kept row is a count and then the cells that differ. */
typedef struct {
	uint16_t column;
	double value;
} __attribute__((packed)) Change;

static bool
same_reading(double a, double b)
{
	return a == b || (isnan(a) && isnan(b));
}

void
log_keep_row(Log *log)
{
	Change changes[MAX_COLUMNS];
	uint16_t count = 0;

	for (int column = 0; column < log->columns; column++) {
		if (!same_reading(log->values[column], log->kept_values[column]))
			changes[count++] = (Change){ (uint16_t)column, log->values[column] };
		log->kept_values[column] = log->values[column];
	}
	spool_write(log->kept_rows, &count, sizeof(count));
	spool_write(log->kept_rows, changes, count * sizeof(Change));
}

void
log_rewind(Log *log)
{
	memset(log->values, 0, sizeof(log->values));
	spool_rewind(log->kept_rows, &log->error);
}

bool
log_next_kept_row(Log *log)
{
	Change changes[MAX_COLUMNS];
	uint16_t count;

	if (log->error || spool_at_end(log->kept_rows) ||
	    !spool_read(log->kept_rows, &count, sizeof(count), &log->error) ||
	    !spool_read(log->kept_rows, changes, count * sizeof(Change), &log->error))
		return false;
	for (size_t i = 0; i < count; i++)
		log->values[changes[i].column] = changes[i].value;
	return true;
}

Interval
log_periodic_interval(const Log *log, int64_t row)
{
	double period = (double)log->reading->options->period_ns;

	if (period > 0)
		return (Interval){ (double)row * period, period };
	capture_diagnose(log->capture, "no_times", 1,
			 "rows without a time all weigh the same; --period gives them times");
	return (Interval){ NAN, NAN };
}

void
add_reading(Capture *capture, const char *metric, const char *source, Interval interval,
	    double value)
{
	if (isfinite(value))
		capture_add_sample(capture,
				   &(Sample){ metric, source, round_to_integer(interval.start),
					      round_to_integer(interval.duration), value });
}

void
set_frame_work(Frame *frame, double cpu_ns, double gpu_ns)
{
	frame->cpu_ns = round_to_integer(cpu_ns);
	frame->gpu_ns = round_to_integer(gpu_ns);
	frame->impossible |= fabs(cpu_ns) > LONGEST_LOG_NS || fabs(gpu_ns) > LONGEST_LOG_NS;
}

static void
add_cell(const Log *log, int column, const char *source, Interval interval, double value)
{
	const LogChannel *channel = &log->channels[column];

	if (channel->metric)
		add_reading(log->capture, channel->metric, source ? source : channel->source,
			    interval, value);
}

void
log_add_row(const Log *log, const double *values, const char *source, Interval interval)
{
	for (int column = 0; column < log->columns; column++)
		add_cell(log, column, source, interval, values[column]);
}

struct Merger {
	const Log *log;
	const char *source;
	double end; /* of the latest row */
	struct {
		Interval interval;
		double value;
	} held[];
};

Merger *
merger_new(const Log *log, const char *source)
{
	Merger *merger = g_malloc0(sizeof(Merger) + (size_t)log->columns * sizeof(merger->held[0]));

	merger->log = log;
	merger->source = source;
	merger->end = NAN;
	for (int column = 0; column < log->columns; column++)
		merger->held[column].value = NAN;
	return merger;
}

static void
release_held(Merger *merger, int column)
{
	add_cell(merger->log, column, merger->source, merger->held[column].interval,
		 merger->held[column].value);
	merger->held[column].value = NAN;
}

void
merger_add_row(Merger *merger, Interval interval)
{
	if (interval.start - merger->end > SHORTEST_GAP_NS) {
		capture_note_gap(merger->log->capture,
				 (Gap){ round_to_integer(merger->end),
					round_to_integer(interval.start - merger->end) });
		merger_flush(merger);
	}
	merger->end = interval.start + interval.duration;
	for (int column = 0; column < merger->log->columns; column++) {
		if (same_reading(merger->log->values[column], merger->held[column].value)) {
			merger->held[column].interval.duration += interval.duration;
		} else {
			release_held(merger, column);
			merger->held[column].interval = interval;
			merger->held[column].value = merger->log->values[column];
		}
	}
}

void
merger_flush(Merger *merger)
{
	for (int column = 0; column < merger->log->columns; column++)
		release_held(merger, column);
}

void
merger_free(Merger *merger)
{
	g_free(merger);
}

bool
log_finish(Log *log, GError **error)
{
	return log_check(log, error) &&
	       reading_add(log->reading, g_steal_pointer(&log->capture), error);
}
