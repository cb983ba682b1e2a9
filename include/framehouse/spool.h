/*
 * Bytes that are written once and then read in order, any number of times. A small spool stays in
 * memory; a large one moves to a file in $TMPDIR that has no name and so cannot be left behind.
 */
#pragma once

#include "framehouse/base.h"

typedef struct Spool Spool;

Spool *spool_new(void);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

/* A failure to write or to amend is remembered, and reported by spool_rewind(). */
void spool_write(Spool *spool, const void *data, size_t size);

/* Replaces bytes of one earlier write: while writing, or when they were the last to be read. */
void spool_amend(Spool *spool, size_t offset, const void *data, size_t size);

size_t spool_size(const Spool *spool);

/* Ends the writing, and makes the next read start at the first byte. */
bool spool_rewind(Spool *spool, GError **error);

bool spool_at_end(const Spool *spool);

/* Reads exactly @size bytes. */
bool spool_read(Spool *spool, void *data, size_t size, GError **error);

/* The same from anywhere, after spool_rewind() and apart from the reading in order. */
bool spool_read_at(const Spool *spool, size_t offset, void *data, size_t size, GError **error);
