#include "read_ahead.h"

#include <unistd.h>

EarlyFile *
early_file_new(const Ingest *ingest, const Origin *origin, Source *member, int64_t size)
{
	EarlyFile *file = g_new0(EarlyFile, 1);

	file->origin = origin_copy(origin);
	file->member = member;
	file->size = size;
	reading_init(&file->reading, &ingest->options);
	file->reading.crew = ingest->crew;
	file->reading.is_named = origin->named;
	return file;
}

void
early_file_free(EarlyFile *file)
{
	if (!file)
		return;
	origin_release(&file->origin);
	source_free(file->member);
	reading_release(&file->reading);
	g_clear_error(&file->failure);
	g_free(file);
}

static void
read_unless_archive(EarlyFile *file, Source *source)
{
	g_autoptr(GPtrArray) layers = source_layers_new();
	Wrapping wrapping;
	Source *content = source_decompress(source, layers, &wrapping, &file->failure);

	if (content && wrapping == WRAPPING_NONE)
		file->was_read =
			read_source(content, file->origin.name, &file->reading, &file->failure);
}

static void
count_bytes(int64_t bytes, void *data)
{
	EarlyFile *file = data;

	file->bytes_read += bytes;
}

static void
read_early(void *data)
{
	EarlyFile *file = data;

	if (file->member) {
		read_unless_archive(file, file->member);
		return;
	}

	int descriptor = open_file(file->origin.name, &file->failure);

	if (descriptor < 0)
		return;

	g_autoptr(Source) source = source_from_descriptor(descriptor, count_bytes, file);

	read_unless_archive(file, source);
	close(descriptor);
}

WorkQueue *
read_ahead_queue_new(const Ingest *ingest)
{
	return work_queue_new(ingest->crew, read_early, (GDestroyNotify)early_file_free);
}
