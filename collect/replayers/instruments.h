/* What Mesa can record of a replay by itself, whichever program replays. */
#pragma once

#include "replayer.h"

struct Instrument {
	const char *name;     /* a value of "measure" */
	const char *mode;     /* of the runs that it gives */
	const char *title;    /* for messages */
	const char *function; /* of device/instruments.sh */
	const char *advice;   /* for when it records nothing */
	unsigned needs;	      /* these abilities of the replayer */
};

/* Up to one without a name. */
extern const Instrument instruments[];

/* Shell text that switches it on; empty for NULL. */
char *instrument_preamble(const Instrument *instrument);
