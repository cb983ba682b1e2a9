#include "document.h"

#define MAX_DOCUMENT_SIZE ((size_t)64 * 1024 * 1024)

json_object *
document_find(json_object *object, const char *pointer, json_type type)
{
	json_object *found = NULL;

	return object && json_pointer_get(object, pointer, &found) == 0 &&
			       json_object_is_type(found, type)
		       ? found
		       : NULL;
}

const char *
document_text(json_object *object, const char *pointer)
{
	json_object *found = document_find(object, pointer, json_type_string);

	return found ? json_object_get_string(found) : "";
}

json_object *
document_read(Input *input, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	char block[4096];

	for (size_t got; (got = input_read(input, block, sizeof(block)));) {
		if (g_string_append_len(text, block, (gssize)got)->len > MAX_DOCUMENT_SIZE) {
			input_fail(input, error, "it is larger than %zu bytes, which is the limit",
				   MAX_DOCUMENT_SIZE);
			return NULL;
		}
	}
	return json_parse(text->str, input_name(input), error);
}
