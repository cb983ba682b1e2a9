/* Android's frame timeline, in which a cookie pairs each frame's start with its end. */
#pragma once

#include "frames.h"

typedef struct {
	Import *import;
	Frames *frames;
	GHashTable *unpaired;
} Timeline;

void timeline_release(Timeline *timeline);

void timeline_read(Timeline *timeline, const Packet *packet, Message event);

/* Counts the frames that never ended. */
void timeline_finish(Timeline *timeline);
