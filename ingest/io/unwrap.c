/* Compressed files and archives, through libarchive. */
#include "source.h"

#include <archive.h>
#include <archive_entry.h>

#define MAX_NESTING 8

typedef struct {
	Source base;
	struct archive *archive;
	GError *error_below;
	uint8_t raw[64 * 1024];
} ArchiveSource;

static la_ssize_t
feed(G_GNUC_UNUSED struct archive *archive, void *data, const void **buffer)
{
	ArchiveSource *self = data;

	*buffer = self->raw;
	return self->error_below ? -1
				 : source_read(self->base.below, self->raw, sizeof(self->raw),
					       &self->error_below);
}

/* libarchive tells data that stops early from damaged data only by its words. */
static bool
stopped_early(const ArchiveSource *self)
{
	const char *message = archive_error_string(self->archive);

	return !self->error_below && message &&
	       g_regex_match_simple("truncated|no progress is possible|premature end", message,
				    G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool
fail_unwrapping(const ArchiveSource *self, GError **error)
{
	const char *message = archive_error_string(self->archive);

	if (self->error_below)
		return fail(error, ERROR_INPUT, "%s", self->error_below->message);
	return fail(error, ERROR_INPUT, "the compressed data is %s: %.*s",
		    stopped_early(self) ? "cut off" : "damaged",
		    message ? (int)strcspn(message, "\n") : 0, message ? message : "");
}

static gssize
read_member(Source *source, void *buffer, size_t size, GError **error)
{
	ArchiveSource *self = (ArchiveSource *)source;
	la_ssize_t got = source->cut ? 0 : archive_read_data(self->archive, buffer, size);

	if (got >= 0)
		return got;
	source->cut = stopped_early(self);
	if (source->cut)
		return 0;
	fail_unwrapping(self, error);
	return -1;
}

static void
release_archive(Source *source)
{
	ArchiveSource *self = (ArchiveSource *)source;

	archive_read_free(self->archive);
	g_clear_error(&self->error_below);
}

bool
source_next_member(Source *archive, const char **name, GError **error)
{
	ArchiveSource *self = (ArchiveSource *)archive;
	struct archive_entry *entry;

	*name = NULL;
	if (archive->cut)
		return fail(error, ERROR_INPUT, "the archive is cut off");
	g_clear_pointer(&archive->ahead, g_byte_array_unref);
	archive->ahead_taken = 0;
	while (!*name) {
		int status = archive_read_next_header(self->archive, &entry);

		if (status == ARCHIVE_EOF)
			return !archive->below->cut ||
			       fail(error, ERROR_INPUT, "the archive is cut off");
		if (status < ARCHIVE_WARN)
			return fail_unwrapping(self, error);
		if (archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry))
			*name = archive_entry_pathname(entry) ? archive_entry_pathname(entry)
							      : "unnamed";
	}
	return true;
}

static Source *
archive_source(Source *below, Wrapping wrapping, GError **error)
{
	ArchiveSource *self = g_new0(ArchiveSource, 1);
	g_autoptr(Source) source = &self->base;
	const char *name;

	self->base = (Source){ .read = read_member, .release = release_archive, .below = below };
	self->archive = archive_read_new();
	if (wrapping == WRAPPING_ARCHIVE) {
		archive_read_support_format_tar(self->archive);
		archive_read_support_format_zip(self->archive);
	} else {
		archive_read_support_filter_bzip2(self->archive);
		archive_read_support_filter_xz(self->archive);
		archive_read_support_filter_zstd(self->archive);
		archive_read_support_format_raw(self->archive);
		archive_read_support_format_empty(self->archive);
	}
	if (archive_read_open(self->archive, self, NULL, feed, NULL) != ARCHIVE_OK) {
		fail_unwrapping(self, error);
		return NULL;
	}
	if (wrapping == WRAPPING_COMPRESSED && !source_next_member(source, &name, error))
		return NULL;
	return g_steal_pointer(&source);
}

Source *
source_unwrap(Source *below, Wrapping wrapping, GError **error)
{
	if (below->depth == MAX_NESTING) {
		fail(error, ERROR_INPUT, "it is wrapped more than %d times, which is the limit",
		     MAX_NESTING);
		return NULL;
	}

	Source *inner = wrapping == WRAPPING_GZIP ? source_gunzip(below)
						  : archive_source(below, wrapping, error);

	if (inner)
		inner->depth = below->depth + 1;
	return inner;
}

GPtrArray *
source_layers_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
}

Source *
source_decompress(Source *source, GPtrArray *layers, Wrapping *wrapping, GError **error)
{
	while (source && source_wrapping(source, wrapping, error)) {
		if (*wrapping == WRAPPING_NONE || *wrapping == WRAPPING_ARCHIVE)
			return source;
		source = source_unwrap(source, *wrapping, error);
		g_ptr_array_insert(layers, 0, source);
	}
	return NULL;
}
