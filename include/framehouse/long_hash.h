/* xxHash for long streams: on x86 it picks the widest vectors, and gives the same hashes. */
#pragma once

#ifdef __x86_64__
#include <xxh_x86dispatch.h>
#else
#include <xxhash.h>
#endif
