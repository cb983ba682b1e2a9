#include "output.h"

#include "framehouse/partial_file.h"

#include <errno.h>
#include <glib/gstdio.h>

static bool
same_file(const char *a, const char *b)
{
	GStatBuf first, second;

	return g_stat(a, &first) == 0 && g_stat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

static bool
is_an_input(Invocation *call, const char *path)
{
	for (size_t i = 0; i < call->session->files_read->len; i++)
		if (same_file(call->session->files_read->pdata[i], path))
			return true;
	return same_file(warehouse_location(call), path);
}

bool
require_not_an_input(Invocation *call, const char *path, GError **error)
{
	return !is_an_input(call, path) ||
	       fail(error, ERROR_USAGE, "%s is being read; name another file to write", path);
}

static FILE *
open_stream(Output *output)
{
	if (g_file_test(output->path, G_FILE_TEST_EXISTS) &&
	    !g_file_test(output->path, G_FILE_TEST_IS_REGULAR))
		return fopen(output->path, "we");

	int descriptor = partial_file_create(output->path, &output->temporary);

	return descriptor < 0 ? NULL : fdopen(descriptor, "w");
}

Output *
output_open(Invocation *call, GError **error)
{
	g_autoptr(Output) output = g_new0(Output, 1);
	const char *path = option_text(call, "output");

	if (!path || same_text(path, "-")) {
		output->stream = stdout;
		return g_steal_pointer(&output);
	}
	if (!require_not_an_input(call, path, error))
		return NULL;
	/* What a link points to is replaced, and not the link. */
	output->path = realpath(path, NULL);
	output->path = output->path ? output->path : g_strdup(path);
	output->stream = open_stream(output);
	if (output->stream)
		return g_steal_pointer(&output);
	fail(error, ERROR_STORE, "cannot write %s: %s", path, g_strerror(errno));
	return NULL;
}

bool
output_commit(Output *output, GError **error)
{
	if (!output->path)
		return true;

	bool written = !ferror(output->stream);

	if (fclose(g_steal_pointer(&output->stream)) != 0 || !written ||
	    (output->temporary && g_rename(output->temporary, output->path) != 0))
		return fail(error, ERROR_STORE, "cannot write %s: %s", output->path,
			    g_strerror(errno));
	return true;
}

void
output_free(Output *output)
{
	if (output->path && output->stream)
		(void)fclose(output->stream);
	if (output->temporary)
		partial_file_remove();
	g_free(output->path);
	g_free(output);
}
