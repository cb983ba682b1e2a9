/* What the columns of PresentMon and its relatives mean. */
#pragma once

#include "log.h"

/* Any of the columns may be NO_COLUMN. */
typedef struct {
	int application, pid, swap_chain;
	int duration; /* without it, a frame lasts its CPU's busy and wait times */
	int cpu_busy, cpu_wait, gpu_busy;
	int clock;
	double nominal_tick_ns;
	bool clock_marks_start; /* of a frame, rather than its present */
	bool clock_is_absolute; /* it does not count from the start of the log */
} PresentColumns;

bool is_present_header(const Sheet *sheet);

PresentColumns present_map_columns(Log *log);

/* Makes tags of what the first row, and the lines above the header, say of the machine. */
void present_describe_system(const Log *log);
