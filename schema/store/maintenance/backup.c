/* A backup is a warehouse in a file, whichever engine it is taken from. */
#include "../engine.h"

#include "framehouse/maintenance.h"
#include "framehouse/partial_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

static bool
copy_runs_to_file(Store *store, const char *path, const RunChoice *all, FinishCopy finish,
		  GError **error)
{
	g_autoptr(Store) copy = store_open(path, STORE_PRIVATE, error);
	g_autoptr(Transaction) snapshot = copy ? store_begin_read(store, error) : NULL;
	g_auto(CopyReport) report = { 0 };

	return snapshot && store_copy(store, copy, all, true, &report, error) &&
	       finish(store, copy, error);
}

static bool
fail_on_file(const char *path, GError **error)
{
	return fail(error, ERROR_STORE, "cannot write %s: %s", path, g_strerror(errno));
}

/* The copy is on the disk already; this puts its name there too. */
static bool
publish(const char *partial, const char *path, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(path);

	if (g_rename(partial, path) != 0)
		return fail_on_file(path, error);

	int folder = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (folder >= 0) {
		fsync(folder);
		close(folder);
	}
	return true;
}

static bool
check_new_file(const char *path, GError **error)
{
	g_autofree char *log = g_strconcat(path, "-wal", NULL);

	if (!*path || looks_like_connection(path))
		return fail(error, ERROR_USAGE,
			    "a backup is a file; 'framehouse copy' writes to a server");
	/* SQLite would apply an old log to the new file. */
	if (access(path, F_OK) == 0 || access(log, F_OK) == 0)
		return fail(error, ERROR_USAGE, "%s exists; a backup never replaces a file",
			    access(path, F_OK) == 0 ? path : log);
	return true;
}

bool
store_backup(Store *store, const char *path, void (*progress)(size_t done, size_t total),
	     FinishCopy finish, GError **error)
{
	if (!check_new_file(path, error))
		return false;

	const char *partial;
	int file = partial_file_create(path, &partial);

	if (file < 0)
		return fail_on_file(path, error);
	close(file);

	bool done = store->engine->copy_to_file
			    ? store->engine->copy_to_file(store, partial, error)
			    : copy_runs_to_file(store, partial, &(RunChoice){ NULL, progress },
						finish, error);
	g_autofree char *log = g_strconcat(partial, "-wal", NULL);

	/* Closing moves the log into the file, and on a full disk fails to without a word. */
	if (done && access(log, F_OK) == 0)
		done = fail(error, ERROR_STORE, "cannot finish %s; is the disk full?", path);
	done = done && check_new_file(path, error) && publish(partial, path, error);
	partial_file_remove();
	return done;
}
