/* Where a run's names come from: options, then the layout of its path, then the capture itself. */
#pragma once

#include "framehouse/ingest.h"

/*
 * A capture with these tags is one case of a suite, such as a scene, and has the case as its
 * workload. Its run's is "SUITE/CASE", and a workload that the user gives replaces only the suite.
 * No column or placeholder can have such a name.
 */
#define SUITE_TAG "benchmark.suite"
#define CASE_TAG "benchmark.case"

/*
 * A pattern for paths. {device}, {build} and the other labels take a part of a name, any other
 * {name} makes a tag, * matches within a name and ** across folders.
 */
GRegex *layout_new(const char *pattern, GError **error);

/* Gives @capture the labels and tags in @relative_name, in place of its own. */
bool layout_apply(const GRegex *layout, const char *relative_name, Capture *capture,
		  GError **error);
