/* Shows what each device is doing, below the messages about what it has done. */
#pragma once

#include "command.h"

#include "framehouse/collect.h"

typedef struct {
	GArray *activities; /* Tag: a device, and its line */
	size_t lines_shown;
	int64_t failures;
	int enters; /* how often Enter was pressed; -1 once the input has ended */
} CollectLog;

/* @waits: a kernel capture starts when Enter is pressed. */
CollectObserver collect_log_observer(CollectLog *log, bool waits);

/* Takes the devices' lines off the terminal. */
void collect_log_release(CollectLog *log);
