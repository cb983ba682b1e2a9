/*
 * A parsed number takes a hundred bytes. So the long arrays of a JSON text are taken out of it
 * before it is parsed, wait in a spool in pieces, and are parsed a piece at a time.
 */
#pragma once

#include "../io/input.h"

#include "framehouse/json.h"

typedef struct LongArrays LongArrays;

/* @input is for messages. */
LongArrays *long_arrays_new(const Input *input);
void long_arrays_free(LongArrays *arrays);

/* Appends the next @bytes of the document to @text, with a marker in place of each long array. */
bool long_arrays_sift(LongArrays *arrays, const char *bytes, size_t size, GString *text,
		      GError **error);

/* Makes the markers in the parsed text stand for their arrays. */
bool long_arrays_attach(LongArrays *arrays, json_object *root, GError **error);

/* For any array, long or not. Whatever else has no items. An item lasts until the next is asked
 * for. */
size_t array_length(json_object *array);
json_object *array_item(json_object *array, size_t index);

/* Reports a piece that could not be read back, whose items were given as nulls. */
bool long_arrays_check(const LongArrays *arrays, GError **error);
