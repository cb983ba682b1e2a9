#include "capture_files.h"

#include "framehouse/ingest.h"

/* A file can be read without a warehouse, so one that does not answer costs only its policy. */
static Table *
read_policy(Invocation *call)
{
	Session *session = call->session;
	const char *location = warehouse_location(call);
	g_autoptr(GError) error = NULL;
	Table *policy = NULL;

	if (!session->warehouse)
		session->warehouse = track_open(location, STORE_EXISTING, &refit_observer, &error);
	if (session->warehouse)
		policy = track_policy(session->warehouse, &error);
	if (error && !error_is(error, ERROR_NO_WAREHOUSE))
		print_warning("the policy is not applied: %s", error->message);
	return policy;
}

static bool
open_scratch(Invocation *call, GError **error)
{
	Session *session = call->session;
	g_autoptr(Table) policy = read_policy(call);

	if (!session->scratch)
		session->scratch = store_open_temporary(error);
	if (!session->scratch)
		return false;
	/*
	 * In a console of files, the snapshot is of this warehouse, which nobody else can change.
	 */
	if (session->files_only)
		g_clear_pointer(&call->snapshot, transaction_free);
	return !policy || track_set_policy(session->scratch, policy, error);
}

/* Gives the run's id, or 0. */
static int64_t
load_file(Store *scratch, const char *path, const Labels *labels, GError **error)
{
	const IngestOptions options = { .labels = *labels };
	g_autoptr(GPtrArray) captures = captures_new();
	g_autoptr(GPtrArray) runs = runs_new();

	if (!read_captures(path, &options, captures, error))
		return 0;
	if (captures->len != 1)
		return fail(error, ERROR_USAGE,
			    "%s holds %u runs; ingest it, and name one by its id", path,
			    captures->len);

	Run *run = run_of_captures(g_steal_pointer(&captures), &options);

	g_ptr_array_add(runs, run);
	if (!store_add_runs(scratch, runs, error) || !track_update(scratch, error))
		return 0;
	/* One file under two sets of labels is no mistake here. */
	run->twin = 0;

	g_autoptr(GPtrArray) warnings = run_warnings(run, NULL);

	for (size_t i = 0; i < warnings->len; i++)
		print_warning("%s", (char *)warnings->pdata[i]);
	return run->id;
}

Selection *
select_file(Invocation *call, const char *path, const Labels *labels, GError **error)
{
	Session *session = call->session;
	const char *device = labels->text[LABEL_DEVICE], *workload = labels->text[LABEL_WORKLOAD];
	g_autofree char *key =
		g_strjoin("\n", device ? device : "", workload ? workload : "", path, NULL);
	int64_t run = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(session->file_runs, key));

	if (!open_scratch(call, error))
		return NULL;
	if (!run) {
		g_ptr_array_add(session->files_read, g_strdup(path));
		run = load_file(session->scratch, path, labels, error);
	}
	if (!run)
		return NULL;
	g_hash_table_insert(session->file_runs, g_steal_pointer(&key), GSIZE_TO_POINTER(run));

	Selection *selection = selection_new(session->scratch);

	selection->text = texts_keep(&selection->texts, path);
	selection->run = run;
	return selection;
}
