/* Of a capture's several streams of frames, one is measured. */
#pragma once

#include "../format.h"

typedef struct {
	const char *name;    /* interned */
	const char *program; /* interned; NULL if it is unknown */
	int64_t frames;
	bool is_asked_for; /* by --process */
} StreamChoice;

/*
 * Measures the first of @choices that --process asks for, or without that the first of all, and
 * gives its @place. The input must have been read to its end.
 */
bool measure_stream(Capture *capture, const GArray *choices, const Reading *reading, guint *place,
		    GError **error);
