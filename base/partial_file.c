#include "framehouse/partial_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

static const char *const suffixes[] = { "", "-journal", "-wal", "-shm" };

/* A signal handler cannot allocate or format, so all the names are made beforehand. */
static char names[G_N_ELEMENTS(suffixes)][PATH_MAX];
static volatile sig_atomic_t exists;

int
partial_file_create(const char *path, const char **name)
{
	g_autofree char *unique = g_strconcat(path, ".part-XXXXXX", NULL);
	sigset_t all, before;

	g_assert(!exists);
	/* No signal may come between making the file and noting it. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);

	int descriptor = g_mkstemp_full(unique, O_RDWR | O_CLOEXEC, 0666), cause = errno;

	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
		if (g_snprintf(names[i], PATH_MAX, "%s%s", unique, suffixes[i]) >= PATH_MAX)
			names[i][0] = '\0';
	exists = descriptor >= 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	*name = exists ? names[0] : NULL;
	errno = cause;
	return descriptor;
}

void
partial_file_remove(void)
{
	for (size_t i = 0; exists && i < G_N_ELEMENTS(suffixes); i++)
		unlink(names[i]);
	exists = 0;
}
