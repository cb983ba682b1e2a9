/* One HTML file that works offline. docs/plots-and-reports.md describes it. */
#pragma once

#include "framehouse/selection.h"

#include <stdio.h>

/*
 * Covers every build of the setups that have a run in @selection. Comparisons and runs get their
 * details, the most pressing first, until the data has @size bytes.
 */
bool report_write(const Selection *selection, size_t size, FILE *out, Table *remarks,
		  GError **error);
