/* The files that the user's paths stand for. */
#pragma once

#include "framehouse/base.h"

typedef struct {
	char *path;
	size_t folder_length; /* of the part that the user named */
	bool named;
	bool is_regular; /* and so can be read twice */
	int64_t size;
} FoundFile;

/* An array of FoundFile, in the order of @paths and, within a folder, of versions. */
GArray *find_files(const char *const *paths);
