/* For the formats that are one JSON document. */
#pragma once

#include "../format.h"
#include "long_arrays.h"

typedef struct {
	json_object *root;
	LongArrays *long_arrays;
	bool is_cut;
} Document;

/* Its arrays are to be read with array_length() and array_item(), and then checked. */
Document *document_read(Input *input, GError **error);
/*
 * The same, but it also takes a text that stops early, up to its last whole value within @depth
 * brackets.
 */
Document *document_read_maybe_cut(Input *input, size_t depth, GError **error);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* What a JSON pointer leads to, if it has the type; else NULL. */
json_object *document_find(json_object *object, const char *pointer, json_type type);

/* The same for a string; "" if there is none. */
const char *document_text(json_object *object, const char *pointer);

/* The same for a number, whole or not; NAN if there is none. The pointer "" is @object itself. */
double document_number(json_object *object, const char *pointer);
