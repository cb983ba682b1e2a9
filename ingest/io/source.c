/* Sources that read a descriptor or convert another source. */
#include "source.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <unistd.h>

/* Captures compress ten times, and the dullest log some hundreds. */
#define MAX_EXPANSION 1000
#define EXPANSION_ALLOWANCE (INT64_C(256) << 20)

#define SIGNATURE_SIZE 262

static int
check_opened(int descriptor, const char *path, GError **error)
{
	if (descriptor < 0)
		fail(error, ERROR_INPUT, "%s: %s", path, g_strerror(errno));
	return descriptor;
}

int
open_file(const char *path, GError **error)
{
	return check_opened(open(path, O_RDONLY | O_CLOEXEC), path, error);
}

int
open_file_or_stdin(const char *path, GError **error)
{
	if (same_text(path, "-"))
		return check_opened(dup(STDIN_FILENO), path, error);
	return open_file(path, error);
}

static const Source *
bottom_of(const Source *source)
{
	while (source->below)
		source = source->below;
	return source;
}

static gssize
read_new_bytes(Source *source, void *buffer, size_t size, GError **error)
{
	if (source->bytes_read >
	    EXPANSION_ALLOWANCE + MAX_EXPANSION * bottom_of(source)->bytes_read) {
		fail(error, ERROR_INPUT, "it expands more than %d times, which is the limit",
		     MAX_EXPANSION);
		return -1;
	}

	gssize got = source->read(source, buffer, size, error);

	source->bytes_read += MAX(got, 0);
	return got;
}

gssize
source_read(Source *source, void *buffer, size_t size, GError **error)
{
	if (!source->ahead || source->ahead_taken == source->ahead->len)
		return read_new_bytes(source, buffer, size, error);
	size = MIN(size, source->ahead->len - source->ahead_taken);
	memcpy(buffer, source->ahead->data + source->ahead_taken, size);
	source->ahead_taken += size;
	return (gssize)size;
}

bool
source_peek(Source *source, size_t size, GError **error)
{
	gssize got = 1;

	g_assert(source->ahead_taken == 0);
	if (!source->ahead)
		source->ahead = g_byte_array_new();
	while (got > 0 && source->ahead->len < size) {
		size_t have = source->ahead->len, step = have ? SOURCE_READ_SIZE : SIGNATURE_SIZE;

		g_byte_array_set_size(source->ahead, (guint)(have + step));
		got = read_new_bytes(source, source->ahead->data + have, step, error);
		g_byte_array_set_size(source->ahead, (guint)(have + (size_t)MAX(got, 0)));
	}
	return got >= 0;
}

static gssize
read_nothing(G_GNUC_UNUSED Source *source, G_GNUC_UNUSED void *buffer, G_GNUC_UNUSED size_t size,
	     G_GNUC_UNUSED GError **error)
{
	return 0;
}

/* The limit on expansion goes on counting from the file on disk. */
Source *
source_detach(Source *source)
{
	Source detached = {
		.read = read_nothing,
		.ahead = g_steal_pointer(&source->ahead),
		.depth = source->depth,
		.bytes_read = bottom_of(source)->bytes_read,
		.cut = source->cut,
	};

	return g_memdup2(&detached, sizeof(detached));
}

void
source_rewind(Source *detached)
{
	detached->ahead_taken = 0;
}

void
source_free(Source *source)
{
	if (!source)
		return;
	if (source->release)
		source->release(source);
	g_clear_pointer(&source->ahead, g_byte_array_unref);
	g_free(source);
}

bool
source_wrapping(Source *source, Wrapping *wrapping, GError **error)
{
	static const struct {
		size_t offset;
		const char *bytes;
		Wrapping wrapping;
	} signatures[] = {
		{ 257, "ustar", WRAPPING_ARCHIVE },
		{ 0, "PK\3\4", WRAPPING_ARCHIVE },
		{ 0, "\x1f\x8b\x08", WRAPPING_GZIP },
		{ 4, "1AY&SY", WRAPPING_COMPRESSED },
		{ 0, "\xfd\x37zXZ", WRAPPING_COMPRESSED },
		{ 0, "\x28\xb5\x2f\xfd", WRAPPING_COMPRESSED },
		{ 0, "\x50\x2a\x4d\x18", WRAPPING_COMPRESSED }, /* pzstd's */
	};
	uint8_t head[SIGNATURE_SIZE] = { 0 };

	if (!source_peek(source, sizeof(head), error))
		return false;
	memcpy(head, source->ahead->data, MIN(sizeof(head), source->ahead->len));
	*wrapping = WRAPPING_NONE;
	for (size_t i = 0; i < G_N_ELEMENTS(signatures) && *wrapping == WRAPPING_NONE; i++)
		if (memcmp(head + signatures[i].offset, signatures[i].bytes,
			   strlen(signatures[i].bytes)) == 0)
			*wrapping = signatures[i].wrapping;
	return true;
}

typedef struct {
	Source base;
	int descriptor;
	void (*on_read)(int64_t bytes, void *data);
	void *data;
} DescriptorSource;

static gssize
read_descriptor(Source *source, void *buffer, size_t size, GError **error)
{
	const DescriptorSource *self = (DescriptorSource *)source;
	gssize got = read(self->descriptor, buffer, size);

	if (got < 0)
		fail(error, ERROR_INPUT, "%s", g_strerror(errno));
	else if (self->on_read)
		self->on_read(got, self->data);
	return got;
}

Source *
source_from_descriptor(int descriptor, void (*on_read)(int64_t bytes, void *data), void *data)
{
	DescriptorSource self = { { .read = read_descriptor }, descriptor, on_read, data };

	return g_memdup2(&self, sizeof(self));
}

typedef struct {
	Source base;
	GConverter *converter;
	const char *failure; /* how a failure is introduced */
	bool restarts;	     /* a gzip file may be several streams in a row */
	bool between_streams;
	size_t start, end;
	uint8_t raw[64 * 1024];
} ConvertingSource;

static gssize
read_more(ConvertingSource *self, GError **error)
{
	memmove(self->raw, self->raw + self->start, self->end - self->start);
	self->end -= self->start;
	self->start = 0;

	gssize got = source_read(self->base.below, self->raw + self->end,
				 sizeof(self->raw) - self->end, error);

	self->end += (size_t)MAX(got, 0);
	if (got == 0)
		self->base.cut = self->base.below->cut || self->end > 0 ||
				 (self->restarts && !self->between_streams);
	return got;
}

static gssize
read_converted(Source *source, void *buffer, size_t size, GError **error)
{
	ConvertingSource *self = (ConvertingSource *)source;
	gsize used = 0, made = 0;

	while (!made) {
		g_autoptr(GError) cause = NULL;
		GConverterResult result = G_CONVERTER_ERROR;

		if (self->start < self->end || (self->restarts && !self->between_streams))
			result = g_converter_convert(self->converter, self->raw + self->start,
						     self->end - self->start, buffer, size, 0,
						     &used, &made, &cause);
		if (cause && !g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT)) {
			fail(error, ERROR_INPUT, "%s: %s", self->failure, cause->message);
			return -1;
		}
		if (result == G_CONVERTER_ERROR) {
			gssize got = read_more(self, error);

			if (got <= 0)
				return got;
			continue;
		}
		self->start += used;
		self->between_streams = result == G_CONVERTER_FINISHED;
		if (self->between_streams)
			g_converter_reset(self->converter);
	}
	return (gssize)made;
}

static void
release_converter(Source *source)
{
	g_object_unref(((ConvertingSource *)source)->converter);
}

static Source *
converting_source(Source *below, GConverter *converter, const char *failure)
{
	ConvertingSource *self = g_new0(ConvertingSource, 1);

	self->base =
		(Source){ .read = read_converted, .release = release_converter, .below = below };
	self->converter = converter;
	self->failure = failure;
	self->restarts = G_IS_ZLIB_DECOMPRESSOR(converter);
	return &self->base;
}

Source *
source_gunzip(Source *below)
{
	return converting_source(
		below, G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP)),
		"the gzip data is damaged");
}

Source *
source_from_encoding(Source *below, const char *encoding, GError **error)
{
	GCharsetConverter *converter = g_charset_converter_new("UTF-8", encoding, NULL);

	if (converter)
		return converting_source(below, G_CONVERTER(converter),
					 "it is not in that encoding");
	fail(error, ERROR_USAGE, "unknown encoding '%s'; 'iconv --list' names them", encoding);
	return NULL;
}
