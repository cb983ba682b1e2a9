/* RenderDoc, for a capture of one frame. It has no command for timing, so a script drives it. */
#include "replayer.h"

#include <unistd.h>

/* A capture starts with a header, a thumbnail, the ids of a machine and an API, and its name. */
#define THUMBNAIL_SIZE_AT 36
#define THUMBNAIL_AT 40
#define API_NAME_AFTER_THUMBNAIL 13

static const Measure measures[] = {
	/* A driver may print to standard output too. */
	{ "gpu", "renderdoc", SCRIPT_FILE " --output " OUTPUT_PLACEHOLDER },
	{ 0 },
};

static GraphicsApi
api(const TraceFile *trace)
{
	uint32_t thumbnail_size;
	char name[sizeof("Vulkan")] = "";

	if (pread(trace->descriptor, &thumbnail_size, sizeof(thumbnail_size), THUMBNAIL_SIZE_AT) !=
	    sizeof(thumbnail_size))
		return API_GL;

	off_t name_at =
		THUMBNAIL_AT + (off_t)GUINT32_FROM_LE(thumbnail_size) + API_NAME_AFTER_THUMBNAIL;

	if (pread(trace->descriptor, name, sizeof(name) - 1, name_at) < 0)
		return API_GL;
	return same_text(name, "Vulkan") ? API_VULKAN : API_GL;
}

const Replayer renderdoc_replayer = {
	.name = "RenderDoc",
	.magic = "RDOC",
	.program_key = "renderdoc_python",
	.program = "/usr/bin/python3", /* a distribution builds the module for its own Python */
	.script = "collect/device/time_draws.py",
	.measures = measures,
	.plain_switches = SCRIPT_FILE " --untimed",
	.api = api,
};
