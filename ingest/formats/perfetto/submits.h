/* When the CPU submitted work, which ties the work to a present. */
#pragma once

#include "sequences.h"

typedef struct Submits Submits;

Submits *submits_new(Import *import);
void submits_free(Submits *submits);

void submits_read(Submits *submits, const Packet *packet, Message vulkan_event);

/* At the end of the trace, makes one process's submits ready to be found. */
bool submits_gather(Submits *submits, uint32_t pid, GError **error);

/* The time of a submit, or ABSENT. Queues may each count their own, so the nearest is taken. */
int64_t submits_find(const Submits *submits, int64_t id, int64_t near_ns);
