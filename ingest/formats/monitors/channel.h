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

typedef struct {
	const char *title;
	const char *metric; /* NULL if it gives no samples */
	const char *source;
	double scale;
	ChannelFlags flags;
	bool had_number, had_nonzero;
} LogChannel;

/* Fills in channels that have only a title. One that no rule matches is named after its title. */
void channels_map(LogChannel *channels, int count, const ChannelRule *rules);
