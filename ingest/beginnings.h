/*
 * A log may be ingested while it is written, and again when it has grown. The hash of its head
 * finds the stored files that may be its beginning. Its own hash at their sizes tells which are.
 */
#pragma once

#include "format.h"

/* Call this before anything is taken from the input. */
bool beginnings_watch(Reading *reading, GError **error);

/* Call this when the file has been read, and before its captures are given their hashes. */
void beginnings_note(Reading *reading);

/*
 * For a file that was read before its turn, without knowing of those in @earlier. Sets @known to
 * false if one of them is so like it that it must be read again to tell.
 */
bool beginnings_catch_up(Reading *reading, Batch *earlier, bool *known, GError **error);
