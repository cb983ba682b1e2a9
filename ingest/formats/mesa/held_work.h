/*
 * Only the end of one of Mesa's files says whether it marks frames, or how long a tick is. Until
 * then its items wait in a spool.
 */
#pragma once

#include "../../format.h"

#include "framehouse/work_writer.h"

typedef struct {
	WorkItem item;
	bool merged; /* it stands for several events */
} HeldItem;

void hold_work(Spool *held, const HeldItem *work);

/* Completes an item. They come in the order in which they were held. */
typedef void (*WorkReviser)(HeldItem *work, void *data);

/* Gives the items to the capture, and that to @reading. It takes the capture, also on failure. */
bool release_work(Spool *held, WorkReviser revise, void *data, Capture *capture, Reading *reading,
		  GError **error);
