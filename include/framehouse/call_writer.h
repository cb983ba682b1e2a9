/* Giving a capture its calls, and going through them again. */
#pragma once

#include "framehouse/capture.h"
#include "framehouse/work_queue.h"

/*
 * Calls are added in the order of the replay. Other threads sum them up and pack them. Frames
 * get their sums from them, and calls after the last frame make a partial one.
 */
CallWriter *capture_call_writer(Capture *capture);

/* Has @crew do that in place of one thread of the writer's own, unless that has begun. */
void call_writer_use_crew(CallWriter *writer, Crew *crew);

/* The value of CALL_FUNCTION for a name; -1 if the name is too long or one too many. */
int call_writer_function(CallWriter *writer, const char *name, size_t length);
const char *call_writer_function_name(const CallWriter *writer, int64_t function);

void call_writer_add(CallWriter *writer, const Call *call);
void call_writer_add_rows(CallWriter *writer, CallBlock *from, size_t first, size_t count);

/* Says that a field was measured even if it holds nothing but zeros. */
void call_writer_vouch(CallWriter *writer, CallField field);

typedef struct {
	int64_t first_call; /* its place among the capture's calls */
	int64_t calls;
	int64_t first_frame, last_frame;
	size_t size;
} PackedCalls;

typedef bool (*PackedCallsVisitor)(const PackedCalls *about, const uint8_t *packed, void *data,
				   GError **error);
typedef bool (*CallBlockVisitor)(const CallBlock *block, void *data, GError **error);

/* These go through a finished capture's calls. */
bool capture_each_packed(const Capture *capture, PackedCallsVisitor visit, void *data,
			 GError **error);
bool capture_each_block(const Capture *capture, CallBlockVisitor visit, void *data, GError **error);
