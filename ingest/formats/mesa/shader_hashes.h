/* How Mesa's tracepoints give a shader, in u_trace and in Perfetto. No text need end in a NUL. */
#pragma once

#include "framehouse/base.h"

/* fs_hash and cs_hash, or fs_sha1 and cs_sha1. */
static inline bool
names_shader(const char *key, size_t length)
{
	return length == strlen("fs_hash") && (key[0] == 'f' || key[0] == 'c') &&
	       (memcmp(key + 1, "s_hash", 6) == 0 || memcmp(key + 1, "s_sha1", 6) == 0);
}

/* Without a shader, a driver prints zeros or nothing. */
static inline bool
is_filler(char c)
{
	return c == '0' || c == 'x' || c == 'X';
}

static inline bool
is_shader_hash(const char *hash, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (!is_filler(hash[i]))
			return true;
	return false;
}

static inline bool
is_no_shader(const char *hash)
{
	while (is_filler(*hash))
		hash++;
	return !*hash;
}
