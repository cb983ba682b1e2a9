/*
 * When all of a device's workloads move together: what tells a slower machine from a slower build.
 */
#pragma once

#include "framehouse/store.h"

typedef enum {
	SHIFT_UNEXPLAINED,
	SHIFT_OF_MACHINE,
	SHIFT_OF_BUILD,
} ShiftCause;

typedef struct {
	Store *store;
	int64_t base_build, build;
	bool against_level; /* of the series at the base build, and not that build alone */
} ShiftSides;

/* Maps each interned device that has both builds to its workloads' common change, a double. */
GHashTable *read_common_changes(const ShiftSides *sides, GError **error);
/* A logarithm, positive for the worse. 0 if the workloads did not move together. */
double common_change_of(GHashTable *changes, const char *device);

/*
 * Weighs the other devices, the clocks and heat, and later runs of the base. Says so in @evidence.
 */
bool weigh_shift(const ShiftSides *sides, GHashTable *changes, const char *device, double size,
		 ShiftCause *cause, GString *evidence, GError **error);
