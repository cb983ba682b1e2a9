/* A sequence is the packets of one writer, which refer to what its earlier ones defined. */
#pragma once

#include "clocks.h"

typedef enum {
	/* A writer clears these now and then, and defines them again. */
	TABLE_EVENT_NAMES,
	TABLE_CONTEXTS,
	TABLE_SPECIFICATIONS,
	TABLE_COUNTERS,
	TABLE_COUNTER_SETS,
	INTERNED_TABLES,

	TABLE_OPEN_PRESENTS = INTERNED_TABLES,
	TABLE_LISTED_QUEUES,
	TABLE_LISTED_STAGES,
	SEQUENCE_TABLES,
} SequenceTable;

typedef struct {
	uint64_t id;
	GHashTable *tables[SEQUENCE_TABLES]; /* of definitions */
	uint32_t default_clock;
	uint64_t default_track;
	bool has_begun;
	bool lacks_state;	/* packets were lost, and it has not been cleared since */
	bool lost_within_frame; /* packets were lost since it last marked a frame */
} Sequence;

/* All of a packet but its payload. */
typedef struct {
	Sequence *sequence;
	Stamp stamp;
	uint32_t pid; /* of its writer, as the tracing service saw it; 0 if unknown */
} Packet;

/* The fields of a packet that concern its sequence, as they are in the file. */
typedef struct {
	uint32_t sequence, clock, pid;
	uint64_t timestamp;
	bool has_timestamp, follows_loss, clears_state, needs_state;
	Message defaults;
} PacketHeader;

/* Applies a header to its sequence. False if the packet needs definitions that were lost. */
bool sequences_enter(Import *import, GHashTable **sequences, const PacketHeader *header,
		     Packet *packet);
void sequences_clear(Import *import, GHashTable **sequences);

void sequence_read_event_names(Import *import, Sequence *sequence, Message interned);

/* NULL if it is not defined. */
const char *sequence_event_name(const Sequence *sequence, uint64_t id);

/* Whether packets were lost since the previous call. */
bool sequence_end_frame(Sequence *sequence);

/* The process that wrote a packet. What it says of itself may be from another namespace. */
static inline uint32_t
packet_pid(const Packet *packet, uint32_t claimed_pid)
{
	return packet->pid ? packet->pid : claimed_pid;
}
