/* The warehouse's file, apart from SQLite: where it may lie, and whether it has changed. */
#include "sqlite_store.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

/*
 * Closing any descriptor of a file drops all the process's SQLite locks on it, those of another
 * Store too. So files are closed only when no store is left.
 */
G_LOCK_DEFINE_STATIC(held_files);
static GSList *held_files;
static int files_in_use;

static void
hold_file(int file)
{
	G_LOCK(held_files);
	held_files = g_slist_prepend(held_files, GINT_TO_POINTER(file));
	files_in_use++;
	G_UNLOCK(held_files);
}

void
sqlite_release_file(SqliteStore *self)
{
	if (self->file < 0)
		return;
	G_LOCK(held_files);
	files_in_use--;
	for (; !files_in_use && held_files;
	     held_files = g_slist_delete_link(held_files, held_files))
		close(GPOINTER_TO_INT(held_files->data));
	G_UNLOCK(held_files);
}

/* The name of the network file system that @path is on, or would be made on; else NULL. */
static const char *
network_under(const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);
	struct statfs system;

	if (statfs(path, &system) != 0 && statfs(folder, &system) != 0)
		return NULL;
	switch ((uint32_t)system.f_type) {
	case NFS_SUPER_MAGIC:
		return "NFS";
	case CIFS_SUPER_MAGIC:
	case SMB2_SUPER_MAGIC:
		return "SMB";
	default:
		return NULL;
	}
}

bool
sqlite_open_file(SqliteStore *self, const char *path, StoreOpening opening, GError **error)
{
	const char *network = network_under(path);

	if (must_exist(opening) && access(path, F_OK) != 0 && errno == ENOENT)
		return fail_no_warehouse(path, error);
	if (network)
		return fail(
			error, ERROR_STORE,
			"%s is on %s, but those who use a warehouse in a file must share memory, which machines cannot; keep it on a local disk, or use PostgreSQL",
			path, network);
	self->file =
		open(path, O_RDONLY | O_CLOEXEC | (opening == STORE_CREATE ? O_CREAT : 0), 0666);
	if (self->file < 0)
		return fail(error, ERROR_STORE, "cannot open %s: %s", path, g_strerror(errno));
	hold_file(self->file);
	return true;
}

static bool
has_log(const SqliteStore *self)
{
	g_autofree char *log = g_strconcat(self->path, "-wal", NULL);

	return access(log, F_OK) == 0;
}

static bool
may_write(const SqliteStore *self)
{
	g_autofree char *folder = g_path_get_dirname(self->path);

	return access(folder, W_OK) == 0 && access(self->path, W_OK) == 0;
}

/*
 * Taking part in SQLite's locking needs a log beside the file. One who may not write either cannot
 * make that log, or would make one that keeps the owner out. But while there is none the file holds
 * everything, and can be read as it is until it changes.
 */
void
sqlite_choose_locking(SqliteStore *self)
{
	self->unlocked = self->file >= 0 && !may_write(self) &&
			 fstat(self->file, &self->as_found) == 0 && !has_log(self);
}

static bool
has_changed(const SqliteStore *self)
{
	const struct stat *then = &self->as_found;
	struct stat now;

	return fstat(self->file, &now) != 0 || now.st_size != then->st_size ||
	       now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
	       now.st_mtim.tv_nsec != then->st_mtim.tv_nsec;
}

bool
sqlite_is_stale(const SqliteStore *self)
{
	return self->unlocked && (has_log(self) || has_changed(self));
}

bool
sqlite_check_unchanged(Store *store, GError **error)
{
	const SqliteStore *self = (const SqliteStore *)store;

	if (!self->unlocked || !has_changed(self))
		return true;
	return fail(
		error, ERROR_STORE,
		"%s changed while it was read, which only a reader who may write to it and its folder can prevent; try again",
		store->name);
}
