/*
 * The reader of every delimited format: a header, perhaps below other lines, and rows of cells.
 * It takes a table as its tool wrote it, and as a spreadsheet saves it again.
 */
#pragma once

#include "../format.h"

#define MAX_COLUMNS 1000
#define NO_COLUMN (-1)

typedef struct {
	GPtrArray *titles; /* the header's cells, without a leading "#" and empty ones at the end */
	const char *titled_by;	  /* where the titles come from, for messages */
	GPtrArray *notes;	  /* the lines above the header, and then the comments met so far */
	const char *upper_header; /* of aligned columns: the line above the titles, or NULL */

	char *cells[MAX_COLUMNS]; /* of the current row, unquoted and trimmed */
	int width;		  /* how many it has */
	bool ended;		  /* false for a last row that has no line end */

	Input *input;
	char separator;	    /* a comma, a semicolon, a tab, or a space for any run of blanks */
	bool spaced;	    /* cells are parted by ", ", so a comma between digits is a number's */
	bool decimal_comma; /* some number has a comma that can be nothing else */
	GString *long_row;  /* a row with a line break in a quoted cell */
	GError *error;
} Sheet;

/* Whether the titles of @sheet are those of a format. */
typedef bool (*HeaderTest)(const Sheet *sheet);

/* Whether one of the first lines of @head is such a header. */
bool sheet_recognise(const char *head, HeaderTest is_header);

/* One without columns, which has read nothing. */
Sheet *sheet_new(Input *input);
/* Reads up to and including the header. */
Sheet *sheet_open(Input *input, HeaderTest is_header, GError **error);
/* For a table without a header, whose @titles the user gave with --columns. */
Sheet *sheet_open_with_titles(Input *input, char *const *titles);
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

/*
 * Steps over blank rows, comments and repeats of the header. False at the end, and after an error,
 * which sheet_check() reports.
 */
bool sheet_next_row(Sheet *sheet);
bool sheet_check(const Sheet *sheet, GError **error);

/* The cells of a line that is not a row, such as one of the notes; the caller frees them. */
GStrv sheet_split(const Sheet *sheet, const char *line);

static inline int
sheet_columns(const Sheet *sheet)
{
	return (int)sheet->titles->len;
}

/* The first column with this title, whatever its case, spaces and underscores; or NO_COLUMN. */
int sheet_column(const Sheet *sheet, const char *title);
/* The same, or else that with the @other title. */
int sheet_either_column(const Sheet *sheet, const char *title, const char *other);
bool sheet_has(const Sheet *sheet, const char *title);

/* These give "" for a column that the header, or the row, does not have. */
const char *sheet_title(const Sheet *sheet, int column);

static inline const char *
sheet_text(const Sheet *sheet, int column)
{
	return column >= 0 && column < sheet->width ? sheet->cells[column] : "";
}

/* The row's cells as one text again, for a message. */
char *sheet_row_text(const Sheet *sheet);

/* The row's width without the empty cells at its end. */
int sheet_filled_width(const Sheet *sheet);

/* Refuses a row that has more cells than there are titles, naming the likely cause. */
bool sheet_check_width(const Sheet *sheet, GError **error);

/* Whether a cell says that there is no value: nothing, "N/A", "[Not Supported]" and their kin. */
bool is_absent_text(const char *text);

/* Whether a cell is meant as a number, even if sheet_number() would find it ambiguous. */
bool sheet_is_number(const Sheet *sheet, int column);

/* Gives NAN for an absent value. A cell may repeat the unit that its title has in brackets. */
bool sheet_number(Sheet *sheet, int column, double *value, GError **error);

/* For sheet_open(): whether the text that follows the header proves a decimal comma. */
bool shows_decimal_comma(const Sheet *sheet, const char *rows);
