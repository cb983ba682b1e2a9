/* A stream of bytes, perhaps decoded from another. */
#pragma once

#include "framehouse/base.h"

/*
 * Small enough that what was just read and hashed is still in the cache when it is parsed. Of data
 * that is cut off, libarchive gives only whole reads, so such a file's hash depends on this too.
 */
#define SOURCE_READ_SIZE ((size_t)128 * 1024)

typedef struct Source Source;

struct Source {
	gssize (*read)(Source *source, void *buffer, size_t size, GError **error);
	void (*release)(Source *source);
	Source *below;	   /* what it decodes; not owned */
	GByteArray *ahead; /* peeked at, and still to be read */
	size_t ahead_taken;
	int depth; /* how many wrappings it is inside */
	int64_t bytes_read;
	bool cut; /* the compressed data stopped before its end; what came before is good */
};

/* These give a descriptor to read from, or -1. The second takes "-" for standard input. */
int open_file(const char *path, GError **error);
int open_file_or_stdin(const char *path, GError **error);

/* Calls @on_read after each read, for a progress display. Does not own the descriptor. */
Source *source_from_descriptor(int descriptor, void (*on_read)(int64_t bytes, void *data),
			       void *data);

/* Checks the checksum, which libarchive does not. */
Source *source_gunzip(Source *below);

/* Gives UTF-8. */
Source *source_from_encoding(Source *below, const char *encoding, GError **error);

typedef enum {
	WRAPPING_NONE,
	WRAPPING_GZIP,
	WRAPPING_COMPRESSED, /* bzip2, xz or zstd */
	WRAPPING_ARCHIVE,    /* tar or zip */
} Wrapping;

/* Reads until at least @size bytes are ahead, or all that there are. They are still to be read
 * afterwards.
 */
bool source_peek(Source *source, size_t size, GError **error);

/* Moves what is ahead to a source of its own, which may outlive @source. */
Source *source_detach(Source *source);

/* Makes a detached source start again. */
void source_rewind(Source *detached);

/* Tells from the first bytes, which are still to be read afterwards. */
bool source_wrapping(Source *source, Wrapping *wrapping, GError **error);

/* Reads the decompressed data or, for an archive, the member that source_next_member() found. */
Source *source_unwrap(Source *below, Wrapping wrapping, GError **error);

/*
 * Takes off all compression, and gives what is inside: a plain file or an archive, as @wrapping
 * says. @layers, from source_layers_new(), owns the sources that this needs.
 */
Source *source_decompress(Source *source, GPtrArray *layers, Wrapping *wrapping, GError **error);
GPtrArray *source_layers_new(void);

/* Sets @name to that of the next regular file, or to NULL after the last. */
bool source_next_member(Source *archive, const char **name, GError **error);

/* Returns 0 at the end and -1 on an error. */
gssize source_read(Source *source, void *buffer, size_t size, GError **error);

void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)
