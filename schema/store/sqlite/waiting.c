/* Waiting for other writers of a file, and saying who they are. */
#include "sqlite_store.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

#define RETRY_MS 5
#define BUSY_TIMEOUT_MS (10 * 60 * 1000)

/* The id of another process that has a write lock on @path, according to Linux; else NULL. */
static char *
holder_of(const char *path)
{
	g_autofree char *locks = NULL;
	struct stat file;

	if (stat(path, &file) != 0 || !g_file_get_contents("/proc/locks", &locks, NULL, NULL))
		return NULL;

	/* As in "1: FLOCK  ADVISORY  WRITE 4711 fe:00:1234 0 EOF". Those who wait have a "->". */
	g_autofree char *line =
		g_strdup_printf("^\\d+: \\w+ +ADVISORY +WRITE +(?!%d )(\\d+) \\w+:\\w+:%ju ",
				getpid(), (uintmax_t)file.st_ino);
	g_autoptr(GRegex) pattern = g_regex_new(line, G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(pattern, locks, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Our writers lock the file, and other programs only the index of its log. */
static char *
describe_writer(const SqliteStore *self)
{
	g_autofree char *log_index = g_strconcat(self->path, "-shm", NULL);
	g_autofree char *process = holder_of(self->path);

	if (!process)
		process = holder_of(log_index);
	if (!process)
		return NULL;

	g_autofree char *name_file = g_build_filename("/proc", process, "comm", NULL);
	g_autofree char *name = NULL;

	if (!g_file_get_contents(name_file, &name, NULL, NULL))
		return g_strdup_printf("process %s", process);
	return g_strdup_printf("%s, process %s", g_strchomp(name), process);
}

int
sqlite_keep_waiting(void *store, int tries)
{
	if (tries == QUIET_WAIT_MS / RETRY_MS) {
		g_autofree char *writer = describe_writer(store);

		announce_waiting(store, writer);
	}
	sqlite3_sleep(RETRY_MS);
	return tries < BUSY_TIMEOUT_MS / RETRY_MS;
}

bool
sqlite_lock_file(SqliteStore *self, GError **error)
{
	for (int tries = 0; flock(self->file, LOCK_EX | LOCK_NB) != 0; tries++) {
		if (errno != EWOULDBLOCK)
			return fail(error, ERROR_STORE, "cannot lock %s: %s", self->base.name,
				    g_strerror(errno));
		/* Our own writers are waited for however long they take. */
		sqlite_keep_waiting(self, tries);
	}
	return true;
}
