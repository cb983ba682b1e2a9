/* Render stages, which become work items. */
#pragma once

#include "frames.h"

typedef struct Stages Stages;

Stages *stages_new(Import *import, Frames *frames);
void stages_free(Stages *stages);

void stages_read(Stages *stages, const Packet *packet, Message message);

/* Call it after frames_finish(). */
bool stages_finish(Stages *stages, GError **error);
