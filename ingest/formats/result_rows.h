/* The rows of a table of results, which wait on disk: as captures they take thirty times the room.
 */
#pragma once

#include "framehouse/capture.h"

/* The texts are NULL or "" where the row says nothing. */
typedef struct {
	const char *labels[LABEL_COUNT];
	const char *metric;
	double value;
	const char *captured_at;
	bool states_better;
	Better better;
	const char *const *tags; /* a value for each key */
} ResultRow;

typedef struct ResultRows ResultRows;

/* Keeps a reference to @tag_keys. */
ResultRows *result_rows_new(GPtrArray *tag_keys);
void result_rows_free(ResultRows *rows);

void result_rows_add(ResultRows *rows, const ResultRow *row);

/* How many have been added and not taken. */
size_t result_rows_left(const ResultRows *rows);

/* The next row as a capture with its hash, not yet finished. None can be added afterwards. */
Capture *result_rows_take(ResultRows *rows, GError **error);
