/* Choosing runs. */
#pragma once

#include "framehouse/metric.h"
#include "framehouse/store.h"

/* Runs of one warehouse: one by its id, or all that have certain labels and tags. */
typedef struct {
	Store *store;
	const char *text; /* as the user wrote it */
	int64_t run;	  /* 0 for any */
	Labels labels;
	const char *mode, *status;
	GArray *tags;
} Selection;

Selection *selection_new(Store *store);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

/* Whether @text has the form of a run's id or a selector. */
bool is_selector(const char *text);

/* Narrows by "12" or by "device=eve,build=b07,governor=performance". */
bool selection_parse(Selection *selection, const char *text, GError **error);

/* Narrows by a label, "mode", "status" or a tag. */
void selection_require(Selection *selection, const char *key, const char *value);

/* The selection as a selector, for messages. */
char *selection_describe(const Selection *selection);

/*
 * The matching rows of `runs`, oldest first, with setup_id, build_id and position. Matching nothing
 * is an error that says what does exist.
 */
Table *selection_runs(const Selection *selection, GError **error);

/* One run: of several, the last complete one of the newest build, as a note on @remarks says. */
bool selection_one_run(const Selection *selection, int64_t *run, Table *remarks, GError **error);

/* Frames from @first to @last, both included. */
typedef struct {
	int64_t first, last;
} FrameRange;

#define ALL_FRAMES ((FrameRange){ 0, INT64_MAX })

/* "7", "10-20" or "10-". */
bool frame_range_parse(const char *text, FrameRange *range, GError **error);
