#pragma once

#include "framehouse/base.h"

/* A temporary file without a name, which cannot be left behind. */
int scratch_file(GError **error);
/* Says what errno does of such a file, and returns false. */
bool fail_on_scratch_file(GError **error);
bool write_whole(int descriptor, const void *data, size_t size, GError **error);
