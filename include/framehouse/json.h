/* json-c, with errors that name a line. */
#pragma once

#include "framehouse/base.h"

#include <json.h>

#define MAX_JSON_DEPTH 32

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_tokener, json_tokener_free)

/* Parses one object or array, which may hold comments. @name is for the message. */
json_object *json_parse(const char *text, const char *name, GError **error);

json_object *json_parse_file(const char *path, GError **error);
