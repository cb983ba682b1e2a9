#include "long_arrays.h"

#include <json_visit.h>

#define PIECE_BYTES 8192

/* Enough for all the columns of a log to be read side by side. */
#define MOST_PARSED_PIECES 1024

/* A long array is replaced by [{ MARKER: its number }]. */
#define MARKER "framehouse: long array"

/* Some items of an array, as the text of an array. */
typedef struct {
	size_t offset, size; /* in the spool */
} Piece;

typedef struct {
	LongArrays *owner;
	GArray *pieces;
	GArray *ends; /* for each piece, how many items it and those before it have */
	json_object
		*parsed; /* the piece that was asked for last: the items from @first up to @end */
	size_t first, end;
} LongArray;

struct LongArrays {
	const Input *input;
	Spool *spool;
	GPtrArray *arrays;
	GQueue in_use; /* those that have a parsed piece, by when they got their first */
	GError *error;

	/* Where the sifting is. An array becomes long if it fills a piece before anything nests. */
	bool in_string, escaped;
	size_t items_at; /* in the text, of an array that is or may become long; else 0 */
	LongArray *open;
	size_t depth; /* within the open array */
};

static void
long_array_free(void *data)
{
	LongArray *array = data;

	g_array_unref(array->pieces);
	g_array_unref(array->ends);
	json_object_put(array->parsed);
	g_free(array);
}

LongArrays *
long_arrays_new(const Input *input)
{
	LongArrays *arrays = g_new0(LongArrays, 1);

	arrays->input = input;
	arrays->spool = spool_new();
	arrays->arrays = g_ptr_array_new_with_free_func(long_array_free);
	return arrays;
}

void
long_arrays_free(LongArrays *arrays)
{
	spool_free(arrays->spool);
	g_queue_clear(&arrays->in_use);
	g_ptr_array_unref(arrays->arrays);
	g_clear_error(&arrays->error);
	g_free(arrays);
}

static size_t
length_of(const LongArray *array)
{
	return array->ends->len ? (size_t)integer_at(array->ends, array->ends->len - 1) : 0;
}

static void
open_array(LongArrays *arrays)
{
	arrays->open = g_new0(LongArray, 1);
	arrays->open->owner = arrays;
	arrays->open->pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
	arrays->open->ends = integers_new();
	g_ptr_array_add(arrays->arrays, arrays->open);
}

/* Leaves of @text from @start on only its line ends, so that messages name the right line. */
static void
keep_line_ends(GString *text, size_t start)
{
	size_t end = start;

	for (size_t i = start; i < text->len; i++)
		if (text->str[i] == '\n')
			text->str[end++] = '\n';
	g_string_truncate(text, end);
}

static bool
refuse_piece(const LongArrays *arrays, GString *text, const char *piece, GError **error)
{
	keep_line_ends(g_string_truncate(text, arrays->items_at), 0);
	json_parse(g_string_append(text, piece)->str, input_name(arrays->input), error);
	return false;
}

/* A piece that ends at a comma gets a last item that is not counted, so that the comma is checked.
 */
static bool
cut_piece(LongArrays *arrays, GString *text, bool at_comma, GError **error)
{
	LongArray *array = arrays->open;
	g_autofree char *piece =
		g_strconcat("[", text->str + arrays->items_at, at_comma ? ",0]" : "]", NULL);
	g_autoptr(json_object) items = json_parse(piece, "", NULL);
	Piece place = { spool_size(arrays->spool), strlen(piece) + 1 };

	if (!items)
		return refuse_piece(arrays, text, piece, error);
	spool_write(arrays->spool, piece, place.size);
	g_array_append_val(array->pieces, place);
	integers_add(array->ends,
		     (int64_t)(length_of(array) + json_object_array_length(items) - at_comma));
	keep_line_ends(text, arrays->items_at);
	arrays->items_at = text->len;
	return length_of(array) <= MAX_FRAMES ||
	       input_fail(arrays->input, error,
			  "an array has more than %d values, which is the limit", MAX_FRAMES);
}

static bool
close_array(LongArrays *arrays, GString *text, GError **error)
{
	if (!cut_piece(arrays, text, false, error))
		return false;
	g_string_append_printf(text, "{\"" MARKER "\":%u}", arrays->arrays->len - 1);
	arrays->open = NULL;
	return true;
}

/* For a character that is outside any string. */
static bool
sift_character(LongArrays *arrays, char c, GString *text, GError **error)
{
	bool opens = c == '[' || c == '{', closes = c == ']' || c == '}';

	if (arrays->open && (opens || arrays->depth)) {
		arrays->depth = arrays->depth + opens - closes;
	} else if (opens || closes) {
		if (arrays->open && !close_array(arrays, text, error))
			return false;
		arrays->items_at = c == '[' ? text->len + 1 : 0;
	} else if (c == ',' && arrays->items_at && text->len - arrays->items_at >= PIECE_BYTES) {
		if (!arrays->open)
			open_array(arrays);
		return cut_piece(arrays, text, true, error);
	}
	arrays->in_string = c == '"';
	g_string_append_c(text, c);
	return true;
}

bool
long_arrays_sift(LongArrays *arrays, const char *bytes, size_t size, GString *text, GError **error)
{
	for (const char *c = bytes; c < bytes + size; c++) {
		if (!*c && arrays->items_at)
			return input_fail(arrays->input, error,
					  "bad JSON: an array has a NUL byte");
		if (arrays->in_string) {
			arrays->in_string = arrays->escaped || *c != '"';
			arrays->escaped = !arrays->escaped && *c == '\\';
			g_string_append_c(text, *c);
		} else if (!sift_character(arrays, *c, text, error)) {
			return false;
		}
	}
	return true;
}

static int
attach_if_marked(json_object *value, G_GNUC_UNUSED int flags, G_GNUC_UNUSED json_object *parent,
		 G_GNUC_UNUSED const char *key, G_GNUC_UNUSED size_t *index, void *data)
{
	const GPtrArray *arrays = data;
	json_object *number;

	if (json_object_is_type(value, json_type_array) &&
	    json_object_object_get_ex(json_object_array_get_idx(value, 0), MARKER, &number) &&
	    json_object_get_uint64(number) < arrays->len)
		json_object_set_userdata(value, arrays->pdata[json_object_get_uint64(number)],
					 NULL);
	return JSON_C_VISIT_RETURN_CONTINUE;
}

bool
long_arrays_attach(LongArrays *arrays, json_object *root, GError **error)
{
	json_c_visit(root, 0, attach_if_marked, arrays->arrays);
	return spool_rewind(arrays->spool, error);
}

static void
forget_piece(LongArray *array)
{
	g_clear_pointer(&array->parsed, json_object_put);
	array->first = array->end = 0;
}

static void
parse_piece_with(LongArray *array, size_t index)
{
	LongArrays *arrays = array->owner;
	size_t number = integers_count_below(array->ends, (int64_t)index + 1);
	const Piece *piece = &g_array_index(array->pieces, Piece, number);
	g_autofree char *text = g_malloc(piece->size);

	if (!array->end)
		g_queue_push_tail(&arrays->in_use, array);
	if (arrays->in_use.length > MOST_PARSED_PIECES)
		forget_piece(g_queue_pop_head(&arrays->in_use));
	forget_piece(array);
	array->first = number ? (size_t)integer_at(array->ends, number - 1) : 0;
	array->end = (size_t)integer_at(array->ends, number);
	if (!arrays->error &&
	    spool_read_at(arrays->spool, piece->offset, text, piece->size, &arrays->error))
		array->parsed = json_parse(text, g_get_tmp_dir(), &arrays->error);
}

size_t
array_length(json_object *array)
{
	if (!json_object_is_type(array, json_type_array))
		return 0;

	const LongArray *spooled = json_object_get_userdata(array);

	return spooled ? length_of(spooled) : json_object_array_length(array);
}

json_object *
array_item(json_object *array, size_t index)
{
	LongArray *spooled = json_object_get_userdata(array);

	if (!spooled)
		return json_object_array_get_idx(array, index);
	if (index < spooled->first || index >= spooled->end)
		parse_piece_with(spooled, index);
	return spooled->parsed ? json_object_array_get_idx(spooled->parsed, index - spooled->first)
			       : NULL;
}

bool
long_arrays_check(const LongArrays *arrays, GError **error)
{
	return !arrays->error || fail(error, ERROR_STORE, "%s", arrays->error->message);
}
