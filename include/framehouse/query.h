/* Questions in, result tables out. docs/results.md describes each table's columns. */
#pragma once

#include "framehouse/selection.h"

typedef enum {
	CLOCK_EITHER, /* whichever the run has, the CPU's first */
	CLOCK_CPU,
	CLOCK_GPU,
	CLOCK_WALL,
} Clock;

/* "cpu", "gpu" or "wall". */
const char *clock_name(Clock clock);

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
	BY_SHADER,
} CallGrouping;

typedef struct {
	CallGrouping by;
	const char *pattern; /* a regular expression for functions, or NULL */
	FrameRange frames;
	Clock clock;
	const char *statistic; /* to sort by: "total", "mean", "median", "max" or "count" */
} CallsQuestion;

Table *query_calls(const Selection *selection, const CallsQuestion *question, GError **error);

typedef enum {
	WORK_BY_PAIR,
	WORK_BY_KIND,
	WORK_BY_SHADER,
	WORK_BY_LABEL,
	WORK_BY_ITEM,
} WorkGrouping;

typedef struct {
	WorkGrouping by;
	const char *pattern; /* a regular expression for kinds, or NULL */
	FrameRange frames;
	int64_t limit; /* rows; 0 for all */
} WorkQuestion;

/* A run's GPU work, the most self time first. */
Table *query_work(const Selection *selection, const WorkQuestion *question, GError **error);

/*
 * The sources, uses, cost and statistics of the shader or program whose hash starts with @prefix.
 * The selection narrows the last two by device, and the cost by workload.
 */
Table *query_shader(const Selection *selection, const char *prefix, GError **error);

/* The ids of the stored traces of a selection's workloads and versions. */
GArray *query_traces(const Selection *selection, GError **error);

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

/* The canned queries of query/canned/: name, parameters and summary. */
Table *query_catalogue(void);

/* @assignments are "name=value" and end with NULL. */
Cursor *query_canned(Store *store, const char *name, const char *const *assignments,
		     GError **error);
