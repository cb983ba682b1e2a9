/*
 * The queries of query/canned/. A file's opening comment is its summary, then a line for each
 * parameter: "-- :name TYPE [= DEFAULT]  what it means", where TYPE is integer, real or text.
 */
#include "framehouse/query.h"

#define FOLDER "query/canned"

typedef struct {
	const char *name, *type, *fallback;
} Declaration;

static GArray *
declarations_of(const char *sql, Texts *texts)
{
	g_autoptr(GRegex) line =
		g_regex_new("^-- :(\\w+) (\\w+)(?: = (\\S+))?", G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	GArray *declarations = g_array_new(FALSE, FALSE, sizeof(Declaration));

	for (g_regex_match(line, sql, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_auto(GStrv) parts = g_match_info_fetch_all(match);
		Declaration declaration = { texts_keep(texts, parts[1]),
					    texts_keep(texts, parts[2]),
					    texts_keep(texts, parts[3]) };

		g_array_append_val(declarations, declaration);
	}
	return declarations;
}

static char *
usage_of(const char *sql)
{
	g_auto(Texts) texts = { 0 };
	g_autoptr(GArray) declarations = declarations_of(sql, &texts);
	GString *usage = g_string_new(NULL);

	for (size_t i = 0; i < declarations->len; i++) {
		const Declaration *parameter = &g_array_index(declarations, Declaration, i);
		g_autofree char *type = g_ascii_strup(parameter->type, -1);

		g_string_append_printf(usage, parameter->fallback ? "%s[%s=%s]" : "%s%s=%s",
				       i ? " " : "", parameter->name,
				       parameter->fallback ? parameter->fallback : type);
	}
	return g_string_free(usage, FALSE);
}

Table *
query_catalogue(void)
{
	g_autoptr(GPtrArray) paths = embedded_folder(FOLDER);
	Table *catalogue = table_new("name parameters summary");

	for (size_t i = 0; i < paths->len; i++) {
		const char *file = (char *)paths->pdata[i] + strlen(FOLDER "/"),
			   *sql = embedded_file(paths->pdata[i]);
		g_autofree char *name = g_strndup(file, strlen(file) - strlen(".sql"));
		g_autofree char *summary =
			g_strndup(sql + strlen("-- "), strcspn(sql, "\n") - strlen("-- "));
		g_autofree char *usage = usage_of(sql);

		table_add_row(catalogue,
			      ROW(text_value(name), text_value(usage), text_value(summary)));
	}
	return catalogue;
}

static bool
parse_value(const Declaration *declaration, const char *text, Value *value)
{
	*value = text_value(text);
	if (text && same_text(declaration->type, "integer")) {
		value->type = VALUE_INTEGER;
		return parse_integer(text, &value->integer);
	}
	if (text && same_text(declaration->type, "real")) {
		value->type = VALUE_REAL;
		return parse_real(text, &value->real);
	}
	return text != NULL;
}

/* Returns whether every parameter has a value, and every assignment is used. */
static bool
assign(const GArray *declarations, const char *const *assignments, Parameter *parameters)
{
	size_t used = 0;

	for (size_t i = 0; i < declarations->len; i++) {
		const Declaration *declaration = &g_array_index(declarations, Declaration, i);
		const char *text = declaration->fallback;
		size_t length = strlen(declaration->name);

		for (const char *const *given = assignments; *given; given++) {
			if (strncmp(*given, declaration->name, length) == 0 &&
			    (*given)[length] == '=') {
				text = *given + length + 1;
				used++;
			}
		}
		parameters[i].name = declaration->name;
		if (!parse_value(declaration, text, &parameters[i].value))
			return false;
	}
	return used == g_strv_length((char **)assignments);
}

Cursor *
query_canned(Store *store, const char *name, const char *const *assignments, GError **error)
{
	g_autofree char *statement = g_strconcat(FOLDER "/", name, NULL);
	g_autofree char *path = g_strconcat(statement, ".sql", NULL);
	const char *sql = embedded_file(path);

	if (!sql) {
		fail(error, ERROR_USAGE, "there is no query '%s'; 'framehouse query' lists them",
		     name);
		return NULL;
	}

	g_auto(Texts) texts = { 0 };
	g_autoptr(GArray) declarations = declarations_of(sql, &texts);
	g_autofree Parameter *parameters = g_new0(Parameter, declarations->len + 1);
	g_autofree char *usage = usage_of(sql);

	if (assign(declarations, assignments, parameters))
		return store_stream(store, statement, parameters, error);
	fail(error, ERROR_USAGE, "usage: framehouse query %s %s", name, usage);
	return NULL;
}
