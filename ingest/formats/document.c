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

double
document_number(json_object *object, const char *pointer)
{
	json_object *found = document_find(object, pointer, json_type_int);

	if (!found)
		found = document_find(object, pointer, json_type_double);
	return found ? json_object_get_double(found) : NAN;
}

Document *
document_read(Input *input, GError **error)
{
	g_autoptr(Document) document = g_new0(Document, 1);
	g_autoptr(GString) text = g_string_new(NULL);
	char block[4096];

	document->long_arrays = long_arrays_new(input);
	for (size_t got; (got = input_read(input, block, sizeof(block)));) {
		if (!long_arrays_sift(document->long_arrays, block, got, text, error))
			return NULL;
		if (text->len > MAX_DOCUMENT_SIZE) {
			input_fail(input, error, "it is larger than %zu bytes, which is the limit",
				   MAX_DOCUMENT_SIZE);
			return NULL;
		}
	}
	document->root = json_parse(text->str, input_name(input), error);
	if (!document->root || !long_arrays_attach(document->long_arrays, document->root, error))
		return NULL;
	return g_steal_pointer(&document);
}

void
document_free(Document *document)
{
	if (!document)
		return;
	json_object_put(document->root);
	long_arrays_free(document->long_arrays);
	g_free(document);
}
