/* xe has a DRM scheduler for each of its queues, whose events the scheduler's tracker follows. */
#pragma once

#include "tracker.h"

extern const Driver xe_driver;

/* The class of engine that a ring such as "rcs12" feeds; NULL if it is not one of xe's queues. */
Engine *xe_engine_of_queue(Trace *trace, const char *device, const char *ring);
