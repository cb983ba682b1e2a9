/* What the JSON, CSV and text forms of intel_gpu_top share. */
#pragma once

#include "channel.h"

#define INTEL_GPU_TOP "intel_gpu_top"

/* A title is a group, a space and an item: "Freq MHz act", or "frequency actual". */
void intel_map_channels(LogChannel *channels, int count);

/* An engine by the kernel's name: "rcs" for Render/3D and RCS, "vcs1" for Video/1; interned. */
const char *intel_engine_name(const char *name);
