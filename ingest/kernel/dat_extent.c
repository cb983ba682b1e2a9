/* Checked reading from a trace.dat. */
#include "dat.h"

#include <inttypes.h>
#include <unistd.h>

#define MAX_NAME_LENGTH 255

void
dat_damaged(const DatFile *file, const char *what, uint64_t offset)
{
	capture_degrade(trace_capture(file->trace), STATUS_INCOMPLETE,
			"the file is cut or damaged in %s at byte %" PRIu64, what, offset);
}

Extent
extent_of_file(const DatFile *file, uint64_t offset)
{
	return (Extent){ file, NULL, MIN(offset, file->size), file->size, offset > file->size };
}

Extent
extent_take(Extent *extent, uint64_t size)
{
	Extent part = *extent;

	extent->overrun |= size > extent->end - extent->at;
	extent->at = extent->overrun ? extent->end : extent->at + size;
	part.end = extent->at;
	return part;
}

bool
extent_read(Extent *extent, void *buffer, size_t size)
{
	uint64_t at = extent_take(extent, size).at;

	if (extent->overrun || !size)
		return !extent->overrun;
	if (extent->memory)
		memcpy(buffer, extent->memory + at, size);
	else
		extent->overrun =
			pread(extent->file->descriptor, buffer, size, (off_t)at) != (ssize_t)size;
	return !extent->overrun;
}

uint64_t
extent_number(Extent *extent, size_t size)
{
	uint8_t bytes[sizeof(uint64_t)] = { 0 };
	uint64_t number = 0;

	if (!extent_read(extent, bytes, size))
		return 0;
	for (size_t i = 0; i < size; i++)
		number = number << 8 | bytes[extent->file->big_endian ? i : size - 1 - i];
	return number;
}

char *
extent_name(Extent *extent)
{
	char name[MAX_NAME_LENGTH + 1] = "";
	Extent ahead = *extent;

	extent_read(&ahead, name, MIN(MAX_NAME_LENGTH, extent->end - extent->at));
	extent_take(extent, strlen(name) + 1);
	return g_utf8_make_valid(name, -1);
}

void
extent_skip_name(Extent *extent)
{
	g_free(extent_name(extent));
}

char *
extent_text(Extent *extent)
{
	size_t size = MIN(extent->end - extent->at, MAX_DAT_MEMORY);
	char *text = g_malloc0(size + 1);

	extent_read(extent, text, size);
	return text;
}

static bool
inflate_exactly(GConverter *zlib, const char *packed, size_t packed_size, GByteArray *plain)
{
	gsize read, written;

	g_converter_reset(zlib);
	return g_converter_convert(zlib, packed, packed_size, plain->data, plain->len,
				   G_CONVERTER_INPUT_AT_END, &read, &written,
				   NULL) == G_CONVERTER_FINISHED &&
	       written == plain->len;
}

bool
extent_decompress(Extent *extent, GByteArray *plain, size_t limit)
{
	const DatFile *file = extent->file;
	size_t packed_size = extent_number(extent, 4);
	size_t plain_size = extent_number(extent, 4);
	Extent block = extent_take(extent, packed_size);

	if (extent->overrun || (!file->zstd && !file->zlib) || plain_size > limit ||
	    packed_size > ZSTD_compressBound(limit))
		return false;

	g_autofree char *packed = extent_text(&block);

	g_byte_array_set_size(plain, (guint)plain_size);
	packed_size = MIN(packed_size, MAX_DAT_MEMORY);
	if (file->zlib)
		return !plain_size || inflate_exactly(file->zlib, packed, packed_size, plain);
	return ZSTD_decompressDCtx(file->zstd, plain->data, plain_size, packed, packed_size) ==
	       plain_size;
}
