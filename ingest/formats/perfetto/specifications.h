/* What render stages refer to: queues, kinds of stage, and graphics contexts. */
#pragma once

#include "sequences.h"

/* The name of a queue or of a kind of stage. */
typedef struct {
	uint64_t id;
	const char *name;

	/* These are found when it is first used as a queue. The last two need a display row. */
	const char *queue, *program, *row;
} Specification;

/* Where a stage's queue or kind is defined. A driver may list them, or intern them. */
typedef struct {
	SequenceTable table;
	uint64_t id;
} Reference;

/* The sequences in which processes have listed their queues and kinds. */
typedef struct {
	Import *import;
	GHashTable *by_process;
} Listers;

void listers_release(Listers *listers);

void specifications_read_interned(Import *import, Sequence *sequence, Message interned);
void specifications_read_lists(Listers *listers, const Packet *packet, Message lists);

/* NULL if it is not defined. */
const Specification *specification_of_kind(const Listers *listers, const Packet *packet,
					   Reference kind);
const Specification *specification_of_queue(const Listers *listers, const Packet *packet,
					    Reference queue);

/* The process whose work a packet tells of, or 0. */
uint32_t pid_of_context(const Packet *packet, uint64_t id);
