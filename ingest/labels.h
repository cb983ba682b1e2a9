/* Where a run's names come from: options, then the layout of its path, then the capture itself. */
#pragma once

#include "framehouse/ingest.h"

/*
 * A pattern for paths. {device}, {build} and the other labels take a part of a name, any other
 * {name} makes a tag, * matches within a name and ** across folders.
 */
GRegex *layout_new(const char *pattern, GError **error);

/* Gives @capture the labels and tags in @relative_name, in place of its own. */
bool layout_apply(const GRegex *layout, const char *relative_name, Capture *capture,
		  GError **error);

/* The file's name without its folders, its compression suffix and one more. */
const char *file_stem(const char *name);
