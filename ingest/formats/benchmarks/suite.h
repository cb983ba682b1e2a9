/* A suite is a benchmark with several cases, each of which is a workload of its own. */
#pragma once

#include "../../format.h"

#define MAX_CASES 100000 /* results of one execution */
#define MAX_CASE_NAME 1000

/* @suite is NULL if it is unknown, and the @name of the case for a result of the whole suite. */
Capture *suite_capture_new(const char *format, const char *suite, const char *name);

/* For the result that follows @earlier ones. */
bool suite_check_limits(const Input *input, size_t earlier, const char *name, GError **error);

/* As reading_add(), but refuses to make one run of several cases, whose metrics share names. */
bool suite_add(Reading *reading, Capture *capture, GError **error);
