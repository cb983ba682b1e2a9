/* Finds the presents among the slices that Mesa traces on the CPU. */
#pragma once

#include "frames.h"

typedef struct {
	Import *import;
	Frames *frames;
	GHashTable *tracks; /* those that belong to a process */
} Presents;

void presents_release(Presents *presents);

void presents_read_track(Presents *presents, Message descriptor);
void presents_read_event(Presents *presents, const Packet *packet, Message message);
