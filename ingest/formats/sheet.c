/* Finds a table's header and splits its rows. */
#include "sheet.h"

#define MAX_LINES_ABOVE_HEADER 100
#define MAX_NOTES 1000

typedef enum {
	SPLIT_DONE,
	SPLIT_TOO_WIDE,
	SPLIT_OPEN_QUOTE, /* the cells before the quoted one are there */
} Split;

Sheet *
sheet_new(Input *input)
{
	Sheet *sheet = g_new0(Sheet, 1);

	sheet->input = input;
	sheet->titled_by = "the header";
	sheet->titles = g_ptr_array_new_with_free_func(g_free);
	sheet->notes = g_ptr_array_new_with_free_func(g_free);
	sheet->long_row = g_string_new(NULL);
	return sheet;
}

void
sheet_free(Sheet *sheet)
{
	if (!sheet)
		return;
	g_ptr_array_unref(sheet->titles);
	g_ptr_array_unref(sheet->notes);
	g_string_free(sheet->long_row, TRUE);
	g_clear_error(&sheet->error);
	g_free(sheet);
}

static bool
is_padding(const Sheet *sheet, char c)
{
	return c == ' ' || (c == '\t' && sheet->separator != '\t');
}

/* Moves the quoted text at *@at over its opening quote. Returns its end, or NULL if it is open. */
static char *
unquote(char **at)
{
	char *to = *at, *from = *at + 1;

	for (; *from != '"' || from[1] == '"'; from += *from == '"' ? 2 : 1) {
		if (!*from)
			return NULL;
		*to++ = *from;
	}
	*at = from + 1;
	return to;
}

static Split
split_row(Sheet *sheet, char *at)
{
	bool commas_in_numbers = sheet->spaced && strstr(at, ", ");
	char separator = sheet->separator;

	for (sheet->width = 0; sheet->width < MAX_COLUMNS;) {
		while (is_padding(sheet, *at))
			at++;
		if (!*at && separator == ' ')
			return SPLIT_DONE;

		char *cell = at, *end = *at == '"' ? unquote(&at) : at;

		if (!end)
			return SPLIT_OPEN_QUOTE;
		while (*at &&
		       (*at != separator || (commas_in_numbers && end > cell &&
					     g_ascii_isdigit(end[-1]) && g_ascii_isdigit(at[1]))))
			*end++ = *at++;

		bool last = !*at++;

		while (end > cell && is_padding(sheet, end[-1]))
			end--;
		while (cell < end && is_padding(sheet, *cell))
			cell++;
		*end = '\0';
		sheet->cells[sheet->width++] = cell;
		if (last)
			return SPLIT_DONE;
	}
	return SPLIT_TOO_WIDE;
}

/* Whether the space at @at is a cell's own, as in "draw indexed". */
static bool
is_between_words(const char *line, const char *at)
{
	return *at == ' ' && at > line && g_ascii_isalpha(at[-1]) && g_ascii_isalpha(at[1]);
}

/* Whether every byte is a separator or part of a cell, as in most logs: no quote, padding or NUL.
 */
static bool
is_plain(const Sheet *sheet, const Line *line)
{
	const char *marks = sheet->separator == '\t' ? "\" " : "\" \t";
	const char *at = line->text + strcspn(line->text, marks);

	while (is_between_words(line->text, at))
		at += 1 + strcspn(at + 1, marks);
	return sheet->separator != ' ' && at == line->text + line->length;
}

static Split
split_plain_row(Sheet *sheet, char *at)
{
	const char separator = sheet->separator;

	for (int width = 0; width < MAX_COLUMNS; *at++ = '\0') {
		sheet->cells[width++] = at;
		while (*at && *at != separator)
			at++;
		if (!*at) {
			sheet->width = width;
			return SPLIT_DONE;
		}
	}
	return SPLIT_TOO_WIDE;
}

int
sheet_filled_width(const Sheet *sheet)
{
	int width = sheet->width;

	while (width && !*sheet->cells[width - 1])
		width--;
	return width;
}

GStrv
sheet_split(const Sheet *sheet, const char *line)
{
	g_autoptr(GStrvBuilder) cells = g_strv_builder_new();
	g_autofree char *copy = g_strdup(line);
	Sheet scratch = { .separator = sheet->separator };

	split_row(&scratch, copy);
	for (int i = 0, width = sheet_filled_width(&scratch); i < width; i++)
		g_strv_builder_add(cells, scratch.cells[i]);
	return g_strv_builder_end(cells);
}

static void
choose_separator(Sheet *sheet, const char *header)
{
	size_t counts[256] = { 0 }, spaced_commas = 0;
	bool quoted = false;

	for (const char *c = header; *c; c++) {
		quoted ^= *c == '"';
		counts[(unsigned char)*c] += !quoted;
		spaced_commas += !quoted && c[0] == ',' && (c[1] == ' ' || !c[1]);
	}
	sheet->separator = ',';
	for (const char *other = ";\t"; *other; other++)
		if (counts[(unsigned char)*other] > counts[(unsigned char)sheet->separator])
			sheet->separator = *other;
	if (!counts[(unsigned char)sheet->separator] && strstr(header, "  "))
		sheet->separator = ' ';
	sheet->spaced = sheet->separator == ',' && spaced_commas && spaced_commas == counts[','];
}

static const char *
without_hash(const char *title)
{
	while (*title == '#' || *title == ' ')
		title++;
	return title;
}

static bool
try_header(Sheet *sheet, const char *line, HeaderTest is_header)
{
	choose_separator(sheet, line);

	g_auto(GStrv) cells =
		sheet_split(sheet, sheet->separator == ' ' ? without_hash(line) : line);

	g_ptr_array_set_size(sheet->titles, 0);
	for (size_t i = 0; cells[i]; i++)
		g_ptr_array_add(sheet->titles, g_strdup(without_hash(cells[i])));
	return is_header(sheet);
}

bool
sheet_recognise(const char *head, HeaderTest is_header)
{
	g_autoptr(Sheet) sheet = sheet_new(NULL);

	for (int i = 0; *head && i <= MAX_LINES_ABOVE_HEADER; i++) {
		size_t length = strcspn(head, "\r\n");
		g_autofree char *line = g_strndup(head, length);

		if (try_header(sheet, line, is_header))
			return true;
		head += length + strspn(head + length, "\r\n");
	}
	return false;
}

static void
add_note(Sheet *sheet, const char *line)
{
	if (line[strspn(line, " \t")] && sheet->notes->len < MAX_NOTES)
		g_ptr_array_add(sheet->notes, g_strdup(line));
}

Sheet *
sheet_open(Input *input, HeaderTest is_header, GError **error)
{
	g_autoptr(Sheet) sheet = sheet_new(input);
	size_t size;
	Line line;

	while (input_next_line(input, &line)) {
		if (try_header(sheet, line.text, is_header)) {
			if (sheet->separator == ' ' && sheet->notes->len)
				sheet->upper_header = sheet->notes->pdata[sheet->notes->len - 1];
			sheet->decimal_comma =
				shows_decimal_comma(sheet, input_buffered(input, &size));
			return g_steal_pointer(&sheet);
		}
		add_note(sheet, line.text);
	}
	input_fail(input, error, "no line names the columns");
	return NULL;
}

Sheet *
sheet_open_with_titles(Input *input, char *const *titles)
{
	Sheet *sheet = sheet_new(input);
	size_t size;
	const char *rows = input_buffered(input, &size);
	const char *start = rows + strspn(rows, " \t\r\n");
	g_autofree char *first_row = g_strndup(start, strcspn(start, "\r\n"));

	sheet->titled_by = "--columns";
	choose_separator(sheet, first_row);
	for (; *titles; titles++)
		g_ptr_array_add(sheet->titles, g_strdup(*titles));
	sheet->decimal_comma = shows_decimal_comma(sheet, rows);
	return sheet;
}

/* A quote opens only at the start of a cell; elsewhere it is a character, as in 27" monitor. */
static bool
ends_in_quotes(const Sheet *sheet, const char *text, bool quoted)
{
	bool may_open = true;

	for (const char *c = text; *c; c++) {
		if (*c == '"' && (quoted || may_open)) {
			quoted = !quoted;
			may_open = true;
		} else if (!quoted) {
			may_open = *c == sheet->separator || (may_open && is_padding(sheet, *c));
		}
	}
	return quoted;
}

/* Extends @line until its last quoted cell is closed. */
static bool
join_lines(Sheet *sheet, Line *line)
{
	int64_t first_line = input_line_number(sheet->input);

	g_string_assign(sheet->long_row, line->text);
	do {
		if (sheet->long_row->len > (size_t)MAX_LINE_LENGTH ||
		    !input_next_line(sheet->input, line))
			return fail(&sheet->error, ERROR_INPUT,
				    "%s:%" G_GINT64_FORMAT ": a quote is never closed",
				    input_name(sheet->input), first_line);
		g_string_append_printf(sheet->long_row, "\n%s", line->text);
	} while (ends_in_quotes(sheet, line->text, true));
	line->text = sheet->long_row->str;
	return true;
}

/* A row may start with "#" too, as the name of a device. */
static bool
is_comment(const Sheet *sheet, const char *line)
{
	/* A table that was pasted from a bug report may keep its fence. */
	if (line[0] == '`' && g_str_has_prefix(line, "```"))
		return true;
	if (line[0] != '#' && (line[0] != '"' || line[1] != '#'))
		return false;

	/* The units below an aligned header, such as "#HH:MM:SS  Idx  W", come again with it. */
	if (sheet->separator == ' ' && !strpbrk(line, "0123456789"))
		return true;

	g_auto(GStrv) cells = sheet_split(sheet, line);

	return g_str_has_prefix(line + (line[0] == '"'), "# ") || g_strv_length(cells) <= 1;
}

static bool
repeats_header(const Sheet *sheet)
{
	for (int i = 0; i < sheet_columns(sheet); i++)
		if (g_ascii_strcasecmp(without_hash(sheet_text(sheet, i)), sheet_title(sheet, i)))
			return false;
	return true;
}

bool
sheet_next_row(Sheet *sheet)
{
	Line line;

	while (!sheet->error && input_next_line(sheet->input, &line)) {
		bool plain = is_plain(sheet, &line);

		/* A machine that loses power leaves zeros at the end of a log. */
		if (!plain && line.ended && strlen(line.text) < line.length)
			return input_fail(sheet->input, &sheet->error, "the line has a NUL byte");
		if (sheet->upper_header && same_text(line.text, sheet->upper_header))
			continue;
		if (is_comment(sheet, line.text)) {
			add_note(sheet, line.text);
			continue;
		}
		if (!plain && line.ended && strchr(line.text, '"') &&
		    ends_in_quotes(sheet, line.text, false) && !join_lines(sheet, &line))
			return false;
		sheet->ended = line.ended;

		Split split =
			plain ? split_plain_row(sheet, line.text) : split_row(sheet, line.text);

		if (split == SPLIT_TOO_WIDE)
			return input_fail(sheet->input, &sheet->error,
					  "more than %d columns, which is the limit", MAX_COLUMNS);
		if (sheet_filled_width(sheet) && !repeats_header(sheet))
			return true;
	}
	return false;
}

bool
sheet_check(const Sheet *sheet, GError **error)
{
	if (sheet->error)
		g_propagate_error(error, g_error_copy(sheet->error));
	return !sheet->error;
}

static bool
same_title(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, " _");
		b += strspn(b, " _");
		if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b))
			return !*a && !*b;
	}
}

int
sheet_column(const Sheet *sheet, const char *title)
{
	for (int i = 0; i < sheet_columns(sheet); i++)
		if (same_title(sheet->titles->pdata[i], title))
			return i;
	return NO_COLUMN;
}

int
sheet_either_column(const Sheet *sheet, const char *title, const char *other)
{
	return sheet_column(sheet, sheet_has(sheet, title) ? title : other);
}

bool
sheet_has(const Sheet *sheet, const char *title)
{
	return sheet_column(sheet, title) != NO_COLUMN;
}

const char *
sheet_title(const Sheet *sheet, int column)
{
	return column >= 0 && column < sheet_columns(sheet) ? sheet->titles->pdata[column] : "";
}

char *
sheet_row_text(const Sheet *sheet)
{
	GString *text = g_string_new(sheet_text(sheet, 0));

	for (int column = 1; column < sheet_filled_width(sheet); column++)
		g_string_append_printf(text, "%s%s", sheet->separator == ' ' ? " " : ", ",
				       sheet->cells[column]);
	return g_string_free(text, FALSE);
}

bool
sheet_check_width(const Sheet *sheet, GError **error)
{
	return sheet_filled_width(sheet) <= sheet_columns(sheet) ||
	       input_fail(
		       sheet->input, error, "the row has %d cells and %s %d%s",
		       sheet_filled_width(sheet), sheet->titled_by, sheet_columns(sheet),
		       sheet->separator == ',' && !sheet->spaced
			       ? "; if its numbers have decimal commas, they cannot be told from the separators: write the file in the C locale"
			       : "");
}
