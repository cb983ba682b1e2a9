/*
 * Which frame each item of a u_trace is in. All contexts of a process write to one file, each
 * counts its frames from 0, and most versions do not say which context is writing.
 */
#pragma once

#include "framehouse/capture.h"

/* A context states each of its frames' numbers once. */
typedef struct {
	int64_t position; /* how many items came before */
	int64_t number;
	int64_t context; /* or ABSENT */
} FrameMark;

typedef struct FrameMarks FrameMarks;

FrameMarks *frame_marks_new(void);
void frame_marks_free(FrameMarks *marks);

/* Says that marks follow their frames' items. Otherwise they lead them. */
void frame_marks_follow_items(FrameMarks *marks);

/* False past MAX_FRAMES. */
bool frame_marks_add(FrameMarks *marks, FrameMark mark);

/* The driver's own event at a present, which is trusted before the marks. */
void frame_marks_add_present(FrameMarks *marks, int64_t position);

/* Call this at the end of the file. */
void frame_marks_settle(FrameMarks *marks, Capture *capture);

/* Afterwards: the frame of each item in turn, from 0, or ABSENT. */
int64_t frame_marks_next_frame(FrameMarks *marks);
