/* How a structure maps to a table. */
#pragma once

#include "framehouse/base.h"

#include <stddef.h>

typedef enum {
	COLUMN_INTEGER, /* int64_t */
	COLUMN_REAL,	/* double */
	COLUMN_TEXT,	/* interned const char * */
	COLUMN_NAME,	/* the same, stored as an id of the table `names` */
	COLUMN_PROSE,	/* const char *, kept in the capture's texts */
	COLUMN_BYTES,	/* Chunk */
} ColumnType;

/* A piece of a file that is kept as it is. */
typedef struct {
	size_t size;
	uint8_t data[64 * 1024];
} Chunk;

typedef struct {
	const char *name;
	ColumnType type;
	size_t offset;
} Column;

#define COLUMN(record, member, type)                                                               \
	{                                                                                          \
#member, COLUMN_##type, offsetof(record, member)                                   \
	}
#define NAME_COLUMN(record, member)                                                                \
	{                                                                                          \
#member "_id", COLUMN_NAME, offsetof(record, member)                               \
	}

/*
 * Maps a structure to a table that starts with run_id and capture_id. That is all the store needs
 * to write, copy, prune and delete its rows.
 */
typedef struct {
	const char *table;
	size_t size;
	const Column *columns; /* ends with a NULL name */
	bool numbered;	       /* the table has a `position` column, counting a capture's rows */
	bool detail;	       /* large: goes to the shards, and is what `prune` drops */
} RecordType;

/* Every record type, ending with NULL. */
extern const RecordType *const record_types[];
