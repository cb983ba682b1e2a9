/* Questions about builds in their order. docs/results.md describes the fields. */
#pragma once

#include "framehouse/selection.h"

Table *query_builds(const Selection *selection, GError **error);

/*
 * Is given a row of `series_stats` in @series, and its @points: position, build, runs, value, and
 * of a step that starts there step_percent, direction and event_id.
 */
typedef void (*SeriesVisitor)(const Table *series, size_t row, const Table *points, void *data);

typedef struct {
	const char *pattern; /* a regular expression for metrics, or NULL */
	int64_t limit;	     /* of series; 0 for all */
	SeriesVisitor visit;
	void *data;
} HistoryQuestion;

/* Counts in @omitted the series that the limit left out. */
bool query_history(const Selection *selection, const HistoryQuestion *question, size_t *omitted,
		   GError **error);

/*
 * One row for each event: the open regressions or, with @all, every change. Events of one cause are
 * adjacent and share a `group`. With a @limit, only so many groups.
 */
Table *query_regressions(const Selection *selection, bool all, int64_t limit, GError **error);
/* That row of one event. */
Table *query_event(Store *store, int64_t id, GError **error);
/* A row for each device and workload: its state in the named build, or in its line's newest. */
Table *query_matrix(const Selection *selection, GError **error);
