/* A render stage as it is written, before anything is looked up. */
#pragma once

#include "specifications.h"

typedef struct {
	bool is_event; /* or else it only has lists */
	uint64_t duration_ns, context, name_id;
	uint32_t gpu;
	int64_t submission;
	Reference queue, kind;
	Message lists, name, shader, frame;
} StageEvent;

StageEvent stage_event_decode(Message message);
