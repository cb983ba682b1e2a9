/* What a log's columns mean. */
#pragma once

#include "framehouse/run.h"

#define MICROSECONDS 1e3
#define MILLISECONDS 1e6
#define SECONDS 1e9
#define MEBIBYTES 0x1p20
#define GIBIBYTES 0x1p30

/* No reading is anywhere near this, and sums of smaller ones cannot overflow. */
#define LARGEST_READING 1e30

typedef enum {
	CHANNEL_TEXT = 1 << 0, /* its cells are not read as numbers */
	CHANNEL_ZERO_IS_ABSENT = 1 << 1,
	CHANNEL_NEGATIVE_IS_ABSENT = 1 << 2,
	CHANNEL_UNKNOWN = 1 << 3, /* no rule names it, so it may hold numbers or words */
	CHANNEL_OF_WORK = 1 << 4, /* it times the drawing of a frame, which a generated one lacks */
} ChannelFlags;

/*
 * A format is mostly a list of these, ending with a NULL pattern. Earlier rules choose first, and a
 * series that one column has taken is not given to another.
 */
typedef struct {
	const char *pattern; /* for a whole title, in any case; a group in it names the source */
	const char *metric;  /* NULL if the reader has its own use for the column */
	double scale;	     /* from the log's unit to the metric's; 0 stands for 1 */
	ChannelFlags flags;
} ChannelRule;

typedef struct LogChannel LogChannel;

struct LogChannel {
	const char *title;
	const char *metric; /* NULL if it gives no samples */
	const char *source;
	double scale;
	ChannelFlags flags;
	bool had_number, had_nonzero;
	LogChannel *spare_for; /* the channel that took the series which this one could give too */
};

/* Fills in channels that have only a title. One that no rule matches is named after its title. */
void channels_map(LogChannel *channels, int count, const ChannelRule *rules);

/* A cell's number in the metric's unit, or NAN if it stands for no value. */
static inline double
channel_value(const LogChannel *channel, double number)
{
	if ((number == 0 && channel->flags & CHANNEL_ZERO_IS_ABSENT) ||
	    (number < 0 && channel->flags & CHANNEL_NEGATIVE_IS_ABSENT))
		return NAN;
	return number * channel->scale;
}

/* After a row: a spare that has had a reading takes the series of a channel that has had none. */
void channels_use_spares(LogChannel *channels, int count);
