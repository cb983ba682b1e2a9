#pragma once

#include <stddef.h>
#include <stdint.h>

/*
 * Targets other than "block", "dump", "settings" and "wrappers" are captures, and differ only in
 * their seeds.
 */
void fuzz(const char *target, const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
