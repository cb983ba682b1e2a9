/*
 * A log may be ingested while it is written, and again when it has grown. The hash of its head
 * finds the stored files that may be its beginning. Its own hash at their sizes tells which are.
 */
#pragma once

#include "format.h"

/* Call this before anything is taken from the input. It gives the hash of the file's head. */
bool beginnings_watch(const Reading *reading, Hash *head_hash, GError **error);

/* Call this when the file has been read, and before its captures are given their hashes. */
void beginnings_note(const Reading *reading, Hash head_hash);
