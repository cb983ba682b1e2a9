/*
 * The report: one page that draws every view from named parts of data. A file holds its parts, and
 * a server gives each when it is asked. docs/report.md describes the views.
 */
#pragma once

#include "framehouse/selection.h"

#include <stdio.h>

/*
 * Covers every build of the setups that have a run in @selection. Comparisons and runs get their
 * details, the most pressing first, until the data has @size bytes.
 */
bool report_write(const Selection *selection, size_t size, FILE *out, Table *remarks,
		  GError **error);

/*
 * For a server: the page if @name is empty, or a script or style that it loads from beside itself.
 * NULL if there is none such. The page has nothing inline, and asks for "data?part=NAME".
 */
char *report_file(const char *name, const char **media_type);

/* One part of the whole warehouse, as JSON. A @name that stands for nothing is an ERROR_USAGE. */
GString *report_part(Store *store, const char *name, GError **error);
