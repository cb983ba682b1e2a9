/* One of the scripts in device/, running on a device. device/prelude.sh says how it answers. */
#pragma once

#include "link.h"

#include "framehouse/scratch_file.h"

#define NO_LIMIT INT64_MAX

typedef struct Job Job;

/* A script's variables. NULL is empty, and "~/" at the start of a ..._FOLDER is the home folder. */
#define VARIABLES(...) ((const Tag[]){ __VA_ARGS__, { 0 } })

/* @scripts are names with a space between them, which run as one script. */
Job *job_start(Link *link, const char *scripts, const Tag *variables, GError **error);

/* Ends the script if it still runs, and waits for it to clean up. */
void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

/*
 * Takes in facts and files until the script says @key. It has @limit_ns and the link's patience for
 * that, not counting the time in which files flow.
 */
bool job_await(Job *job, const char *key, int64_t limit_ns, GError **error);

/* Starts a script, and waits until it says "finished". */
Job *job_run(Link *link, const char *script, const Tag *variables, int64_t limit_ns,
	     GError **error);

/* Waits a moment, and sets @spoke if the script has anything for job_await(). */
bool job_listen(Job *job, bool *spoke, GError **error);

/* Only once the script has said something: what reads the script itself may read too far. */
bool job_write(Job *job, const void *data, size_t size, GError **error);

/* Keeps @other's connection alive while @job is waited for, so that its server does not drop it. */
void job_accompany(Job *job, Job *other);

/* Calls @progress while a file arrives. */
typedef void (*TransferProgress)(int64_t done, int64_t total, void *data);
void job_watch(Job *job, TransferProgress progress, void *data);

const GArray *job_facts(const Job *job);

/* A file that arrived whole, positioned at its start; -1 if none did. The job owns it. */
int job_file(const Job *job, const char *name);

/* The last @most bytes of such a file, with a NUL after them; empty if there is none. */
GString *job_text(const Job *job, const char *name, size_t most);

/* As sleep(1) takes it; NULL for 0 or NO_LIMIT. */
const char *shell_seconds(Texts *texts, int64_t ns);
