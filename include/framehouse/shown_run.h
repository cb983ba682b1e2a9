/* The one run that a picture or an export is of. */
#pragma once

#include "framehouse/selection.h"

typedef struct {
	Store *store;
	int64_t id;
	const char *name;  /* "run 12", or the file that stands for it */
	const char *title; /* the name, with what ran where */
	const char *mode;
	bool pruned;
	Texts texts;
} ShownRun;

/* Chooses as selection_one_run() does. @run must be released even if this fails. */
bool shown_run_open(const Selection *selection, ShownRun *run, Table *remarks, GError **error);
void shown_run_release(ShownRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShownRun, shown_run_release)

/* Says that @run has no @data, and what to ingest to have some. Returns false. */
bool shown_run_lacks(const ShownRun *run, const char *data, const char *source, GError **error);

/* The same for single calls, which a run may also have lost to `prune`. */
bool shown_run_lacks_calls(const ShownRun *run, GError **error);

#define BIND_RUN(run) BIND({ "run", integer_value((run)->id) })
