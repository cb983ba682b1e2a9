/* Giving a capture its calls, and going through them again. */
#pragma once

#include "framehouse/capture.h"

/*
 * Calls are added in the order of the replay. A second thread sums them up and packs them. Frames
 * get their sums from them, and calls after the last frame make a partial one.
 */
CallWriter *capture_call_writer(Capture *capture);

/* The value of CALL_FUNCTION for a name; -1 if the name is too long or one too many. */
int call_writer_function(CallWriter *writer, const char *name, size_t length);
const char *call_writer_function_name(const CallWriter *writer, int64_t function);

void call_writer_add(CallWriter *writer, const Call *call);

/*
 * For a reader's inner loop: a block with room, in which to fill the next rows and count them. The
 * memory columns, which are seldom measured, may be left as they are: ABSENT.
 */
CallBlock *call_writer_block(CallWriter *writer);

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
