/* Questions in, result tables out. docs/commands.md describes each table's columns. */
#pragma once

#include "framehouse/selection.h"

typedef enum {
	CLOCK_EITHER, /* whichever the run has, the CPU's first */
	CLOCK_CPU,
	CLOCK_GPU,
	CLOCK_WALL,
} Clock;

Table *query_runs(const Selection *selection, GError **error);

/* The ids of the selected runs from before a time, if any, that are not of the newest builds. */
GArray *query_prunable(const Selection *selection, const char *before, int64_t keep_builds,
		       GError **error);

/* All that is known of one run: section, name, value, unit and text. */
Table *query_show(const Selection *selection, GError **error);

typedef enum {
	BY_FUNCTION,
	BY_PROGRAM,
	BY_PAIR,
} CallGrouping;

typedef struct {
	CallGrouping by;
	const char *pattern; /* a regular expression for functions, or NULL */
	FrameRange frames;
	Clock clock;
	const char *statistic; /* to sort by: "total", "mean", "median", "max" or "count" */
} CallsQuestion;

Table *query_calls(const Selection *selection, const CallsQuestion *question, GError **error);

/* Frames in order or, given a clock, slowest first. With no @stream, those that are measured. */
Table *query_frames(const Selection *selection, const char *stream, FrameRange range,
		    const Clock *slowest_on, GError **error);

/* A row of statistics for each stream and clock, leaving out the first @warmup_ns of the range. */
Table *query_frame_statistics(const Selection *selection, const char *stream,
			      const FrameRange *range, int64_t warmup_ns, GError **error);

typedef struct {
	FrameRange frames;
	const char *pattern;
	int64_t least_cpu_ns, least_gpu_ns; /* a call is listed if it reaches both in either run */
} FrameQuestion;

/* The calls of some frames, beside those of @other if that is not NULL. */
Table *query_frame(const Selection *selection, const Selection *other,
		   const FrameQuestion *question, GError **error);

/* Measurements of the setups that two selections share, with verdicts. @pattern picks metrics. */
Table *query_compare(const Selection *base, const Selection *other, const char *pattern,
		     GError **error);

typedef enum {
	BREAKDOWN_FUNCTION,
	BREAKDOWN_PROGRAM,
	BREAKDOWN_FRAME,
} Breakdown;

/* Total times side by side, the largest difference first. */
Table *query_breakdown(const Selection *base, const Selection *other, Breakdown by, Clock clock,
		       const char *pattern, GError **error);

typedef enum {
	EXPLAIN_BY_PAIR,
	EXPLAIN_BY_FRAME,
	EXPLAIN_BY_CALL,
} Explanation;

/* What accounts for the difference; at most @limit rows for each setup and kind of time, if that is
 * not 0. */
Table *query_explain(const Selection *base, const Selection *other, Explanation by, Clock clock,
		     const char *pattern, int64_t limit, GError **error);

Table *query_builds(const Selection *selection, GError **error);

/* A row for each series, with a sparkline, or for each of its builds; of at most @limit series. */
Table *query_history(const Selection *selection, const char *pattern, bool by_build, int64_t limit,
		     GError **error);

/* One row for each event: the open regressions or, with @all, every change. */
Table *query_regressions(const Selection *selection, bool all, int64_t limit, GError **error);

/* The state of one build, the newest unless it is named: a row for each device and workload. */
Table *query_matrix(const Selection *selection, GError **error);

/* The same as a grid, with a column for each device. */
Table *matrix_as_grid(const Table *matrix);

typedef enum {
	CHECK_PASSED,
	CHECK_UNDECIDED,  /* nothing is worse, but more repetitions might show that something is */
	CHECK_INCOMPLETE, /* nothing is worse, but a setup failed or is missing */
	CHECK_REGRESSED,
} CheckOutcome;

/* The gate, with the columns of query_compare(). With no @baseline, the series give one. */
Table *query_check(const Selection *selection, const Selection *baseline, const char *pattern,
		   CheckOutcome *outcome, GError **error);

char *check_as_markdown(const Table *check, CheckOutcome outcome);
char *check_as_junit(const Table *check);

/* The canned queries of query/canned/: name, parameters and summary. */
Table *query_catalogue(void);

/* @assignments are "name=value" and end with NULL. */
Cursor *query_canned(Store *store, const char *name, const char *const *assignments,
		     GError **error);
