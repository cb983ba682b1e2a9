/* What a trace says of the machine: its kernel and GPUs, as tags, and the names of its tasks. */
#pragma once

#include "import.h"

void machine_read_system(Import *import, Message system);
void machine_read_gpus(Import *import, Message gpus);
void machine_read_process_tree(Import *import, Message tree);

/* Takes the names from a track's descriptor. Returns the process that it names, or 0. */
uint32_t machine_read_track(Import *import, Message track);

/* What the kernel would call a thread, as nearly as the trace tells; or NULL. */
const char *machine_thread_name(const Import *import, uint32_t tid);
