/* A list of builds, such as "git rev-list --reverse" or "git log --format='%H %cI'" prints. */
#include "format.h"

#include <unistd.h>

static bool
read_time(Input *input, const char *text, char **stored, GError **error)
{
	g_autofree char *marked =
		g_strconcat(text[strspn(text, "0123456789")] ? "" : "@", text, NULL);
	g_autoptr(GDateTime) time = parse_time(marked);

	*stored = time ? format_time(time) : NULL;
	return *stored ||
	       input_fail(input, error, "'%s' is not a time in ISO 8601 or Unix seconds", text);
}

static bool
read_lines(Input *input, bool with_times, Table *builds, GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	Line line;

	while (input_next_line(input, &line)) {
		const char *text = g_strstrip(line.text);
		g_autofree char *time = NULL;
		size_t length = strcspn(text, " \t,;");

		if (!length || *text == '#')
			continue;

		const char *name = intern_printf("%.*s", (int)length, text);

		if (!g_hash_table_add(seen, (char *)name))
			return input_fail(input, error, "%s is listed twice", name);
		if (with_times &&
		    !read_time(input, text + length + strspn(text + length, " \t,;"), &time, error))
			return false;
		table_add_row(builds, ROW(text_value(name), text_value(time)));
	}
	return input_check(input, error) &&
	       (builds->rows || input_fail(input, error, "the list is empty"));
}

Table *
read_build_list(const char *path, bool with_times, GError **error)
{
	int descriptor = open_file_or_stdin(path, error);

	if (descriptor < 0)
		return NULL;

	g_autoptr(Source) source = source_from_descriptor(descriptor, NULL, NULL);
	g_autoptr(Input) input = input_new(source, path, error);
	g_autoptr(Table) builds = table_new("build built_at");
	bool done = input && read_lines(input, with_times, builds, error);

	close(descriptor);
	return done ? g_steal_pointer(&builds) : NULL;
}
