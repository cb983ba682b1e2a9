/* For the formats that are one JSON document, read whole. */
#pragma once

#include "../format.h"

#include "framehouse/json.h"

json_object *document_read(Input *input, GError **error);

/* What a JSON pointer leads to, if it has the type; else NULL. */
json_object *document_find(json_object *object, const char *pointer, json_type type);

/* The same for a string; "" if there is none. */
const char *document_text(json_object *object, const char *pointer);
