/* A mode says how a run was measured, in words with "+" between them: "cpu+gpu+filtered". */
#pragma once

#include "framehouse/base.h"

/* The words that change how a run is treated. */
typedef enum {
	MODE_FILTERED = 1 << 0,	  /* short calls are not listed, so counts vary with speed */
	MODE_LOOPED = 1 << 1,	  /* its last frame was repeated */
	MODE_EVERY_CALL = 1 << 2, /* it has a table of metrics for all calls */
	MODE_EVERY_DRAW = 1 << 3, /* it has one for draws */
	MODE_RESULT = 1 << 4,	  /* it is one number, with no detail */
	MODE_PICTURES = 1 << 5,	  /* it has checksums of frames, and no times */
	MODE_STATISTICS = 1 << 6, /* it has a compiler's statistics of shaders */
} ModeFlag;

#define PICTURE_MODE "pictures"
#define STATISTICS_MODE "shader-stats"

typedef unsigned ModeFlags;

ModeFlags mode_flags(const char *mode);
/* @mode with the words of those @flags that it lacks; interned. */
const char *mode_with(const char *mode, ModeFlags flags);
/* Whether a profile of this mode lists every call that was replayed. */
bool mode_lists_all_calls(const char *mode);
