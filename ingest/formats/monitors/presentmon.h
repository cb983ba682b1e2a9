/* What the columns of PresentMon and its relatives mean. */
#pragma once

#include "log.h"

/* Any of the columns may be NO_COLUMN. */
typedef struct {
	int application, pid, swap_chain;
	int duration; /* without it, a frame lasts its CPU's busy and wait times */
	int cpu_busy, cpu_wait, gpu_busy;
	int frame_type, multiplier; /* how PresentMon and FrameView show frame generation */
	int between_displays, until_displayed;
	int clock;
	double nominal_tick_ns;
	bool clock_marks_start; /* of a frame, rather than its present */
	bool clock_is_absolute; /* it does not count from the start of the log */
} PresentColumns;

bool is_present_header(const Sheet *sheet);

/* Fills in channels that have only a title. */
void present_map_channels(LogChannel *channels, int count);
PresentColumns present_map_columns(Log *log);

/* Whether the current row is of a frame that the driver made up, between two of the program's. */
bool present_is_generated(const Log *log, const PresentColumns *columns);

/* Makes the current row's CPU and GPU times absent. */
void present_forget_work(Log *log);

void present_set_tag(Capture *capture, const char *title, const char *value);

/* Sets when it was captured, if the file's name says. */
void present_time_from_name(Capture *capture, const char *path);

/* Takes tags and the time from the file's name, the lines above the header and the first row. */
void present_describe_system(const Log *log);
