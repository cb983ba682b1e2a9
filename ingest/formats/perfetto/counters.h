/* GPU counters, frequencies and memory, which become samples. */
#pragma once

#include "sequences.h"

typedef struct Counters Counters;

Counters *counters_new(Import *import);
void counters_free(Counters *counters);

void counters_read_interned(Counters *counters, Sequence *sequence, Message interned);
void counters_read(Counters *counters, const Packet *packet, Message event);
void counters_read_frequency(Counters *counters, const Packet *packet, Message event);

/* These hold until the next. */
void counters_set_frequency(Counters *counters, Stamp stamp, uint32_t gpu, double mhz);
void counters_set_memory(Counters *counters, Stamp stamp, uint32_t gpu, double bytes);

/* Call it last, since some values hold until the latest time that the trace has. */
bool counters_finish(Counters *counters, GError **error);
