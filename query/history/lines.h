/* Devices follow one line of builds if they share a build that has a place, or others link them. */
#pragma once

#include "framehouse/store.h"

/*
 * Each device with its line's newest build on @branch, or on another if it has none there: device,
 * build_id, branch, build and position. The newest come first, and a line's devices are adjacent.
 */
Table *find_lines(Store *store, const char *branch, GError **error);
