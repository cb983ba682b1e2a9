/* Frames, from whichever marks a trace has. All streams are stored, and one is measured. */
#pragma once

#include "../../format.h"
#include "sequences.h"

/* In order of preference. */
typedef enum {
	MARKED_BY_STAGE,
	MARKED_BY_LAYER,
	MARKED_BY_VULKAN_PRESENT,
	MARKED_BY_EGL_SWAP, /* which may be a Vulkan present below, as with Zink */
	MARKED_BY_DISPLAY,
} Marking;

typedef struct {
	Marking marking;
	uint32_t pid;
	const char *layer; /* from import_name() */
	Stamp start, end;  /* a present has only the end */
	int64_t number;	   /* the driver's, for a stage; or ABSENT */
	bool follows_loss, was_dropped;
} FrameMark;

typedef struct Frames Frames;

Frames *frames_new(Import *import);
void frames_free(Frames *frames);

void frames_mark(Frames *frames, const FrameMark *mark);
void frames_read_vulkan_event(Frames *frames, const Packet *packet, Message event);

/* Chooses the stream that is measured, and adds the frames to the capture. */
bool frames_finish(Frames *frames, const Reading *reading, GError **error);

/* The measured frame that a process's GPU work belongs to, or ABSENT. So may @submission be. */
int64_t frames_find(const Frames *frames, uint32_t pid, int64_t start_ns, int64_t submission);
