/* Goes through files and the members of archives in order, while workers read those to come. */
#include "../beginnings.h"
#include "folder.h"
#include "read_ahead.h"

#include <unistd.h>

/* Beyond one for each worker, so that they go on while a batch is stored. */
#define SPARE_EARLY_FILES 32

/* An archive can only be read in order, so a member waits in memory or is read in its turn. */
#define LARGEST_EARLY_MEMBER ((size_t)1 << 20)

#define PROGRESS_INTERVAL_US 100000

static bool walk_source(Ingest *ingest, Source *source, const Origin *origin, GError **error);

static void
count_progress(int64_t bytes, void *data)
{
	Ingest *ingest = data;

	ingest->bytes_done += bytes;
	ingest_show_progress(ingest, ingest->current_name, 0);
}

bool
ingest_descriptor(Ingest *ingest, int descriptor, const char *name, const char *relative_name,
		  bool named, GError **error)
{
	g_autoptr(Source) source = source_from_descriptor(descriptor, count_progress, ingest);

	ingest->current_name = name;
	return walk_source(ingest, source, &(Origin){ name, relative_name, named, false }, error);
}

static bool
walk_file(Ingest *ingest, const Origin *origin, int64_t size, GError **error)
{
	int64_t done_after = ingest->bytes_done + size;
	GError *cause = NULL;
	int descriptor = open_file_or_stdin(origin->name, &cause);

	if (descriptor < 0)
		return intake_refuse(ingest, origin->name, cause, error);

	bool done = ingest_descriptor(ingest, descriptor, origin->name, origin->relative_name,
				      origin->named, error);

	close(descriptor);
	ingest->bytes_done = MAX(ingest->bytes_done, done_after);
	return done;
}

static bool
read_in_turn(Ingest *ingest, EarlyFile *file, GError **error)
{
	if (!file->member)
		return walk_file(ingest, &file->origin, file->size, error);
	source_rewind(file->member);
	return walk_source(ingest, file->member, &file->origin, error);
}

static bool
take_early_file(Ingest *ingest, EarlyFile *file, GError **error)
{
	bool usable = file->failure != NULL;

	if (file->was_read && !beginnings_catch_up(&file->reading, ingest->batch, &usable, error))
		return false;
	if (!usable)
		return read_in_turn(ingest, file, error);
	ingest->bytes_done += file->size;
	ingest_show_progress(ingest, file->origin.name, 0);
	if (file->failure)
		return intake_refuse(ingest, file->origin.name, g_steal_pointer(&file->failure),
				     error);
	return intake_reading(ingest, &file->reading, &file->origin, error);
}

/* Takes the files that are being read ahead, until no more than @most are left. */
static bool
take_early_files(Ingest *ingest, WorkQueue *early, size_t most, GError **error)
{
	while (work_queue_length(early) > most) {
		const EarlyFile *next = work_queue_oldest(early);

		while (!work_queue_wait(early, PROGRESS_INTERVAL_US)) {
			ingest_show_progress(ingest, next->origin.name, next->bytes_read);
			if (!batch_store_if_due(ingest->batch, error))
				return false;
		}

		g_autoptr(EarlyFile) file = work_queue_pop(early);

		if (!take_early_file(ingest, file, error))
			return false;
	}
	return true;
}

static bool
read_ahead(Ingest *ingest, WorkQueue *early, EarlyFile *file, GError **error)
{
	work_queue_push(early, file);
	return take_early_files(ingest, early, crew_size(ingest->crew) + SPARE_EARLY_FILES, error);
}

static bool
walk_member(Ingest *ingest, WorkQueue *early, Source *archive, const Origin *member, GError **error)
{
	g_autoptr(GError) cause = NULL;

	if (source_peek(archive, LARGEST_EARLY_MEMBER, &cause) &&
	    archive->ahead->len < LARGEST_EARLY_MEMBER)
		return read_ahead(ingest, early,
				  early_file_new(ingest, member, source_detach(archive), 0), error);
	if (!take_early_files(ingest, early, 0, error))
		return false;
	if (cause)
		return intake_refuse(ingest, member->name, g_steal_pointer(&cause), error);
	return walk_source(ingest, archive, member, error);
}

/* An archive that the user named is like a folder; one found in a folder is part of the path. */
static bool
walk_archive(Ingest *ingest, Source *archive, const Origin *origin, GError **error)
{
	g_autoptr(WorkQueue) early = read_ahead_queue_new(ingest);
	g_autoptr(GError) cause = NULL;
	const char *member;

	while (source_next_member(archive, &member, &cause) && member) {
		member += g_str_has_prefix(member, "./") ? 2 : 0;

		g_autofree char *name = g_strconcat(origin->name, "/", member, NULL);
		g_autofree char *relative_name =
			origin->named ? g_strdup(member)
				      : g_strconcat(origin->relative_name, "/", member, NULL);
		Origin inner = { name, relative_name, .in_archive = true };

		if (!walk_member(ingest, early, archive, &inner, error))
			return false;
	}
	if (!take_early_files(ingest, early, 0, error))
		return false;
	if (cause && !intake_refuse(ingest, origin->name, g_steal_pointer(&cause), error))
		return false;
	/* Held-back files wait for the end of the outermost archive. */
	return origin->in_archive || intake_release_held(ingest, error);
}

static bool
walk_source(Ingest *ingest, Source *source, const Origin *origin, GError **error)
{
	g_autoptr(GPtrArray) layers = source_layers_new();
	GError *cause = NULL;
	Wrapping wrapping;
	Source *content = source_decompress(source, layers, &wrapping, &cause);

	if (!content)
		return intake_refuse(ingest, origin->name, cause, error);
	if (wrapping == WRAPPING_NONE)
		return intake_file(ingest, content, origin, error);

	g_autoptr(Source) archive = source_unwrap(content, wrapping, &cause);

	if (!archive)
		return intake_refuse(ingest, origin->name, cause, error);
	return walk_archive(ingest, archive, origin, error);
}

static bool
walk_found_file(Ingest *ingest, WorkQueue *early, const FoundFile *file, GError **error)
{
	const Origin origin = { file->path, file->path + file->folder_length, file->named };

	if (file->is_regular)
		return read_ahead(ingest, early, early_file_new(ingest, &origin, NULL, file->size),
				  error);
	/* A pipe may take any time, so what came before it is stored first. */
	return take_early_files(ingest, early, 0, error) && batch_store(ingest->batch, error) &&
	       walk_file(ingest, &origin, file->size, error);
}

bool
ingest_paths(Ingest *ingest, const char *const *paths, GError **error)
{
	g_autoptr(GArray) files = find_files(paths);
	g_autoptr(WorkQueue) early = read_ahead_queue_new(ingest);

	for (size_t i = 0; i < files->len; i++) {
		const FoundFile *file = &g_array_index(files, FoundFile, i);

		ingest->bytes_total += file->size;
		harvest_look_ahead(ingest->harvest, file->path);
	}
	for (size_t i = 0; i < files->len; i++)
		if (!walk_found_file(ingest, early, &g_array_index(files, FoundFile, i), error))
			return false;
	return take_early_files(ingest, early, 0, error) && intake_flush(ingest, error);
}
