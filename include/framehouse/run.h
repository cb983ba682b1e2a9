/* One execution of a workload, with the captures that were taken of it. */
#pragma once

#include "framehouse/capture.h"

typedef struct {
	Texts texts;   /* keeps the times and the note */
	Labels labels; /* all of them, unless it is added to */
	GArray *tags;
	GPtrArray *captures;
	const char *captured_at;
	const char *stored_at; /* NULL for now */
	bool excluded, pruned;
	const char *note;

	int64_t add_to; /* the stored run that takes the captures; 0 for a new run */

	/* The store says these. */
	int64_t id;
	bool is_new;
	int64_t twin;	     /* a run with the same content under other labels, or 0 */
	int64_t longer_twin; /* one with the same labels, from a longer file that starts alike, or 0
			      */
} Run;

Run *run_new(void);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* An array that owns the runs in it. */
GPtrArray *runs_new(void);

Capture *run_primary(const Run *run);

/* Whether store_add_runs() found anything in it that was not stored yet. */
bool run_adds_anything(const Run *run);
