/*
 * A write transaction that changes runs. It notes which setups and branches are touched, and stores
 * that with the change, so that no series is out of date without saying so.
 */
#pragma once

#include "engine.h"

typedef struct Revision Revision;

Revision *revision_begin(Store *store, TransactionKind kind, GError **error);
bool revision_commit(Revision *revision, GError **error);
/* Goes on in a new transaction, after a commit. */
bool revision_resume(Revision *revision, TransactionKind kind, GError **error);
void revision_free(Revision *revision);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Revision, revision_free)

/* Finds or makes the setup and the build that a run with these labels refers to. */
bool revision_place_run(Revision *revision, const Labels *labels, const char *mode, int64_t *setup,
			int64_t *build, GError **error);

/* Call this before stored runs are moved, deleted or set aside. */
bool revision_touch_runs(Revision *revision, const GArray *runs, GError **error);

/*
 * Gives a stored run @labels in place of its own, and the mode and status of its primary capture.
 */
bool revision_settle_run(Revision *revision, int64_t run, const Labels *labels,
			 const char *captured_at, GError **error);

/* Adds what is new of runs that were matched in @revision, have no detail and replace nothing. */
bool store_add_plain_runs(Store *store, Revision *revision, const GPtrArray *matched,
			  GError **error);

/* Sets a stored run's tags, and removes those whose value is NULL. */
bool store_tag_run(Store *store, int64_t run, const GArray *tags, GError **error);

/* These belong in a revision that has touched @runs. After its commit, reclaim the space. */
bool store_delete_run_rows(Store *store, const GArray *runs, GError **error);
bool store_delete_captures(Store *store, const GArray *runs, const GArray *captures,
			   GError **error);
