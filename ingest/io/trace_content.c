/*
 * Takes a trace that is to be replayed out of its compression, or out of one of Harvest's archives.
 */
#include "source.h"

#include "framehouse/fetched.h"

static bool
drain(Source *source, ContentSink sink, void *data, GError **error)
{
	g_autofree char *buffer = g_malloc(SOURCE_READ_SIZE);
	gssize count;

	while ((count = source_read(source, buffer, SOURCE_READ_SIZE, error)) > 0)
		if (!sink(buffer, (size_t)count, data, error))
			return false;
	if (count < 0)
		return false;
	for (const Source *layer = source; layer; layer = layer->below)
		if (layer->cut)
			return fail(error, ERROR_INPUT, "the compressed data stops before its end");
	return true;
}

static bool
find_member(Source *archive, GError **error)
{
	const char *name;

	while (source_next_member(archive, &name, error)) {
		if (!name)
			return fail(error, ERROR_INPUT,
				    "the archive holds no .trace, .gfxr, .rdc or .zst file");
		if (g_regex_match_simple("(^|/)[^./][^/]*\\.((trace|gfxr|rdc)(\\.\\w+)?|zst)$",
					 name, G_REGEX_RAW, 0))
			return true;
	}
	return false;
}

static bool
unpack(Source *source, ContentSink sink, void *data, GError **error)
{
	Wrapping wrapping;

	if (!source_wrapping(source, &wrapping, error))
		return false;
	if (wrapping == WRAPPING_NONE)
		return drain(source, sink, data, error);

	g_autoptr(Source) inner = source_unwrap(source, wrapping, error);

	if (!inner)
		return false;
	if (wrapping == WRAPPING_ARCHIVE && !find_member(inner, error))
		return false;
	return unpack(inner, sink, data, error);
}

bool
read_trace_content(int descriptor, bool packed, ContentSink sink, void *data, GError **error)
{
	g_autoptr(Source) source = source_from_descriptor(descriptor, NULL, NULL);

	if (packed)
		return unpack(source, sink, data, error);
	return drain(source, sink, data, error);
}
