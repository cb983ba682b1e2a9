#include "folder.h"

#include <sys/stat.h>

static void
found_file_release(void *data)
{
	g_free(((FoundFile *)data)->path);
}

/* Hidden names are passed over, and so are links to folders, which could form a loop. */
static void
add_files(GArray *files, const char *path, size_t folder_length, bool named)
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
			FoundFile file = { g_strdup(path), folder_length, named,
					   S_ISREG(about.st_mode), about.st_size };

			g_array_append_val(files, file);
		}
		return;
	}
	for (const char *entry; (entry = g_dir_read_name(folder));)
		if (*entry != '.')
			g_ptr_array_add(entries, g_strdup(entry));
	g_ptr_array_sort(entries, compare_version_pointers);
	for (size_t i = 0; i < entries->len; i++) {
		g_autofree char *child = g_build_filename(path, entries->pdata[i], NULL);

		add_files(files, child,
			  named ? strlen(child) - strlen(entries->pdata[i]) : folder_length, false);
	}
}

GArray *
find_files(const char *const *paths)
{
	GArray *files = g_array_new(FALSE, FALSE, sizeof(FoundFile));

	g_array_set_clear_func(files, found_file_release);
	for (; *paths; paths++)
		add_files(files, *paths, 0, true);
	return files;
}
