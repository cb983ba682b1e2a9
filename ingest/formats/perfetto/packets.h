/* The file as a series of packets, some of which hold further ones in compressed form. */
#pragma once

#include "../../io/input.h"
#include "sequences.h"

typedef enum {
	PAYLOAD_NONE = 0, /* or one that is of no use */
	PAYLOAD_FTRACE = 1,
	PAYLOAD_PROCESS_TREE = 2,
	PAYLOAD_CLOCK_SNAPSHOT = 6,
	PAYLOAD_TRACK_EVENT = 11,
	PAYLOAD_SYSTEM_INFO = 45,
	PAYLOAD_DEFLATE = 50,
	PAYLOAD_COUNTERS = 52,
	PAYLOAD_RENDER_STAGE = 53,
	PAYLOAD_TRACK_DESCRIPTOR = 60,
	PAYLOAD_VULKAN_EVENT = 65,
	PAYLOAD_FRAME_TIMELINE = 76,
	PAYLOAD_GPU_INFO = 128,
	PAYLOAD_GPU_FREQUENCY = 129,
	PAYLOAD_ZSTD = 133,
} PayloadKind;

typedef struct {
	PacketHeader header;
	Message interned;
	PayloadKind kind;
	Message payload;
} RawPacket;

bool packets_recognise(const char *head, size_t size);

typedef void (*PacketTaker)(void *data, const RawPacket *packet);

/*
 * Gives @take every packet but the compressed ones, whose content it gives instead. It stops at an
 * error of @capture, and at a packet in which @take has met a malformed field.
 */
bool packets_read(Input *input, Capture *capture, PacketTaker take, void *data, GError **error);
