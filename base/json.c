#include "framehouse/json.h"

static size_t
line_at(const char *text, size_t offset)
{
	size_t line = 1;

	for (size_t i = 0; i < offset && text[i]; i++)
		line += text[i] == '\n';
	return line;
}

json_object *
json_parse(const char *text, const char *name, GError **error)
{
	g_autoptr(json_tokener) tokener = json_tokener_new_ex(MAX_JSON_DEPTH);

	text += g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0;

	g_autoptr(json_object) value = json_tokener_parse_ex(tokener, text, -1);
	size_t end = MIN(json_tokener_get_parse_end(tokener), strlen(text));
	const char *cause = NULL;

	if (json_tokener_get_error(tokener) != json_tokener_success)
		cause = json_tokener_error_desc(json_tokener_get_error(tokener));
	else if (text[end + strspn(text + end, " \t\r\n")])
		cause = "more follows the value";
	else if (!json_object_is_type(value, json_type_object) &&
		 !json_object_is_type(value, json_type_array))
		cause = "an object is expected";
	if (cause) {
		fail(error, ERROR_INPUT, "%s:%zu: bad JSON: %s", name, line_at(text, end), cause);
		return NULL;
	}
	return g_steal_pointer(&value);
}

json_object *
json_parse_file(const char *path, GError **error)
{
	g_autofree char *text = NULL;
	GError *cause = NULL;

	if (g_file_get_contents(path, &text, NULL, &cause))
		return json_parse(text, path, error);
	fail_from(error, ERROR_INPUT, cause);
	return NULL;
}
