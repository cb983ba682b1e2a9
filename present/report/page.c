/* The page, with its scripts and styles inside it for a file, or beside it for a server. */
#include "framehouse/report.h"

#include "report.h"

#define OWN_FOLDER "present/report/web/"
#define LIBRARY_FOLDER "web/"

/* The text before page.html's styles, between those and its scripts, and after them. */
static char **
page_pieces(void)
{
	return g_strsplit(embedded_file(OWN_FOLDER "page.html"), "{{}}", 3);
}

/* A file cannot import its neighbours, so each module gets a name and an address that holds it. */
static void
write_import_map(FILE *out)
{
	g_autoptr(GPtrArray) paths = embedded_folder(OWN_FOLDER);
	const char *separator = "";

	(void)fputs("<script type=\"importmap\">{\"imports\":{", out);
	for (size_t i = 0; i < paths->len; i++) {
		const char *path = paths->pdata[i];

		if (!g_str_has_suffix(path, ".js"))
			continue;

		g_autoptr(GString) source = g_string_new(embedded_file(path));

		g_string_replace(source, " from \"./", " from \"", 0);

		g_autofree char *encoded = g_base64_encode((guchar *)source->str, source->len);

		(void)fprintf(out, "%s\n\"%s\":\"data:text/javascript;base64,%s\"", separator,
			      path + strlen(OWN_FOLDER), encoded);
		separator = ",";
	}
	(void)fputs("}}</script>\n", out);
}

void
write_whole_page(const char *data, FILE *out)
{
	g_auto(GStrv) pieces = page_pieces();

	(void)fprintf(
		out,
		"%s<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:\">\n"
		"<style>\n%s\n%s</style>%s",
		pieces[0], embedded_file(LIBRARY_FOLDER "dygraph.min.css"),
		embedded_file(OWN_FOLDER "page.css"), pieces[1]);
	(void)fputs(data, out);
	write_import_map(out);
	(void)fprintf(
		out,
		"<script>\n%s\n</script>\n<script type=\"module\">import \"main.js\";</script>%s",
		embedded_file(LIBRARY_FOLDER "dygraph.min.js"), pieces[2]);
}

static char *
served_page(void)
{
	g_auto(GStrv) pieces = page_pieces();

	return g_strconcat(pieces[0],
			   "<link rel=\"stylesheet\" href=\"dygraph.min.css\">\n"
			   "<link rel=\"stylesheet\" href=\"page.css\">",
			   pieces[1],
			   "<script src=\"dygraph.min.js\"></script>\n"
			   "<script type=\"module\" src=\"main.js\"></script>",
			   pieces[2], NULL);
}

char *
report_file(const char *name, const char **media_type)
{
	if (!*name) {
		*media_type = "text/html; charset=utf-8";
		return served_page();
	}
	if (g_str_has_suffix(name, ".js"))
		*media_type = "text/javascript; charset=utf-8";
	else if (g_str_has_suffix(name, ".css"))
		*media_type = "text/css; charset=utf-8";
	else
		return NULL;

	g_autofree char *path = g_strconcat(
		g_str_has_prefix(name, "dygraph.") ? LIBRARY_FOLDER : OWN_FOLDER, name, NULL);

	return g_strdup(embedded_file(path));
}
