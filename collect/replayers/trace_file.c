/* A trace on this machine, which may be compressed or lie in one of Harvest's archives. */
#include "../../ingest/io/source.h"
#include "../config/farm.h"
#include "../transport/job.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Not .gz alone: glretrace reads that itself. */
#define PACKED_SUFFIX "(\\.tar(\\.\\w+)?|\\.(tgz|zip|bz2|xz|zst))$"

#define READ_SIZE ((size_t)1 << 20)

const char *
trace_file_name(const char *path)
{
	g_autofree char *base = g_path_get_basename(path);
	g_auto(GStrv) parts = g_regex_split_simple(PACKED_SUFFIX, base, G_REGEX_RAW, 0);

	return intern(parts[0] && *parts[0] ? parts[0] : base);
}

/* Hashes @source, and copies it to @copy unless that is -1. */
static bool
digest(TraceFile *trace, Source *source, int copy, GError **error)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree guchar *buffer = g_malloc(READ_SIZE);
	gssize count;

	while ((count = source_read(source, buffer, READ_SIZE, error)) > 0) {
		if (copy >= 0 && !write_whole(copy, buffer, (size_t)count, error))
			return false;
		g_checksum_update(checksum, buffer, count);
		trace->size += count;
	}
	trace->digest = intern(g_checksum_get_string(checksum));
	trace->version = intern_printf("%.16s", trace->digest);
	for (const Source *layer = source; count == 0 && layer; layer = layer->below)
		if (layer->cut)
			return fail(error, ERROR_INPUT, "the compressed data stops before its end");
	return count == 0;
}

static bool
find_member(Source *archive, GError **error)
{
	const char *name;

	while (source_next_member(archive, &name, error)) {
		if (!name)
			return fail(error, ERROR_INPUT, "the archive holds no .trace or .zst file");
		if (g_regex_match_simple("(^|/)[^./][^/]*\\.(trace|trace\\.\\w+|zst)$", name,
					 G_REGEX_RAW, 0))
			return true;
	}
	return false;
}

static bool
unpack(TraceFile *trace, Source *source, int depth, GError **error)
{
	Wrapping wrapping;

	if (!source_wrapping(source, &wrapping, error))
		return false;
	if (wrapping == WRAPPING_NONE || depth == MAX_NESTING)
		return digest(trace, source, trace->descriptor, error);

	g_autoptr(Source) inner = source_unwrap(source, wrapping, error);

	return inner && (wrapping != WRAPPING_ARCHIVE || find_member(inner, error)) &&
	       unpack(trace, inner, depth + 1, error);
}

static bool
read_trace(TraceFile *trace, GError **error)
{
	int file = open(trace->path, O_RDONLY | O_CLOEXEC);

	if (file < 0)
		return fail(error, ERROR_INPUT, "%s", g_strerror(errno));

	g_autoptr(Source) source = source_from_descriptor(file, NULL, NULL);

	if (!g_regex_match_simple(PACKED_SUFFIX, trace->path, G_REGEX_RAW, 0)) {
		g_autofree char *absolute = g_canonicalize_filename(trace->path, NULL);

		trace->path = intern(absolute);
		trace->descriptor = file;
		return digest(trace, source, -1, error);
	}
	trace->descriptor = scratch_file(error);
	trace->path = intern_printf("/proc/%d/fd/%d", getpid(), trace->descriptor);

	bool done = trace->descriptor >= 0 && unpack(trace, source, 0, error);

	close(file);
	return done;
}

TraceFile *
trace_file_open(const char *path, GError **error)
{
	TraceFile *trace = g_new(TraceFile, 1);

	*trace = (TraceFile){ trace_file_name(path), path, .descriptor = -1 };
	if (read_trace(trace, error))
		return trace;
	g_prefix_error(error, "%s: ", path);
	trace_file_free(trace);
	return NULL;
}

void
trace_file_free(TraceFile *trace)
{
	if (trace && trace->descriptor >= 0)
		close(trace->descriptor);
	g_free(trace);
}
