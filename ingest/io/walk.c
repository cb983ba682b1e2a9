/* Finds the files in folders, and the captures inside compressed files and archives. */
#include "../intake.h"

#include <sys/stat.h>
#include <unistd.h>

static bool walk_source(Ingest *ingest, Source *source, const Origin *origin, int depth,
			GError **error);

/* An archive that the user named is like a folder; one found in a folder is part of the path. */
static bool
walk_archive(Ingest *ingest, Source *archive, const Origin *origin, int depth, GError **error)
{
	GError *cause = NULL;
	const char *member;

	while (source_next_member(archive, &member, &cause) && member) {
		member += g_str_has_prefix(member, "./") ? 2 : 0;

		g_autofree char *name = g_strconcat(origin->name, "/", member, NULL);
		g_autofree char *relative_name =
			origin->named ? g_strdup(member)
				      : g_strconcat(origin->relative_name, "/", member, NULL);
		Origin inner = { name, relative_name, .in_archive = true };

		if (!walk_source(ingest, archive, &inner, depth, error))
			return false;
	}
	if (cause && !intake_refuse(ingest, origin->name, cause, error))
		return false;
	/* Held-back files wait for the end of the outermost archive. */
	return origin->in_archive || intake_flush(ingest, error);
}

static bool
walk_source(Ingest *ingest, Source *source, const Origin *origin, int depth, GError **error)
{
	g_autoptr(Source) inner = NULL;
	GError *cause = NULL;
	Wrapping wrapping;

	if (!source_wrapping(source, &wrapping, &cause))
		return intake_refuse(ingest, origin->name, cause, error);
	if (wrapping == WRAPPING_NONE)
		return intake_file(ingest, source, origin, error);
	if (depth == MAX_NESTING)
		fail(&cause, ERROR_INPUT, "it is wrapped more than %d times, which is the limit",
		     MAX_NESTING);
	else
		inner = source_unwrap(source, wrapping, &cause);
	if (!inner)
		return intake_refuse(ingest, origin->name, cause, error);
	if (wrapping == WRAPPING_ARCHIVE)
		return walk_archive(ingest, inner, origin, depth + 1, error);
	return walk_source(ingest, inner, origin, depth + 1, error);
}

static void
count_progress(int64_t bytes, void *data)
{
	Ingest *ingest = data;

	ingest->bytes_done += bytes;
	if (ingest->observer.progress)
		ingest->observer.progress(ingest->current_name, ingest->bytes_done,
					  ingest->bytes_total, ingest->observer.data);
}

bool
ingest_descriptor(Ingest *ingest, int descriptor, const char *name, const char *relative_name,
		  bool named, GError **error)
{
	g_autoptr(Source) source = source_from_descriptor(descriptor, count_progress, ingest);

	ingest->current_name = name;
	return walk_source(ingest, source, &(Origin){ name, relative_name, named, false }, 0,
			   error);
}

typedef struct {
	char *path;
	size_t folder_length; /* of the part that the user named */
	bool named;
	int64_t size;
} FoundFile;

static void
found_file_release(void *data)
{
	g_free(((FoundFile *)data)->path);
}

static int
compare_entries(const void *a, const void *b)
{
	return compare_versions(*(const char *const *)a, *(const char *const *)b);
}

/* Hidden names are passed over, and so are links to folders, which could form a loop. */
static void
find_files(GArray *files, const char *path, size_t folder_length, bool named)
{
	struct stat about = { 0 };
	bool exists = same_text(path, "-") || stat(path, &about) == 0;

	if (S_ISDIR(about.st_mode) && !named && g_file_test(path, G_FILE_TEST_IS_SYMLINK))
		return;

	g_autoptr(GDir) folder = S_ISDIR(about.st_mode) ? g_dir_open(path, 0, NULL) : NULL;
	g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);

	if (!folder) {
		/* What cannot be read is listed too, so that opening it reports the reason. */
		if (named || !exists || S_ISDIR(about.st_mode) || S_ISREG(about.st_mode)) {
			FoundFile file = { g_strdup(path), folder_length, named, about.st_size };

			g_array_append_val(files, file);
		}
		return;
	}
	for (const char *entry; (entry = g_dir_read_name(folder));)
		if (*entry != '.')
			g_ptr_array_add(entries, g_strdup(entry));
	g_ptr_array_sort(entries, compare_entries);
	for (size_t i = 0; i < entries->len; i++) {
		g_autofree char *child = g_build_filename(path, entries->pdata[i], NULL);

		find_files(files, child,
			   named ? strlen(child) - strlen(entries->pdata[i]) : folder_length,
			   false);
	}
}

static bool
walk_file(Ingest *ingest, const FoundFile *file, GError **error)
{
	int64_t done_after = ingest->bytes_done + file->size;
	GError *cause = NULL;
	int descriptor = open_file_or_stdin(file->path, &cause);

	if (descriptor < 0)
		return intake_refuse(ingest, file->path, cause, error);

	bool done = ingest_descriptor(ingest, descriptor, file->path,
				      file->path + file->folder_length, file->named, error);

	close(descriptor);
	ingest->bytes_done = MAX(ingest->bytes_done, done_after);
	return done;
}

bool
ingest_paths(Ingest *ingest, const char *const *paths, GError **error)
{
	g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(FoundFile));

	g_array_set_clear_func(files, found_file_release);
	for (; *paths; paths++)
		find_files(files, *paths, 0, true);
	for (size_t i = 0; i < files->len; i++) {
		const FoundFile *file = &g_array_index(files, FoundFile, i);

		ingest->bytes_total += file->size;
		harvest_look_ahead(ingest->harvest, file->path);
	}
	for (size_t i = 0; i < files->len; i++)
		if (!walk_file(ingest, &g_array_index(files, FoundFile, i), error))
			return false;
	return intake_flush(ingest, error);
}
