#include "framehouse/spool.h"

#include "framehouse/scratch_file.h"

#include <errno.h>
#include <unistd.h>

#define BUFFER_SIZE ((size_t)256 * 1024)

struct Spool {
	char *buffer; /* holds @buffered bytes, from @buffer_start on */
	size_t buffer_start, buffered, capacity;
	bool unsaved; /* the file lacks something that the buffer has */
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
	g_free(spool->buffer);
	g_clear_error(&spool->error);
	g_free(spool);
}

static bool
write_file(Spool *spool, size_t offset, const char *data, size_t size, GError **error)
{
	if (spool->file < 0)
		spool->file = scratch_file(error);
	if (spool->file < 0)
		return false;
	for (size_t done = 0; done < size;) {
		ssize_t written =
			pwrite(spool->file, data + done, size - done, (off_t)(offset + done));

		if (written < 0)
			return fail_on_scratch_file(error);
		done += (size_t)written;
	}
	return true;
}

/* Saves the buffer, and leaves it empty at @offset. */
static void
move_buffer(Spool *spool, size_t offset)
{
	if (spool->unsaved && !spool->error)
		write_file(spool, spool->buffer_start, spool->buffer, spool->buffered,
			   &spool->error);
	spool->unsaved = false;
	spool->buffer_start = offset;
	spool->buffered = 0;
}

static void
make_room(Spool *spool, size_t size)
{
	if (size <= spool->capacity)
		return;
	spool->capacity = MAX(size, MIN(2 * spool->capacity, BUFFER_SIZE));
	spool->buffer = g_realloc(spool->buffer, spool->capacity);
}

void
spool_write(Spool *spool, const void *data, size_t size)
{
	g_assert(!spool->reading);
	if (!size)
		return;
	if (spool->buffered + size > BUFFER_SIZE)
		move_buffer(spool, spool->size);
	make_room(spool, spool->buffered + size);
	memcpy(spool->buffer + spool->buffered, data, size);
	spool->buffered += size;
	spool->size += size;
	spool->unsaved = true;
}

void
spool_amend(Spool *spool, size_t offset, const void *data, size_t size)
{
	g_assert(offset + size <= spool->buffer_start + spool->buffered);
	if (offset >= spool->buffer_start) {
		memcpy(spool->buffer + (offset - spool->buffer_start), data, size);
		spool->unsaved = true;
	} else if (!spool->error) {
		write_file(spool, offset, data, size, &spool->error);
	}
}

size_t
spool_size(const Spool *spool)
{
	return spool->size;
}

bool
spool_rewind(Spool *spool, GError **error)
{
	if (spool->size > BUFFER_SIZE) {
		move_buffer(spool, 0);
		g_clear_pointer(&spool->buffer, g_free);
		spool->capacity = 0;
	}
	spool->reading = true;
	spool->read_at = 0;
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

	move_buffer(spool, spool->read_at);
	make_room(spool, size);
	if (pread(spool->file, spool->buffer, size, (off_t)spool->read_at) != (ssize_t)size)
		return fail_on_scratch_file(error);
	spool->buffered = size;
	return true;
}

bool
spool_read(Spool *spool, void *data, size_t size, GError **error)
{
	g_assert(spool->reading && size <= spool->size - spool->read_at);
	if (!size)
		return true;
	if (spool->read_at + size > spool->buffer_start + spool->buffered &&
	    !refill(spool, size, error))
		return false;
	memcpy(data, spool->buffer + (spool->read_at - spool->buffer_start), size);
	spool->read_at += size;
	return true;
}

bool
spool_read_at(const Spool *spool, size_t offset, void *data, size_t size, GError **error)
{
	g_assert(spool->reading && offset + size <= spool->size);
	if (spool->file >= 0)
		return pread(spool->file, data, size, (off_t)offset) == (ssize_t)size ||
		       fail_on_scratch_file(error);
	memcpy(data, spool->buffer + offset, size);
	return true;
}
