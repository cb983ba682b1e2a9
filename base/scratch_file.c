#include "framehouse/scratch_file.h"

#include <errno.h>
#include <unistd.h>

int
scratch_file(GError **error)
{
	g_autofree char *path = NULL;
	GError *cause = NULL;
	int descriptor = g_file_open_tmp("framehouse-XXXXXX", &path, &cause);

	if (descriptor < 0)
		fail_from(error, ERROR_STORE, cause);
	else
		unlink(path);
	return descriptor;
}

bool
write_whole(int descriptor, const void *data, size_t size, GError **error)
{
	for (size_t done = 0; done < size;) {
		gssize count = write(descriptor, (const char *)data + done, size - done);

		if (count < 0)
			return fail(error, ERROR_STORE, "cannot write a file on this machine: %s",
				    g_strerror(errno));
		done += (size_t)count;
	}
	return true;
}
