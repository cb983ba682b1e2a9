/* Questions about a run's kernel traces and attachments. */
#pragma once

#include "framehouse/request.h"
#include "framehouse/selection.h"

#include <stdio.h>

typedef struct {
	int64_t ns;    /* ABSENT for the edge of the stored window */
	bool absolute; /* on the run's clock, and not from the start of that window */
} WindowEdge;

typedef struct {
	UsageGrouping grouping;
	WindowEdge from, to;
	const char *const *ignored; /* names of engines; ends with NULL */
} EngineQuestion;

/* Adds to @windows the TimeRange, on the run's clock, over which each trace was summed up. */
Table *query_engines(const Selection *selection, const EngineQuestion *question, GArray *windows,
		     GError **error);

/* A run's attachments or, if @name is given, the one with that capture id or file name. */
Table *query_attachments(const Selection *selection, const char *name, GError **error);

/* Writes out a row of that table. The caller checks @out for errors. */
bool write_attachment(Store *store, const Table *attachments, size_t row, FILE *out,
		      GError **error);
