/*
 * Decodes the kernel's events, which come in three forms: with numbers that Perfetto has fixed,
 * with numbers that the trace describes, and with the names of all members spelled out.
 */
#pragma once

#include "../../kernel/events.h"
#include "import.h"

typedef struct {
	Import *import;
	GHashTable *by_number;
} Layouts;

void layouts_init(Layouts *layouts, Import *import);
void layouts_release(Layouts *layouts);

void layouts_describe(Layouts *layouts, Message descriptor);

/* Sets the event's type and fields. False for one that is of no use. */
bool layouts_decode(const Layouts *layouts, const WireField *payload, TraceEvent *event);
