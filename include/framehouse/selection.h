/* Choosing runs. */
#pragma once

#include "framehouse/metric.h"
#include "framehouse/store.h"

/* What a selector can name besides tags: each Label, and these. */
enum {
	KEY_MODE = LABEL_COUNT,
	KEY_STATUS,
	SELECTION_KEYS,
};

/* Runs of one warehouse: one by its id, or all that have certain labels and tags. */
typedef struct {
	Store *store;
	const char *text;		   /* as the user wrote it */
	int64_t run;			   /* 0 for any */
	GPtrArray *values[SELECTION_KEYS]; /* a run has one of each key's; NULL for any */
	GPtrArray *tags;		   /* "key=value"; a run has one of each key's */
	GArray *setups;			   /* if not NULL, a run is of one of these */
	Texts texts;
} Selection;

Selection *selection_new(Store *store);
Selection *selection_copy(const Selection *selection);
/* One build of one setup, from a row with their labels' columns and `mode`. */
Selection *selection_of_row(Store *store, const Table *table, size_t row);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

/* Whether @text has the form of a run's id or a selector. */
bool is_selector(const char *text);
/*
 * Reads "12" or "device=eve,build=b07,governor=performance". A repeated key matches either value.
 */
bool selection_parse(Selection *selection, const char *text, GError **error);
/* Keeps only runs with these labels. It is an error if that contradicts the selector. */
bool selection_narrow(Selection *selection, const char *const labels[LABEL_COUNT], GError **error);
/* Replaces what is asked of a key. NULL asks nothing. */
void selection_set(Selection *selection, int key, const char *value);
/* Lets a key have this value too. */
void selection_add(Selection *selection, int key, const char *value);
/* Asks of a key what @from does. */
void selection_take_key(Selection *selection, const Selection *from, int key);
/* The value that is asked of a key; NULL if there is none, or several. */
const char *selection_value(const Selection *selection, int key);
bool selection_has_tag(const Selection *selection, const char *key);
/* Refuses a selection that asks for more than workloads and their versions, as traces have no more.
 */
bool require_only_workloads(const Selection *selection, GError **error);
/* The selection as a selector, for messages. */
char *selection_describe(const Selection *selection);

/*
 * Runs a statement that may use each key as "(:any_KEY = 1 OR column IN :KEY)", and the parameters
 * in @more.
 */
Table *selection_query(const Selection *selection, const char *statement, const Parameter *more,
		       GError **error);
/* The matching rows of `runs`, oldest first. Matching nothing is an error that says what exists. */
Table *selection_runs(const Selection *selection, GError **error);
/* One run: of several, the last complete one of the newest build, as a note on @remarks says. */
bool selection_one_run(const Selection *selection, int64_t *run, Table *remarks, GError **error);

/* Frames from @first to @last, both included. */
typedef struct {
	int64_t first, last;
} FrameRange;

#define ALL_FRAMES ((FrameRange){ 0, INT64_MAX })

static inline bool
is_all_frames(FrameRange frames)
{
	return frames.first == 0 && frames.last == INT64_MAX;
}

/* "7", "10-20" or "10-". */
bool frame_range_parse(const char *text, FrameRange *range, GError **error);
