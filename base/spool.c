#include "framehouse/spool.h"

#include <errno.h>
#include <unistd.h>

#define BUFFER_SIZE ((size_t)256 * 1024)

struct Spool {
	GByteArray *buffer; /* the bytes from @buffer_start on */
	size_t buffer_start;
	size_t size;
	size_t read_at;
	int file; /* -1 while the buffer holds everything */
	bool reading;
	GError *error;
};

Spool *
spool_new(void)
{
	Spool *spool = g_new0(Spool, 1);

	spool->buffer = g_byte_array_new();
	spool->file = -1;
	return spool;
}

void
spool_free(Spool *spool)
{
	if (!spool)
		return;
	if (spool->file >= 0)
		close(spool->file);
	g_byte_array_unref(spool->buffer);
	g_clear_error(&spool->error);
	g_free(spool);
}

static bool
fail_on_file(GError **error)
{
	return fail(error, ERROR_STORE, "cannot use a temporary file in %s: %s", g_get_tmp_dir(),
		    g_strerror(errno));
}

static bool
write_buffer(Spool *spool, GError **error)
{
	if (spool->file < 0) {
		g_autofree char *path =
			g_build_filename(g_get_tmp_dir(), "framehouse-XXXXXX", NULL);

		spool->file = g_mkstemp(path);
		if (spool->file < 0 || unlink(path) != 0)
			return fail_on_file(error);
	}
	for (size_t done = 0; done < spool->buffer->len;) {
		ssize_t written =
			write(spool->file, spool->buffer->data + done, spool->buffer->len - done);

		if (written < 0)
			return fail_on_file(error);
		done += (size_t)written;
	}
	return true;
}

static void
flush(Spool *spool)
{
	if (!spool->error)
		write_buffer(spool, &spool->error);
	g_byte_array_set_size(spool->buffer, 0);
}

void
spool_write(Spool *spool, const void *data, size_t size)
{
	g_assert(!spool->reading);
	g_byte_array_append(spool->buffer, data, (guint)size);
	spool->size += size;
	if (spool->buffer->len >= BUFFER_SIZE)
		flush(spool);
}

size_t
spool_size(const Spool *spool)
{
	return spool->size;
}

bool
spool_rewind(Spool *spool, GError **error)
{
	if (spool->file >= 0) {
		if (!spool->reading)
			flush(spool);
		g_byte_array_set_size(spool->buffer, 0);
	}
	spool->reading = true;
	spool->read_at = spool->buffer_start = 0;
	return !spool->error || fail(error, ERROR_STORE, "%s", spool->error->message);
}

bool
spool_at_end(const Spool *spool)
{
	return spool->read_at == spool->size;
}

static bool
refill(Spool *spool, size_t at_least, GError **error)
{
	size_t size = MIN(MAX(at_least, BUFFER_SIZE), spool->size - spool->read_at);

	spool->buffer_start = spool->read_at;
	g_byte_array_set_size(spool->buffer, (guint)size);
	return pread(spool->file, spool->buffer->data, size, (off_t)spool->read_at) ==
		       (ssize_t)size ||
	       fail_on_file(error);
}

bool
spool_read(Spool *spool, void *data, size_t size, GError **error)
{
	g_assert(spool->reading && size <= spool->size - spool->read_at);
	if (spool->read_at + size > spool->buffer_start + spool->buffer->len &&
	    !refill(spool, size, error))
		return false;
	memcpy(data, spool->buffer->data + (spool->read_at - spool->buffer_start), size);
	spool->read_at += size;
	return true;
}
