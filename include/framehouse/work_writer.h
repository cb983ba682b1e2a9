/* Giving a capture its GPU work: passes, draws, dispatches and blits, which nest. */
#pragma once

#include "framehouse/capture.h"

#define MAX_WORK_ITEMS 50000000
#define MAX_WORK_KINDS MAX_FUNCTIONS
#define MAX_WORK_SITES 500000 /* combinations of queue, depth, kind, label and shader */
#define MAX_WORK_AT_ONCE 1000 /* on one queue, which limits the depth too */
#define MAX_WORK_NAME 200     /* bytes of a queue, kind, label or shader; the rest is cut */

/* The texts are copied, and made valid UTF-8. */
typedef struct {
	const char *queue;  /* items nest within one queue; "" if the tool names none */
	const char *kind;   /* the tool's name for it, without begin, end or a driver's prefix */
	const char *label;  /* the application's, or NULL; the items inside this one inherit it */
	const char *shader; /* the fragment or compute shader's hash, or NULL */
	int64_t frame;	    /* from 0, in the capture's stream; ABSENT without evidence */
	int64_t start_ns, duration_ns;
} WorkItem;

/*
 * Items come in any order, and their times say how they nest. Of two with the same times, the later
 * is the outer one. One with an impossible time is only counted.
 *
 * capture_finish() sums them up, and gives the frames their GPU time. If the reader has added no
 * frames, it makes those that the items name. A capture with work gets RANK_PROFILE.
 *
 * Past a limit it sets the capture's error and returns false, and the reader should stop.
 */
bool capture_add_work(Capture *capture, const WorkItem *item);
