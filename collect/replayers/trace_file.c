/* A trace on this machine, which may be compressed or lie in one of Harvest's archives. */
#include "../config/farm.h"

#include "framehouse/fetched.h"
#include "framehouse/scratch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Not .gz alone: glretrace reads that itself. */
#define PACKED_SUFFIX "(\\.tar(\\.\\w+)?|\\.(tgz|zip|bz2|xz|zst))$"

typedef struct {
	TraceFile *trace;
	GChecksum *checksum;
	bool copies; /* to the trace's descriptor */
} TraceDigest;

typedef struct {
	GString *bytes;
	size_t wanted;
} TraceStart;

const char *
trace_file_name(const char *path)
{
	g_autofree char *base = g_path_get_basename(path);
	g_auto(GStrv) parts = g_regex_split_simple(PACKED_SUFFIX, base, G_REGEX_RAW, 0);

	return intern(parts[0] && *parts[0] ? parts[0] : base);
}

static bool
is_packed(const char *path)
{
	return g_regex_match_simple(PACKED_SUFFIX, path, G_REGEX_RAW, 0);
}

/* Stops the reading, without an error, when it has enough. */
static bool
take_start(const void *bytes, size_t size, void *data, G_GNUC_UNUSED GError **error)
{
	TraceStart *start = data;

	g_string_append_len(start->bytes, bytes,
			    (gssize)MIN(size, start->wanted - start->bytes->len));
	return start->bytes->len < start->wanted;
}

char *
trace_file_start(const char *path, size_t size)
{
	TraceStart start = { g_string_new(NULL), size };
	int file = open(path, O_RDONLY | O_CLOEXEC);

	if (file >= 0) {
		read_trace_content(file, is_packed(path), take_start, &start, NULL);
		close(file);
	}
	return g_string_free(start.bytes, FALSE);
}

static bool
take_piece(const void *bytes, size_t size, void *data, GError **error)
{
	const TraceDigest *digest = data;

	g_checksum_update(digest->checksum, bytes, (gssize)size);
	digest->trace->size += (int64_t)size;
	return !digest->copies || write_whole(digest->trace->descriptor, bytes, size, error);
}

/* Hashes the content of @file. If that is packed, it is also copied to the trace's descriptor. */
static bool
digest(TraceFile *trace, int file, bool packed, GError **error)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);

	if (!read_trace_content(file, packed, take_piece, &(TraceDigest){ trace, checksum, packed },
				error))
		return false;
	trace->digest = texts_keep(&trace->texts, g_checksum_get_string(checksum));
	trace->version = texts_printf(&trace->texts, "%.16s", trace->digest);
	return true;
}

static bool
read_trace(TraceFile *trace, GError **error)
{
	int file = open(trace->path, O_RDONLY | O_CLOEXEC);

	if (file < 0)
		return fail(error, ERROR_INPUT, "%s", g_strerror(errno));
	if (!is_packed(trace->path)) {
		trace->path = texts_take(&trace->texts, g_canonicalize_filename(trace->path, NULL));
		trace->descriptor = file;
		return digest(trace, file, false, error);
	}
	trace->descriptor = scratch_file(error);
	trace->path = texts_printf(&trace->texts, "/proc/%d/fd/%d", getpid(), trace->descriptor);

	bool done = trace->descriptor >= 0 && digest(trace, file, true, error);

	close(file);
	return done;
}

TraceFile *
trace_file_open(const char *path, GError **error)
{
	TraceFile *trace = g_new(TraceFile, 1);

	*trace = (TraceFile){ .name = trace_file_name(path), .path = path, .descriptor = -1 };
	if (read_trace(trace, error))
		return trace;
	g_prefix_error(error, "%s: ", path);
	trace_file_free(trace);
	return NULL;
}

void
trace_file_free(TraceFile *trace)
{
	if (!trace)
		return;
	if (trace->descriptor >= 0)
		close(trace->descriptor);
	texts_release(&trace->texts);
	g_free(trace);
}
