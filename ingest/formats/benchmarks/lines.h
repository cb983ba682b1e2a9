/* For the benchmarks that print their results for people to read. */
#pragma once

#include "../../io/input.h"

/* As input_next_line(), without the colours of a terminal and the no-break spaces of a web page. */
bool next_plain_line(Input *input, Line *line);

/* The groups of @pattern in @text, in any letter case, from index 1; NULL if it does not match. */
GStrv line_fields(const char *text, const char *pattern);
