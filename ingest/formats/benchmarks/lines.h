/* For the benchmarks that print their results for people to read. */
#pragma once

#include "framehouse/base.h"

/* The groups of @pattern in @text, in any letter case, from index 1; NULL if it does not match. */
GStrv line_fields(const char *text, const char *pattern);
