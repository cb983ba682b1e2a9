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

/* A document's text on its way to the parser. */
typedef struct {
	Input *input;
	Document *document;
	GString *text;

	/* What follows the last whole value is held back, in case the text stops there. */
	GString *tail;
	GString *closers;   /* of the brackets that are open, outermost first */
	size_t whole_depth; /* how many of them were open before the tail */
	bool in_string, escaped;
} Draft;

static void
draft_release(Draft *draft)
{
	document_free(draft->document);
	g_string_free(draft->text, TRUE);
	g_string_free(draft->tail, TRUE);
	g_string_free(draft->closers, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_release)

static Draft
draft_start(Input *input)
{
	Document *document = g_new0(Document, 1);

	document->long_arrays = long_arrays_new(input);
	return (Draft){ input, document, g_string_new(NULL), g_string_new(NULL),
			g_string_new(NULL) };
}

static bool
check_size(const Draft *draft, GError **error)
{
	return draft->text->len + draft->tail->len <= MAX_DOCUMENT_SIZE ||
	       input_fail(draft->input, error, "it is larger than %zu bytes, which is the limit",
			  MAX_DOCUMENT_SIZE);
}

static bool
add_text(Draft *draft, const char *bytes, size_t size, GError **error)
{
	return long_arrays_sift(draft->document->long_arrays, bytes, size, draft->text, error);
}

static Document *
parse_draft(Draft *draft, GError **error)
{
	Document *document = draft->document;

	document->root = json_parse(draft->text->str, input_name(draft->input), error);
	if (!document->root || !long_arrays_attach(document->long_arrays, document->root, error))
		return NULL;
	return g_steal_pointer(&draft->document);
}

Document *
document_read(Input *input, GError **error)
{
	g_auto(Draft) draft = draft_start(input);
	char block[4096];

	for (size_t got; (got = input_read(input, block, sizeof(block)));)
		if (!add_text(&draft, block, got, error) || !check_size(&draft, error))
			return NULL;
	return parse_draft(&draft, error);
}

static bool
release_tail(Draft *draft, GError **error)
{
	if (!add_text(draft, draft->tail->str, draft->tail->len, error))
		return false;
	g_string_truncate(draft->tail, 0);
	draft->whole_depth = draft->closers->len;
	return true;
}

static bool
hold_character(Draft *draft, char c, size_t depth, GError **error)
{
	GString *closers = draft->closers;

	if (!draft->in_string && c == ',' && closers->len <= depth && !release_tail(draft, error))
		return false;
	g_string_append_c(draft->tail, c);
	if (draft->in_string) {
		draft->in_string = draft->escaped || c != '"';
		draft->escaped = !draft->escaped && c == '\\';
	} else if (c == '"') {
		draft->in_string = true;
	} else if (c == '{' || c == '[') {
		g_string_append_c(closers, c == '{' ? '}' : ']');
	} else if ((c == '}' || c == ']') && closers->len) {
		g_string_truncate(closers, closers->len - 1);
		return closers->len > depth || release_tail(draft, error);
	}
	return true;
}

/* Damage also leaves brackets open, but then the parser does not ask for more. */
static bool
stops_early(const Draft *draft)
{
	if (!draft->whole_depth)
		return false;

	g_autoptr(json_tokener) tokener = json_tokener_new_ex(MAX_JSON_DEPTH);
	g_autofree char *all = g_strconcat(draft->text->str, draft->tail->str, NULL);

	json_object_put(json_tokener_parse_ex(tokener, all, (int)strlen(all)));
	return json_tokener_get_error(tokener) == json_tokener_continue;
}

static void
close_in_place_of_tail(Draft *draft)
{
	g_string_truncate(draft->tail, 0);
	for (size_t i = draft->whole_depth; i > 0; i--)
		g_string_append_c(draft->tail, draft->closers->str[i - 1]);
}

Document *
document_read_maybe_cut(Input *input, size_t depth, GError **error)
{
	g_auto(Draft) draft = draft_start(input);
	char block[4096];

	for (size_t got; (got = input_read(input, block, sizeof(block)));)
		for (size_t i = 0; i < got; i++)
			if (!hold_character(&draft, block[i], depth, error) ||
			    !check_size(&draft, error))
				return NULL;
	draft.document->is_cut = stops_early(&draft);
	if (draft.document->is_cut)
		close_in_place_of_tail(&draft);
	return release_tail(&draft, error) ? parse_draft(&draft, error) : NULL;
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
