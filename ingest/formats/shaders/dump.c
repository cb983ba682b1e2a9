/* Cuts the text of `apitrace dump` into calls. A string, such as a shader's source, may span lines.
 */
#include "dump.h"

#include <inttypes.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_:"

typedef struct {
	Input *input;
	GString *text;	 /* of the call in hand */
	GArray *numbers; /* of the calls so far that were heeded, sorted */
	bool has_calls, in_backtrace;
} DumpReader;

/* The closing quote of a string that @text is inside of, or NULL if it goes on. */
static const char *
end_of_string(const char *text)
{
	for (text += strcspn(text, "\"\\"); *text == '\\' && text[1]; text += strcspn(text, "\"\\"))
		text += 2;
	return *text == '"' ? text : NULL;
}

static bool
ends_inside_string(const char *line, bool starts_inside)
{
	for (bool inside = starts_inside;; inside = !inside) {
		line = inside ? end_of_string(line) : strchr(line, '"');
		if (!line)
			return inside;
		line++;
	}
}

/* The first of @stops, a comma or a bracket, that is in no string and no brackets, or the end of
 * @text. */
static const char *
find_outside(const char *text, const char *stops)
{
	for (int depth = 0; *(text += strcspn(text, ",(){}\"")); text++) {
		if (!depth && strchr(stops, *text))
			break;

		const char *closing_quote = *text == '"' ? end_of_string(text + 1) : NULL;

		if (closing_quote)
			text = closing_quote;
		else if (*text == '(' || *text == '{')
			depth++;
		else if (*text == ')' || *text == '}')
			depth--;
	}
	return text;
}

GPtrArray *
split_arguments(const char *arguments)
{
	GPtrArray *values = g_ptr_array_new_with_free_func(g_free);

	for (const char *at = arguments; *at;) {
		const char *end = find_outside(at, ",");
		size_t length = strspn(at, NAME_CHARACTERS);
		bool is_named = g_str_has_prefix(at + length, " = ");
		const char *value = is_named ? at + length + strlen(" = ") : at;

		g_ptr_array_add(values, g_strndup(value, (size_t)(end - value)));
		at = end + strspn(end, ", ");
	}
	return values;
}

/* apitrace's octal escapes have lost a digit, so they stay as they are. */
static void
append_unescaped(GString *text, const char *from, const char *end)
{
	for (; from < end; from++) {
		bool is_escape = *from == '\\' && strchr("\"\\n", from[1]);

		from += is_escape;
		g_string_append_c(text, is_escape && *from == 'n' ? '\n' : *from);
	}
}

char *
strings_in(const char *value)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const char *end = NULL;

	for (const char *quote = strchr(value, '"'); quote && (end = end_of_string(quote + 1));
	     quote = strchr(end + 1, '"'))
		append_unescaped(text, quote + 1, end);
	return end ? g_utf8_make_valid(text->str, -1) : NULL;
}

static bool
gather_lines(DumpReader *reader, Line line, GError **error)
{
	int64_t first_line = input_line_number(reader->input);
	bool inside = ends_inside_string(line.text, false);

	g_string_assign(reader->text, line.text);
	while (inside) {
		if (!input_next_line(reader->input, &line))
			return input_fail(reader->input, error,
					  "the string that starts in line %" PRId64 " does not end",
					  first_line);
		g_string_append(g_string_append_c(reader->text, '\n'), line.text);
		if (reader->text->len > MAX_DUMPED_CALL)
			return input_fail(reader->input, error,
					  "the call in line %" PRId64
					  " has more than %zu MiB, which is the limit",
					  first_line, MAX_DUMPED_CALL >> 20);
		inside = ends_inside_string(line.text, true);
	}
	return true;
}

/* Ends the word at @text, and gives what follows it. NULL unless @end comes right after it. */
static char *
cut_word(char *text, char end)
{
	size_t length = strspn(text, NAME_CHARACTERS);

	if (!length || text[length] != end)
		return NULL;
	text[length] = '\0';
	return text + length + 1;
}

static bool
parse_call(char *text, DumpedCall *call)
{
	char *at = cut_word(text, ' ');

	if (!at || !parse_integer(text, &call->number))
		return false;
	call->thread = *at == '@' ? at + 1 : "";
	if (*at == '@' && !(at = cut_word(at + 1, ' ')))
		return false;
	call->function = at;
	if (!(at = cut_word(at, '(')) || strlen(call->function) > MAX_FUNCTION_NAME)
		return false;
	call->arguments = at;
	at += find_outside(at, ")") - at;
	if (!*at)
		return false;
	*at++ = '\0';
	at += g_str_has_prefix(at, " = ") ? strlen(" = ") : strlen(at);
	at[strcspn(at, " \t")] = '\0';
	call->result = at;
	return true;
}

/* Threads put a dump's calls a little out of order. Returns false if the number is taken. */
static bool
note_number(GArray *numbers, int64_t number)
{
	size_t place = numbers->len;

	if (place && integer_at(numbers, place - 1) >= number)
		place = integers_count_below(numbers, number);
	if (place < numbers->len && integer_at(numbers, place) == number)
		return false;
	g_array_insert_val(numbers, (guint)place, number);
	return true;
}

static bool
follow_call(DumpReader *reader, GlState *state, Line line, GError **error)
{
	g_autoptr(GError) cause = NULL;
	DumpedCall call;

	if (!gather_lines(reader, line, error))
		return false;
	if (!parse_call(reader->text->str, &call))
		return input_fail(reader->input, error,
				  "a call is expected, as in '12 glLinkProgram(program = 1)'");
	reader->has_calls = true;
	if (!gl_state_heeds(state, call.function))
		return true;
	if (!note_number(reader->numbers, call.number))
		return input_fail(reader->input, error,
				  "call %" PRId64 " comes twice; a file holds one trace",
				  call.number);
	return gl_state_follow(state, &call, &cause) ||
	       input_fail(reader->input, error, "%s", cause->message);
}

/* A title may come before the first call, and comments and backtraces between any two. */
static bool
is_aside(DumpReader *reader, const char *line)
{
	if (g_ascii_isdigit(*line)) {
		reader->in_backtrace = false;
		return false;
	}
	reader->in_backtrace |= g_str_has_prefix(line, "Backtrace:");
	return !reader->has_calls || reader->in_backtrace || !line[strspn(line, " \t")] ||
	       g_str_has_prefix(line, "//");
}

ApiTrace *
read_dump(Input *input, GError **error)
{
	g_autoptr(ApiTrace) trace = api_trace_new();
	g_autoptr(GlState) state = gl_state_new(trace);
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(GArray) numbers = integers_new();
	DumpReader reader = { input, text, numbers };
	Line line;

	while (input_next_line(input, &line))
		if (!is_aside(&reader, line.text) && !follow_call(&reader, state, line, error))
			return NULL;
	if (!input_check(input, error))
		return NULL;
	if (trace->call_count)
		return g_steal_pointer(&trace);
	fail(error, ERROR_INPUT, "%s: it has no OpenGL draws and no programs", input_name(input));
	return NULL;
}
