#include "framehouse/scratch_file.h"

#include <errno.h>
#include <unistd.h>

bool
fail_on_scratch_file(GError **error)
{
	return fail(error, ERROR_STORE, "cannot use a temporary file in %s: %s", g_get_tmp_dir(),
		    g_strerror(errno));
}

int
scratch_file(GError **error)
{
	g_autofree char *path = g_build_filename(g_get_tmp_dir(), "framehouse-XXXXXX", NULL);
	int descriptor = g_mkstemp(path);

	if (descriptor < 0)
		fail_on_scratch_file(error);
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
			return fail_on_scratch_file(error);
		done += (size_t)count;
	}
	return true;
}
