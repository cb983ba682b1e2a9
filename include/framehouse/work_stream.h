/* A run's GPU work in the order of its starts, from which timelines are drawn. */
#pragma once

#include "framehouse/selection.h"

enum {
	WORK_QUEUE,
	WORK_DEPTH,
	WORK_KIND,
	WORK_LABEL,
	WORK_SHADER,
	WORK_FRAME,
	WORK_START,
	WORK_DURATION,
	WORK_SELF,
};

/* Only the range of all frames has the work that is in none. */
Cursor *stream_work(Store *store, int64_t run, FrameRange frames, GError **error);
