/* Reads a trace.dat from a copy, since its CPUs lie one after another and are read side by side. */
#include "dat.h"

#include "framehouse/scratch_file.h"

#include <unistd.h>

#define MAGIC "\x17\x08\x44tracing"

static void
dat_file_release(DatFile *file)
{
	if (file->descriptor >= 0)
		close(file->descriptor);
	ZSTD_freeDCtx(file->zstd);
	g_clear_object(&file->zlib);
	dat_clock_release(&file->clock);
	event_formats_free(file->formats);
	g_hash_table_unref(file->tasks);
	g_array_unref(file->cpus);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DatFile, dat_file_release)

static bool
copy_input(DatFile *file, Input *input, GError **error)
{
	char block[64 * 1024];

	file->descriptor = scratch_file(error);
	if (file->descriptor < 0)
		return false;
	for (size_t size; (size = input_read(input, block, sizeof(block)));) {
		if (!write_whole(file->descriptor, block, size, error))
			return false;
		file->size += size;
	}
	return input_check(input, error);
}

static bool
read_copy(Trace *trace, Input *input, GError **error)
{
	g_auto(DatFile) file = {
		.trace = trace,
		.descriptor = -1,
		.tasks = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.cpus = g_array_new(FALSE, FALSE, sizeof(CpuData)),
	};

	if (!copy_input(&file, input, error))
		return false;
	if (dat_read_header(&file, error) && dat_read_events(&file, error))
		return true;
	g_prefix_error(error, "%s: ", input_name(input));
	return false;
}

static bool
read_dat(Reading *reading, GError **error)
{
	g_autoptr(Trace) trace = trace_new("trace.dat");

	return read_copy(trace, reading->input, error) && trace_finish(trace, reading, error);
}

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return g_str_has_prefix(head, MAGIC);
}

const Format trace_dat_format = { "trace.dat", recognise, read_dat };
