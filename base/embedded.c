#include "framehouse/base.h"

#include <gio/gio.h>

/* Generated from the files that each folder's meson.build lists in `embedded_files`. */
GResource *embedded_get_resource(void);

const char *
embedded_file(const char *path)
{
	g_autofree char *absolute = g_strconcat("/", path, NULL);
	g_autoptr(GBytes) bytes =
		g_resource_lookup_data(embedded_get_resource(), absolute, 0, NULL);

	/* An uncompressed resource points into the program, and ends with a NUL. */
	return bytes ? g_bytes_get_data(bytes, NULL) : NULL;
}

GPtrArray *
embedded_folder(const char *folder)
{
	g_autofree char *absolute = g_strconcat("/", folder, NULL);
	g_auto(GStrv) names =
		g_resource_enumerate_children(embedded_get_resource(), absolute, 0, NULL);
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	for (char **name = names; name && *name; name++)
		if (!g_str_has_suffix(*name, "/"))
			g_ptr_array_add(paths, g_build_filename(folder, *name, NULL));
	g_ptr_array_sort(paths, compare_text_pointers);
	return paths;
}

#define NAME_MARK "-- name: "

char *
embedded_statement(const char *statement)
{
	g_auto(GStrv) parts = g_strsplit(statement, ":", 2);
	g_autofree char *path = g_strconcat(parts[0], ".sql", NULL);
	g_autofree char *mark = g_strconcat(NAME_MARK, parts[1], "\n", NULL);
	const char *start = embedded_file(path);

	if (start && parts[1])
		start = strstr(start, mark);
	if (!start)
		g_error("no statement '%s'", statement);

	const char *end = parts[1] ? strstr(start, "\n" NAME_MARK) : NULL;

	return end ? g_strndup(start, (size_t)(end - start)) : g_strdup(start);
}
