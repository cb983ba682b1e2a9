/* A table whose rows are readings over time: what the readers of monitor logs share. */
#pragma once

#include "../sheet.h"
#include "channel.h"

/* About three years. */
#define LONGEST_LOG_NS 1e17

/* A frame that is logged may have begun so long before the log did. */
#define LONGEST_LEAD_NS 1e9

/* In nanoseconds on the capture's clock; NAN where the log does not say. */
typedef struct {
	double start, duration;
} Interval;

typedef struct {
	Reading *reading;
	Sheet *sheet;
	Capture *capture;
	int columns;
	LogChannel channels[MAX_COLUMNS];
	Texts titles; /* the channels' */

	/* A reader may set these before the first row. */
	int full_width;		/* the cells that a whole row has at least; all, to begin with */
	int clock;		/* a column that never runs backwards, or NO_COLUMN */
	bool stray_first_comma; /* rows may start with a separator that the header lacks */

	double values[MAX_COLUMNS]; /* of the current row, in the metrics' units; NAN if absent */
	int64_t rows;		    /* whole ones so far */

	int previous_width;
	double previous_time;
	Spool *kept_rows;
	double kept_values[MAX_COLUMNS];
	GError *error;
} Log;

/* Reads the header. The channels have their titles, and are to be mapped by log_map(). */
Log *log_open(Reading *reading, HeaderTest is_header, const char *format, GError **error);
/* The same for a sheet that is open already. It takes the sheet and the capture. */
Log *log_new(Reading *reading, Sheet *sheet, Capture *capture);
void log_free(Log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Log, log_free)

/* Adds a column that the header does not name, and that rows may lack. */
void log_add_column(Log *log, const char *title);

void log_map(Log *log, const ChannelRule *rules);

/*
 * False at the end and after an error. A last row that was cut off, or a message in place of a row,
 * marks the capture incomplete.
 */
bool log_next_row(Log *log);

/* Marks the capture incomplete, because the line just read is a message such as "Killed". */
void note_message(Capture *capture, const Input *input, const char *text);

/* Reports an error met in the rows, or that there were none. */
bool log_check(const Log *log, GError **error);

/* NAN for NO_COLUMN. */
static inline double
log_value(const Log *log, int column)
{
	return column == NO_COLUMN ? NAN : log->values[column];
}

/*
 * For a format that can be understood only once all of it was seen: rows are put aside on disk, and
 * after log_rewind() come back in @values. An error ends them, and log_finish() reports it.
 */
void log_keep_row(Log *log);
void log_rewind(Log *log);
bool log_next_kept_row(Log *log);

/* The interval of a row, counted from 0, by --period. Without that it warns, and gives NANs. */
Interval log_periodic_interval(const Log *log, int64_t row);

/* Adds a sample, unless @value is NAN. @metric and @source are interned. */
void add_reading(Capture *capture, const char *metric, const char *source, Interval interval,
		 double value);

/* Gives a frame its CPU and GPU times, which may be NAN, and marks it if no log could hold them. */
void set_frame_work(Frame *frame, double cpu_ns, double gpu_ns);

/* Adds a sample for each column of a row. With a NULL @source they have their channels' own. */
void log_add_row(const Log *log, const double *values, const char *source, Interval interval);

/*
 * Adds the current row likewise, but a value that merely repeats makes its last sample longer,
 * unless a gap lies between them.
 */
typedef struct Merger Merger;

Merger *merger_new(const Log *log, const char *source);
void merger_add_row(Merger *merger, Interval interval);
void merger_flush(Merger *merger);
void merger_free(Merger *merger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merger, merger_free)

/* Hands over the capture, unless log_check() fails. */
bool log_finish(Log *log, GError **error);
