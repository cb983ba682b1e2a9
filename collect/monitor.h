/* Turns the readings of device/monitor.sh into samples. */
#pragma once

#include "framehouse/run.h"

/*
 * A finished capture without name or hash, whose clock starts at the first reading; NULL if the
 * readings give no sample. It leaves out what @better, which may be NULL, has measured.
 */
Capture *monitor_capture(const char *readings, const Capture *better);
