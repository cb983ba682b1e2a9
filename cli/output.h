/* Where a command's -o goes. A file appears whole or not at all. */
#pragma once

#include "command.h"

typedef struct {
	FILE *stream;
	char *path; /* NULL for standard output */
	const char
		*temporary; /* what @stream writes until the commit; NULL for a device or a pipe */
} Output;

/* Refuses the warehouse, and a capture that has been read. */
bool require_not_an_input(Invocation *call, const char *path, GError **error);

/* Opens what --output names, or standard output if that is nothing or "-". */
Output *output_open(Invocation *call, GError **error);

bool output_commit(Output *output, GError **error);

/* Leaves no trace of what was not committed. */
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)
